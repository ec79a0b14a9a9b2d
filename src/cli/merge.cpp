#include "cli/commands.hpp"
#include "cli/parts.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "store/plan.hpp"

namespace ballast {
namespace {

int merge_results(const Arguments& arguments) {
    const std::string path = arguments.text("--output");
    const bool finish = arguments.has("--finish");
    (finish ? absorb_parts : merge_parts)(arguments.all("PART"), path);
    const auto [done, total] = progress_of(ResultFile(path));
    fmt::print("{}: {} of {} runs\n", path, with_commas(done), with_commas(total));
    if (done == total) return exit_complete;
    fmt::print(stderr, "{}: merge the other parts into it, or let ballast run or submit fill it\n", path);
    return finish ? exit_stopped_early : exit_complete;
}

}  // namespace

Command merge_command() {
    return {
        "merge",
        "Join the shards of one experiment",
        {"ballast merge sweep.shard-*.h5 -o sweep.h5"},
        {{"PART", "FILE...", "Result files", Takes::many, true},
         {"-o,--output", "OUT", "The joined result; if it exists, it is one of the parts", Takes::one, true},
         {"--finish", "", "Remove the parts once they are merged, and exit 75 if runs are missing",
          Takes::nothing}},
        merge_results};
}

}  // namespace ballast
