#include <cstdlib>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "slurm/process.hpp"
#include "slurm/profile.hpp"
#include "slurm/stop.hpp"
#include "store/plan.hpp"

namespace ballast {
namespace {

std::uint64_t runs_stored(const std::vector<std::string>& paths) {
    std::uint64_t runs = 0;
    for (const std::string& path : paths) {
        try {
            runs += progress_of(ResultFile(path)).done;
        } catch (const InputError&) {
            continue;  // not made yet, or damaged, which the run itself reports
        }
    }
    return runs;
}

// A job that was cancelled or preempted is Slurm's to deal with; requeueing would bring it back.
bool job_is_running(const std::string& job) {
    return slurm::output_of({"squeue", "--noheader", "--format=%T", "--jobs=" + job}) == "RUNNING";
}

int supervise_attempt(const Arguments& arguments) {
    const std::int64_t limit =
        arguments.integer("--max-requeues", 0, 1'000'000).value_or(slurm::default_max_requeues);
    const std::uint64_t before = runs_stored(arguments.all("--result"));
    // Otherwise srun lets the other ranks wait for a dead one until the time limit.
    ::setenv("SLURM_KILL_BAD_EXIT", "1", 0);
    const int status = slurm::run_launcher(arguments.all("COMMAND"));
    const bool rank_died = status > 128;
    const std::string job = slurm::job_id();
    if ((status != exit_stopped_early && !rank_died) || job.empty() || !job_is_running(job)) return status;

    const std::int64_t requeues = parse_integer(environment("SLURM_RESTART_COUNT")).value_or(0);
    // A signal, unlike the time limit, says nothing about whether a run fits into an attempt.
    if (runs_stored(arguments.all("--result")) <= before && !slurm::stop_requested()) {
        fmt::print(
            stderr, "not requeued: this attempt stored no run; {}\n",
            rank_died ? "a rank was killed or crashed" : "one run may need more than the job's time limit");
    } else if (requeues >= limit) {
        fmt::print(stderr, "not requeued: the limit of {} requeues is reached; submit again to continue\n",
                   limit);
    } else {
        fmt::print(stderr, "requeueing job {} ({} of at most {})\n", job, requeues + 1, limit);
        slurm::output_of({"scontrol", "requeue", job});
    }
    return status;
}

}  // namespace

Command supervise_command() {
    return {"supervise",
            "In a job script: start a run, and requeue the job if it stopped early after making progress",
            {"ballast supervise --result sweep.h5 -- srun --mpi=pmix ballast run sweep.toml -o sweep.h5"},
            {{"--result", "FILE", "A result whose growth counts as progress", Takes::many, true},
             {"--max-requeues", "N",
              fmt::format("Give up after this many (default {})", slurm::default_max_requeues)},
             {"COMMAND", "WORD...", "After --: the launcher and its arguments", Takes::many, true}},
            supervise_attempt};
}

}  // namespace ballast
