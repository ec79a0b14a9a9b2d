#pragma once

#include <string>

namespace ballast {

// The same for processes that share a kernel, and so its clock and cores, whatever their host names.
std::string boot_id();

// The path of this program.
std::string own_executable();

// Empty if it is not set.
std::string environment(const char* name);

}  // namespace ballast
