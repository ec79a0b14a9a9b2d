#pragma once

#include <string>

#include "core/table.hpp"
#include "placement/instance.hpp"

namespace ballast::placement {

// `assignment`: process, primary, backup, by name and in input order.
Table assignment_table(const Instance& instance, const Placement& placement);

// A placement in the user's names.
struct Description {
    Table assignment;
    // Each node's load before a failure; `load_after` is once the node that unbalances the rest most has
    // failed, and `worst_load` is after the failure that is worst for this node, `worst_failure`.
    Table nodes;
    // Whether it is feasible and, if not, which node or process is to blame.
    std::string verdict;
};

Description describe(const Instance& instance, const Problem& problem, const Placement& placement);

}  // namespace ballast::placement
