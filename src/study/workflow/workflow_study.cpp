#include "study/workflow/workflow_study.hpp"

#include <algorithm>
#include <optional>

#include "workflow/describe.hpp"
#include "workflow/planner.hpp"
#include "workflow/problem_source.hpp"

namespace ballast {
namespace {

class WorkflowRunner {
public:
    explicit WorkflowRunner(const Settings& settings) : source_(settings), planner_(settings) {}

    void operator()(const Run& run) {
        if (!problem_ || !source_.is_fixed()) problem_ = source_.make(run.instance_key());
        const workflow::Plan plan = planner_.plan(*problem_, run.method_key());
        std::ranges::copy(plan.values(), run.metrics.begin());
        if (run.details == nullptr) return;
        for (Table& table : describe(*problem_, plan.sites)) run.details->push_back(std::move(table));
    }

private:
    workflow::ProblemSource source_;
    workflow::Planner planner_;
    std::optional<workflow::Problem> problem_;
};

Table scheduler_table() {
    Table table{"algorithms", {"algorithm", "description"}};
    for (const auto& scheduler : workflow::schedulers()) table.rows.push_back({scheduler.name, scheduler.help});
    return table;
}

}  // namespace

Study workflow_study() {
    Study study{"workflow", "Schedule a data-intensive workflow over sites, for time and cost"};
    study.parameters = workflow::ProblemSource::parameters();
    add_parameters(study.parameters, workflow::Planner::parameters());
    study.metrics = workflow::Plan::metrics();
    study.prepare = [](const Settings& settings) { return Runner(WorkflowRunner(settings)); };
    study.notes = [](const Settings& settings) { return workflow::ProblemSource(settings).notes(); };
    study.algorithms = scheduler_table;
    return study;
}

}  // namespace ballast
