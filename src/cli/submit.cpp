#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/job.hpp"
#include "cli/parts.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "slurm/job_script.hpp"
#include "slurm/process.hpp"
#include "slurm/snapshot.hpp"
#include "store/assemble.hpp"

namespace ballast {
namespace {

slurm::Profile profile_for(const Arguments& arguments, const Demand& demand) {
    slurm::Profile profile =
        arguments.has("--profile") ? slurm::read_profile(arguments.text("--profile")) : slurm::Profile{};
    profile.nodes = arguments.integer("--nodes", 1, max_ranks).value_or(profile.nodes);
    profile.ntasks = arguments.integer("--ntasks", 1, max_ranks).value_or(profile.ntasks);
    if (arguments.has("--time")) profile.time = slurm::sbatch_time(arguments.text("--time"), "--time");
    const auto counts_tasks = [](const std::string& directive) { return directive.starts_with("--ntasks"); };
    if (profile.ntasks == 0 &&
        std::none_of(profile.directives.begin(), profile.directives.end(), counts_tasks))
        profile.ntasks = std::max<std::int64_t>(profile.nodes, demand.least_ranks());
    if (profile.ntasks == 0) return profile;
    require_ranks(demand, profile.ntasks, arguments);
    if (profile.ntasks < profile.nodes)
        throw InputError("{} tasks cannot use {} nodes; change --ntasks or --nodes", profile.ntasks,
                         profile.nodes);
    return profile;
}

// The user should hear of this now, not from the job's log tomorrow.
void refuse_foreign_result(const Sweep& sweep, const std::string& path) {
    if (!std::filesystem::exists(path)) return;
    const ResultFile existing(path);
    Header header{sweep.experiment(), sweep.columns()};
    header.experiment.repetitions =
        std::max(header.experiment.repetitions, existing.experiment().repetitions);
    fit_into(existing, header, sweep.study().parameters);
}

// Returns the job's id.
std::string sbatch(const std::string& path, const std::string& script,
                   std::vector<std::string> options = {}) {
    write_file(path, script);
    options.insert(options.begin(), {"sbatch", "--parsable"});
    options.push_back(path);
    const std::string answer = slurm::output_of(options);
    return answer.substr(0, answer.find(';'));
}

int submit_job(const Arguments& arguments) {
    namespace fs = std::filesystem;
    const std::vector<SharedSweep> sweeps = load_sweeps(arguments, true);
    const slurm::Profile profile = profile_for(arguments, Demand(sweeps));
    const std::vector<std::string> outputs = output_paths(arguments);
    const fs::path first = fs::absolute(outputs.front());
    const fs::path output = outputs.size() == 1 ? first : first.parent_path();
    const std::string folder = outputs.size() == 1 ? first.string() + ".job" : (output / "job").string();

    slurm::Submission job{"ballast-" + output.stem().string(), own_executable(), {}, output};
    const std::int64_t shards = arguments.integer("--array", 1, Shard::most).value_or(1);
    job.shards = shards > 1 ? shards : 0;
    job.folder = folder;
    std::vector<slurm::Snapshot> snapshots;
    for (std::size_t i = 0; i < sweeps.size(); ++i) {
        refuse_foreign_result(*sweeps[i], outputs[i]);
        for (const std::string& part : array_parts(outputs[i])) refuse_foreign_result(*sweeps[i], part);
        job.experiments.push_back(snapshots.emplace_back(sweeps[i]->experiment(), folder).path());
        job.results.push_back(fs::absolute(outputs[i]));
    }
    if (arguments.has("--dry-run")) {
        fmt::print("{}", slurm::run_script(job, profile));
        if (job.shards > 0)
            fmt::print("\n# Submitted after it, with --dependency=afterany:\n{}",
                       slurm::merge_script(job, profile));
        return exit_complete;
    }
    // An earlier array whose merge never ran has left its work in the shards.
    for (const std::string& result : outputs)
        if (const auto parts = array_parts(result); !parts.empty()) absorb_parts(parts, result);
    for (const slurm::Snapshot& snapshot : snapshots) snapshot.write();
    const std::string id = sbatch(folder + "/run.sbatch", slurm::run_script(job, profile));
    fmt::print("Submitted job {}\n", id);
    if (job.shards > 0)
        fmt::print("Submitted job {} to merge its {} shards\n",
                   sbatch(folder + "/merge.sbatch", slurm::merge_script(job, profile),
                          {"--dependency=afterany:" + id}),
                   job.shards);
    fmt::print("Results: {}\nLogs:    {}\n", join(outputs, " "), folder);
    return exit_complete;
}

}  // namespace

Command submit_command() {
    return {
        "submit",
        "Submit a Slurm job that requeues itself until the results are complete",
        {"ballast submit sweep.toml --profile site.toml --ntasks 256 --time 2h",
         "ballast submit sweep.toml --array 20 --ntasks 32 --dry-run"},
        {experiments_option(),
         output_option(),
         set_option(),
         {"--profile", "SITE.toml", "Partition, account, modules, launcher and other settings of the site"},
         {"--nodes", "N", "Nodes for the job, or for each shard"},
         {"--ntasks", "N",
          "Ranks for the job, or for each shard (default: one a node, or what live runs need)"},
         {"--time", "T", "Time limit of each attempt: minutes, or 2h, HH:MM:SS"},
         {"--array", "N", "Split into a job array of N shards, and merge them afterwards"},
         {"--dry-run", "", "Print the job script and do nothing", Takes::nothing}},
        submit_job};
}

}  // namespace ballast
