// A workflow scheduler: each task goes where running it and fetching its input data costs least.
#include "workflow/scheduler.hpp"

namespace {

using namespace ballast::workflow;

Solution solve(const Problem& problem, const Goal&, ballast::Key) {
    Assignment sites(problem.task_count());
    for (Index task = 0; task < problem.task_count(); ++task)
        for (Index site = 1; site < problem.site_count(); ++site)
            if (problem.placing(task, site).cost < problem.placing(task, sites[task]).cost)
                sites[task] = site;
    return {sites};
}

const ballast::Registration cheapest_site(schedulers(), {"cheapest_site",
                                                         "Each task on its cheapest site",
                                                         {},
                                                         [](const ballast::Settings&) { return solve; }});

}  // namespace
