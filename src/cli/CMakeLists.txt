ballast_layer(cli PUBLIC ballast::pool PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
# CLI11 is slow to compile and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(ballast main.cpp)
target_link_libraries(ballast PRIVATE ballast::cli)
