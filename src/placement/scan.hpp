#pragma once

#include <span>
#include <vector>

#include "placement/order.hpp"

namespace ballast::placement {

// Backups that share the node of their primaries, the source, and go to one node together.
struct Groups {
    std::vector<double> load;
    std::vector<Index> source;
    std::vector<Index> destination;
};

// Gives each group in turn to the least loaded node that is neither its source nor holds another group from
// there. Looks at every node for every group, with the widest vectors of the processor that it runs on, and
// fills `scratch` with about n squared numbers: it is for when groups are nearly that many.
void scan_for_destinations(Groups& groups, std::span<const Index> order, std::span<const double> loads,
                           std::span<const double> tau, std::vector<double>& scratch);

}  // namespace ballast::placement
