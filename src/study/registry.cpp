#include "study/balancing/study.hpp"
#include "study/failover/study.hpp"
#include "study/placement/studies.hpp"
#include "study/study.hpp"
#include "study/workflow/workflow_study.hpp"

namespace ballast {

std::vector<StudyEntry>& studies() {
    static std::vector<StudyEntry> all{
        {"placement", placement::placement_study},
        {"min_nodes", placement::min_nodes_study},
        {"failover", failover::failover_study},
        {"workflow", workflow::workflow_study},
        {"balancing", balancing_study},
    };
    return all;
}

}  // namespace ballast
