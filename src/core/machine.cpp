#include "core/machine.hpp"

#include <cstdlib>
#include <filesystem>

#include "core/file.hpp"
#include "core/text.hpp"

namespace ballast {

std::string boot_id() { return std::string(trim(read_bytes("/proc/sys/kernel/random/boot_id"))); }

std::string own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

}  // namespace ballast
