#include <algorithm>
#include <csignal>
#include <deque>
#include <filesystem>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "pool/spot_check.hpp"
#include "slurm/stop.hpp"
#include "store/plan.hpp"

namespace ballast {
namespace {

// The part with the most points gives the axes, and every other must fit into them.
Header merged_header(const std::deque<ResultFile>& parts) {
    const auto fewer_points = [](const ResultFile& a, const ResultFile& b) {
        return a.experiment().points() < b.experiment().points();
    };
    Header header = std::max_element(parts.begin(), parts.end(), fewer_points)->header();
    header.shard = {};
    for (const ResultFile& part : parts)
        header.experiment.repetitions =
            std::max(header.experiment.repetitions, part.experiment().repetitions);
    return header;
}

// Shards share no cells, so only recomputing can show that two builds would have disagreed.
void refuse_mixed_results(const Header& header, const std::vector<Source>& sources) {
    const auto same_build = [&](const Source& part) {
        return part.file->header().provenance.same_build(header.provenance);
    };
    if (std::all_of(sources.begin(), sources.end(), same_build)) return;
    const auto sweep = std::make_shared<const Sweep>(header.experiment);
    for (const Source& part : sources) recompute_some_cells(sweep, part, false);
}

int merge_parts(const Arguments& arguments) {
    std::signal(SIGXFSZ, SIG_IGN);
    std::deque<ResultFile> parts;
    for (const std::string& part : arguments.all("PART")) parts.emplace_back(part);
    const std::string path = prepare_output_path(arguments.text("--output"));
    const WriterLock lock(path, slurm::job_id());
    if (std::filesystem::exists(path)) parts.emplace_back(path);
    const Header header = merged_header(parts);
    std::vector<Source> sources;
    sources.reserve(parts.size());
    for (const ResultFile& part : parts) sources.push_back(fit_into(part, header));
    refuse_mixed_results(header, sources);
    assemble_result(path, header, sources, lock);

    const auto [done, total] = progress_of(ResultFile(path));
    fmt::print("{}: {} of {} runs\n", path, with_commas(done), with_commas(total));
    if (done < total)
        fmt::print(stderr, "{}: merge the other parts into it, or let ballast run fill it\n", path);
    return exit_complete;
}

}  // namespace

Command merge_command() {
    return {
        "merge",
        "Join the shards of one experiment",
        {"ballast merge sweep.shard-*.h5 -o sweep.h5"},
        {{"PART", "FILE...", "Result files", Takes::many, true},
         {"-o,--output", "OUT", "The joined result; if it exists, it is one of the parts", Takes::one, true}},
        merge_parts};
}

}  // namespace ballast
