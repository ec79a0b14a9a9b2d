cmake_minimum_required(VERSION 3.20)
project(my_lab CXX)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)

find_package(ballast REQUIRED)

# A complete ballast program, with whatever these files register.
add_executable(my_ballast neighbourly.cpp round_robin.cpp cheapest_site.cpp balls_in_bins.cpp)
target_link_libraries(my_ballast PRIVATE ballast::main)
