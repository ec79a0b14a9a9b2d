#pragma once

#include "placement/algorithm.hpp"

namespace ballast::placement {

// Anneals the better of HDALF's and HDLDF's placements, and is never worse than it.
Algorithm search_algorithm();

}  // namespace ballast::placement
