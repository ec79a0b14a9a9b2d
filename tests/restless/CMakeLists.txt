# The program with one more balancer, added from outside as a researcher would add theirs.
add_executable(ballast_restless register.cpp)
target_include_directories(ballast_restless PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ballast_restless PRIVATE ballast::main)
