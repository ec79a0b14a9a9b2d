// A placement algorithm: deal the primaries round the nodes, each with its backup on the next node.
#include "core/registry.hpp"
#include "placement/algorithm.hpp"

namespace {

using namespace ballast::placement;

void deal(const Problem& problem, Placement& placement) {
    placement.primary.resize(problem.processes.size());
    placement.backup.resize(problem.processes.size());
    Index node = 0;
    for (const Index process : problem.processes.by_primary()) {
        placement.primary[process] = node;
        node = (node + 1) % problem.nodes();
        placement.backup[process] = node;
    }
}

const ballast::Registration round_robin(algorithms(), {"round_robin",
                                                       "Deals processes round the nodes",
                                                       {},
                                                       [](const ballast::Settings&) { return deal; }});

}  // namespace
