#include "balancers/registry.hpp"

namespace ballast {

BalancerEntry two_choices_balancer();
// papers: declarations

// standard: declarations

std::vector<BalancerEntry>& balancers() {
    static std::vector<BalancerEntry> all{
        describe<Balancer>("none", "Every task runs where it arrives"),
        // papers

        two_choices_balancer(),
        // standard

    };
    return all;
}

}  // namespace ballast
