#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ballast {

// The user can mend this: exit status 2. The text names the file, the place and the cause.
class InputError : public std::runtime_error {
public:
    template <class... Args>
    explicit InputError(fmt::format_string<Args...> text, Args&&... args)
        : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

// A parameter's value is wrong given the others. The experiment reader adds the file and line.
class SettingError : public InputError {
public:
    template <class... Args>
    SettingError(std::string parameter, fmt::format_string<Args...> text, Args&&... args)
        : InputError(text, std::forward<Args>(args)...), parameter_(std::move(parameter)) {}
    const std::string& parameter() const { return parameter_; }

private:
    std::string parameter_;
};

// The machine, an audit or Ballast itself failed: exit status 1.
class Failure : public std::runtime_error {
public:
    template <class... Args>
    explicit Failure(fmt::format_string<Args...> text, Args&&... args)
        : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

[[noreturn]] void throw_broken_invariant(const char* invariant);

// Stays on in optimised builds, since a wrong number is worse than a failed run.
inline void ensure(bool holds, const char* invariant) {
    if (!holds) [[unlikely]]
        throw_broken_invariant(invariant);
}

// The end of an "unknown name" message: `; did you mean "x"?`, or the choices when none is close.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

// For the user; never empty.
std::string cause_of(const std::exception& error);

// What errno says now.
std::string system_reason();

}  // namespace ballast
