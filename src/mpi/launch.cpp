#include "mpi/launch.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/machine.hpp"
#include "core/text.hpp"

namespace ballast::mpi {
namespace {

bool under_mpirun() { return !environment("OMPI_COMM_WORLD_RANK").empty(); }

std::string launched_rank() {
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
        if (!environment(name).empty()) return environment(name);
    return "";
}

}  // namespace

bool is_launched() { return !launched_rank().empty(); }

bool is_first_process() {
    return parse_integer(is_launched() ? launched_rank() : environment("SLURM_PROCID")).value_or(0) == 0;
}

std::string launch_fault(int world_size) {
    const std::int64_t tasks = parse_integer(environment("SLURM_STEP_NUM_TASKS")).value_or(1);
    if (under_mpirun() || world_size > 1 || tasks <= 1) return "";
    return fmt::format(
        "srun started {} tasks, but each is an MPI world of its own, because srun's PMI does not match this "
        "MPI library. Use \"srun --mpi=pmix\" (\"srun --mpi=list\" shows the choices), or mpirun",
        tasks);
}

std::vector<std::string> mpirun_command(int ranks, const std::vector<std::string>& arguments) {
    // The launcher must match the library that was linked, which need not be the first on PATH.
    const std::string launcher = std::filesystem::exists(BALLAST_MPIRUN) ? BALLAST_MPIRUN : "mpirun";
    std::vector<std::string> command{launcher, "-n", std::to_string(ranks), "--oversubscribe"};
    command.insert(command.end(), {"--bind-to", "none", "--stdin", "none"});
    // Keeps Open MPI 4 from adding a banner to an error. Version 5 refuses --quiet, and ignores this.
    command.insert(command.end(), {"--mca", "orte_execute_quiet", "1", own_executable()});
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

}  // namespace ballast::mpi
