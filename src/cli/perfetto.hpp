#pragma once

#include <string>
#include <vector>

#include "core/table.hpp"

namespace ballast {

// A replayed balancing run in the Trace Event JSON format: a track of tasks and a load counter for each
// node. Throws InputError if the tables hold no events.
std::string perfetto_trace(const std::vector<Table>& details, const std::string& title);

}  // namespace ballast
