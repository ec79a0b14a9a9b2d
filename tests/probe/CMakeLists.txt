add_executable(ballast_probe probe_study.cpp)
target_link_libraries(ballast_probe PRIVATE ballast::main)
