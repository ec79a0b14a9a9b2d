# Makes the static library ballast::NAME from the sources in the current folder.
# The other arguments go to target_link_libraries.
function(ballast_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(ballast_${name} STATIC ${sources})
    add_library(ballast::${name} ALIAS ballast_${name})
    set_target_properties(ballast_${name} PROPERTIES EXPORT_NAME ${name})
    target_link_libraries(ballast_${name} ${ARGN})
    set_property(GLOBAL APPEND PROPERTY ballast_layers ballast_${name})
endfunction()
