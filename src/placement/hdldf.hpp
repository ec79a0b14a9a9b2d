#pragma once

#include "placement/primaries.hpp"

namespace ballast::placement {

// Load difference first: node by node, each backup goes to the other node that has the least increment from
// this source so far, and of those to the least loaded.
class Hdldf {
public:
    void operator()(const Problem& problem, Placement& placement);

private:
    void assign(const Problem& problem, Index process, Index node, Placement& placement);
    std::size_t deal_to_fresh_nodes(const Problem& problem, Index source, Placement& placement);
    void deal_the_rest(const Problem& problem, Index source, std::span<const Index> rest,
                       Placement& placement);
    void forget_source(const Problem& problem, Index source, const Placement& placement);

    PrimaryStage stage_;
    std::vector<double> received_;  // each node's increment from the present source
    Tournament<__int128> least_received_;
};

}  // namespace ballast::placement
