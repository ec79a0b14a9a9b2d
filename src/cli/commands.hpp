#pragma once

#include "cli/command.hpp"

// Each is defined in the file of its name.
namespace ballast {

Command run_command();
Command check_command();
Command submit_command();
Command status_command();
Command summary_command();
Command merge_command();
Command replay_command();
Command report_command();
Command list_command();
Command inspect_command();
Command calibrate_command();
Command place_command();
Command schedule_command();
Command supervise_command();

}  // namespace ballast
