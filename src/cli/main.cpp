#include "cli/command.hpp"

int main(int argc, char** argv) { return ballast::run_command_line(argc, argv); }
