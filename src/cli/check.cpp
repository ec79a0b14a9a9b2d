#include <algorithm>

#include "cli/commands.hpp"
#include "cli/job.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "pool/spot_check.hpp"

namespace ballast {
namespace {

struct Cost {
    double core_seconds = 0;
    double wall_seconds = 0;
    bool at_least = false;
};

Cost pool_cost(const SharedSweep& sweep, std::uint64_t runs, int ranks) {
    const Pilot pilot = run_pilot(sweep);
    const double core_seconds = pilot.seconds_per_run * runs;
    fmt::print("  pool:  {} of {}{} each, from a pilot of {}\n", counted(runs, "run"),
               pilot.cut_short ? "over " : "", human_duration(pilot.seconds_per_run),
               with_commas(pilot.runs));
    return {core_seconds, std::max(core_seconds / std::max(ranks, 1), pilot.slowest_run), pilot.cut_short};
}

Cost live_cost(const SharedSweep& sweep, const Demand& demand, int groups) {
    const std::optional<double> seconds = predict_live_seconds(sweep);
    fmt::print(
        "  live:  {} runs on up to {} ranks, {}\n", with_commas(demand.live_runs), demand.group_size,
        seconds ? human_duration(*seconds) + " each, from a simulation" : "whose time is not estimated");
    const double group_seconds = seconds.value_or(0) * demand.live_runs;
    return {group_seconds * demand.group_size, group_seconds / groups};
}

void print_estimate(const SharedSweep& sweep, int ranks_asked) {
    const Experiment& experiment = sweep->experiment();
    const Demand demand({sweep});
    const int ranks = std::max(ranks_asked, demand.least_ranks());
    const Roles roles(demand, ranks);
    fmt::print("{}: {}, {} x {}{} = {}\n", experiment.file, experiment.study,
               counted(experiment.points(), "point"), experiment.precision ? "at most " : "",
               counted(experiment.repetitions, "repetition"), counted(experiment.cells(), "run"));
    const Cost pool = demand.pool_runs > 0 ? pool_cost(sweep, demand.pool_runs, roles.pool_size) : Cost{};
    const Cost live = demand.live_runs > 0 ? live_cost(sweep, demand, roles.groups) : Cost{};
    fmt::print("  time:  {}{:.3g} core-hours; wall time {} on {}\n", pool.at_least ? "at least " : "",
               (pool.core_seconds + live.core_seconds) / 3600,
               human_duration(std::max(pool.wall_seconds, live.wall_seconds)), counted(ranks, "rank"));
    fmt::print("  disk:  {}\n", human_bytes(Header{experiment, sweep->columns()}.file_bytes()));
}

int check_experiments(const Arguments& arguments) {
    const int ranks = arguments.integer("--ranks", 1, max_ranks).value_or(1);
    for (const SharedSweep& sweep : load_sweeps(arguments, true)) print_estimate(sweep, ranks);
    return exit_complete;
}

}  // namespace

Command check_command() {
    return {"check",
            "Validate experiments, count their runs, and estimate core-hours, wall time and disk",
            {"ballast check sweep.toml", "ballast check sweep.toml --set repetitions=100000 -n 512"},
            {experiments_option(),
             set_option(),
             {"-n,--ranks", "RANKS", "Estimate the wall time on this many ranks"}},
            check_experiments};
}

}  // namespace ballast
