#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ballast {

enum ExitStatus { exit_complete = 0, exit_failure = 1, exit_bad_input = 2, exit_stopped_early = 75 };

// An option that takes `many` is repeated; one that takes a `list` may also be followed by several values.
enum class Takes { nothing, one, many, list };

// Commands describe their options with this, so that only one file includes the heavy CLI11.
struct Option {
    std::string names;        // "-o,--output", or "FILE" for a positional argument
    std::string placeholder;  // "OUT"
    std::string help;
    Takes takes = Takes::one;
    bool required = false;
};

// What the user typed, by each option's last name: "--output", "FILE".
struct Arguments {
    std::vector<std::string> words;  // the whole line, without the program's name
    std::map<std::string, std::vector<std::string>> given;

    bool has(const std::string& name) const { return given.contains(name); }
    std::vector<std::string> all(const std::string& name) const;
    std::string text(const std::string& name, const std::string& fallback = "") const;
    // Throws InputError unless it is a whole number from `low` to `high`.
    std::optional<std::int64_t> integer(const std::string& name, std::int64_t low, std::int64_t high) const;
};

struct Command {
    std::string name;
    std::string help;
    std::vector<std::string> examples;
    std::vector<Option> options;
    std::function<int(const Arguments&)> run;
};

std::vector<Command> commands();

// Parses the command line, runs the command, and turns errors into messages and an exit status.
int run_command_line(int argc, char** argv);

}  // namespace ballast
