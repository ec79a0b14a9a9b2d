#pragma once

#include "workflow/scheduler.hpp"

namespace ballast::workflow {

Scheduler random_scheduler();
Scheduler greedy_data_scheduler();
Scheduler single_site_scheduler();
Scheduler anneal_scheduler();

}  // namespace ballast::workflow
