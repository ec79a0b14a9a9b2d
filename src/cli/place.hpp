#pragma once

#include "cli/command.hpp"

namespace ballast::placement {

Command place_command();

}  // namespace ballast::placement
