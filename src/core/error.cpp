#include "core/error.hpp"

#include <algorithm>
#include <cerrno>
#include <numeric>
#include <system_error>

#include "core/text.hpp"

namespace ballast {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

void throw_broken_invariant(const char* invariant) { throw Failure("internal check failed: {}", invariant); }

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
    constexpr std::size_t longest_compared = 100;
    constexpr std::size_t most_listed = 25;
    const std::string typed = normal_name(unknown.substr(0, longest_compared));
    const std::string* closest = nullptr;
    std::size_t least = std::max<std::size_t>(2, typed.size() / 3) + 1;
    for (const std::string& name : known) {
        const std::size_t distance = edit_distance(typed, normal_name(name.substr(0, longest_compared)));
        if (distance < least) {
            least = distance;
            closest = &name;
        }
    }
    if (closest != nullptr) return fmt::format("; did you mean \"{}\"?", *closest);
    if (known.empty() || known.size() > most_listed) return "";
    return "; choose from " + join(known, ", ");
}

std::string cause_of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
    return *error.what() == '\0' ? "unknown error" : error.what();
}

std::string system_reason() { return std::generic_category().message(errno); }

}  // namespace ballast
