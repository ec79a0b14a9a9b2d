cmake_minimum_required(VERSION 3.20)
project(ballast VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An MPI harness for load-balancing and scheduling experiments")

option(BALLAST_TESTS "Build the tests" ON)
option(BALLAST_BENCHMARKS "Build the benchmarks and their baselines" OFF)
option(BALLAST_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict)  # GCC 12 warns falsely inside std::string
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_compile_options(-Wno-maybe-uninitialized)  # and later ones inside std::optional
endif()
if(BALLAST_SANITIZE)
    add_compile_options(-Og -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

add_subdirectory(src)
include(cmake/install.cmake)
if(BALLAST_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(BALLAST_BENCHMARKS)
    add_subdirectory(tests/bench)
endif()
