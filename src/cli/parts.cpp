#include "cli/parts.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>

#include "core/error.hpp"
#include "pool/spot_check.hpp"
#include "slurm/stop.hpp"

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

// All parts are open at once, and an array may have more than the usual limit of 1,024.
void allow_many_open_files() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

class TemporaryFolder {
public:
    TemporaryFolder() {
        if (::mkdtemp(path_.data()) == nullptr) throw Failure("{}: cannot write: {}", path_, system_reason());
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    const std::string& path() const { return path_; }

private:
    std::string path_ = std::filesystem::temp_directory_path() / "ballast-XXXXXX";
};

}  // namespace

std::vector<std::string> array_parts(const std::string& result) {
    namespace fs = std::filesystem;
    std::vector<std::string> parts;
    const auto add = [&](const fs::path& folder, const std::string& prefix) {
        std::error_code absent;
        for (const fs::path& file : fs::directory_iterator(folder, absent))
            if (file.extension() == ".h5" && file.filename().string().starts_with(prefix))
                parts.push_back(file);
    };
    // A job with one experiment has a folder of its own; several experiments share one.
    add(result + ".job/parts", "");
    add(fs::path(result).parent_path() / "job/parts", fs::path(result).stem().string() + ".shard-");
    std::sort(parts.begin(), parts.end());
    return parts;
}

void merge_parts(const std::vector<std::string>& parts, const std::string& result) {
    std::signal(SIGXFSZ, SIG_IGN);
    allow_many_open_files();
    std::deque<ResultFile> files;
    for (const std::string& part : parts) files.emplace_back(part);
    const std::string path = prepare_output_path(result);
    const WriterLock lock(path, slurm::job_id());
    if (std::filesystem::exists(path)) files.emplace_back(path);
    const Header header = merged_header(files);
    std::vector<Source> sources;
    sources.reserve(files.size());
    for (const ResultFile& file : files) sources.push_back(fit_into(file, header));
    refuse_mixed_results(header, sources);
    assemble_result(path, header, sources, lock);
}

void absorb_parts(const std::vector<std::string>& parts, const std::string& result) {
    // One lock at a time, since each has a thread. The result, if it is among the parts, stays.
    for (const std::string& part : parts) const WriterLock unused(part, slurm::job_id());
    merge_parts(parts, result);
    for (const std::string& part : parts)
        if (!std::filesystem::equivalent(part, result)) std::filesystem::remove(part);
}

ResultFile open_with_parts(const std::string& result) {
    std::vector<std::string> parts = array_parts(result);
    if (parts.empty()) return ResultFile(result);
    if (std::filesystem::exists(result)) parts.push_back(result);
    try {
        const TemporaryFolder folder;
        merge_parts(parts, folder.path() + "/merged.h5");
        return ResultFile(folder.path() + "/merged.h5");
    } catch (const std::runtime_error& error) {
        fmt::print(stderr, "{}: its job's shards are not counted: {}\n", result, error.what());
        return ResultFile(result);
    }
}

}  // namespace ballast
