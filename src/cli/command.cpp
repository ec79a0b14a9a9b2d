#include "cli/command.hpp"

#include "cli/commands.hpp"
#include "core/parameter.hpp"

namespace ballast {

std::vector<std::string> Arguments::all(const std::string& name) const {
    return has(name) ? given.at(name) : std::vector<std::string>{};
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
    return has(name) ? given.at(name).back() : fallback;
}

std::optional<std::int64_t> Arguments::integer(const std::string& name, std::int64_t low,
                                               std::int64_t high) const {
    if (!has(name)) return std::nullopt;
    const Parameter option = Parameter::integer(name, Role::method, low, low, high, "1", "");
    return std::get<std::int64_t>(option.accept(text(name)));
}

std::vector<Command> commands() {
    return {
        run_command(),      check_command(),     submit_command(),  status_command(),    summary_command(),
        merge_command(),    replay_command(),    list_command(),    supervise_command(), place_command(),
        schedule_command(), calibrate_command(), inspect_command(), report_command(),
    };
}

}  // namespace ballast
