#pragma once

// The build writes these definitions, from cmake/build_info.cmake.
namespace ballast::build {

extern const char* const version;
extern const char* const commit;
extern const char* const compiler;

}  // namespace ballast::build
