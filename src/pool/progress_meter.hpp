#pragma once

#include <cstdint>
#include <string>

namespace ballast {

// Ranks write to a pipe, so the process that starts mpirun sets this if its own standard error is a terminal.
inline constexpr const char* terminal_variable = "BALLAST_TERMINAL";

// A bar on a terminal; in a log, plain lines that come ever less often. All on standard error.
class ProgressMeter {
public:
    ProgressMeter();

    void update(std::uint64_t done, std::uint64_t total);
    // Prints a line without tearing the bar.
    void say(const std::string& line);
    void clear();

private:
    bool terminal_;
    bool bar_shown_ = false;
    double start_;
    double next_update_;
};

}  // namespace ballast
