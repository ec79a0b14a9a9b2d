#include <cstdio>
#include <cstdlib>

#include "cli/command.hpp"

int main(int argc, char** argv) {
    const int status = ballast::run_command_line(argc, argv);
    std::fflush(nullptr);
    // A stopped job may leave a run going on another thread, which must not see the statics destroyed.
    std::_Exit(status);
}
