# Runs at every build, so that a result names the commit that really made it.
if(EXISTS ${SOURCE}/.git)
    execute_process(COMMAND git describe --always --dirty --abbrev=40 --exclude=*
                    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT COMMIT)
    set(COMMIT unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "core/build_info.hpp"

const char* const ballast::build::version = "@VERSION@";
const char* const ballast::build::commit = "@COMMIT@";
const char* const ballast::build::compiler = "@COMPILER@";
]] @ONLY)
