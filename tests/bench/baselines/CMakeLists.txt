# The baselines get the flags that their authors ask for, not Ballast's.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)

add_executable(plain_placement plain_placement.cpp)
target_compile_options(plain_placement PRIVATE -O3 -march=native)

add_executable(bare_two_choices bare_two_choices.cpp)
target_compile_options(bare_two_choices PRIVATE -O2)

find_library(SIMGRID_LIBRARY simgrid)
if(SIMGRID_LIBRARY)
    add_executable(simgrid_two_choices simgrid_two_choices.cpp)
    target_compile_options(simgrid_two_choices PRIVATE -O2)
    target_link_libraries(simgrid_two_choices PRIVATE ${SIMGRID_LIBRARY})
endif()
