#pragma once

#include <string>
#include <vector>

#include "placement/algorithm.hpp"
#include "placement/instance.hpp"
#include "placement/node_count.hpp"
#include "support/files.hpp"

namespace ballast::placement {

inline Settings settings_with(const std::vector<std::string>& assignments) {
    std::vector<Parameter> parameters{nodes_parameter()};
    for (const auto& more : {instance_parameters(), method_parameters(), count_parameters()})
        add_parameters(parameters, more);
    return settings_from(parameters, assignments);
}

inline Placer placer_named(const std::string& name) {
    const Settings settings = settings_with({"algorithm=" + name});
    return chosen_algorithm(settings).make(settings);
}

struct Sample {
    Processes processes;
    std::vector<double> tau;

    Problem problem(Goal goal = {}) const { return {processes, tau, goal, Key(1)}; }
};

// With `coarse`, values come from short lists, so that ties, zero loads and zero increments abound.
inline Sample random_sample(Random& random, Index processes, Index nodes, bool coarse, double scale = 1) {
    Sample sample;
    for (Index p = 0; p < processes; ++p) {
        const double primary = scale * (coarse ? 2.0 * random.below(5) : random.uniform(0.5, 9));
        sample.processes.primary.push_back(primary);
        sample.processes.backup.push_back(primary *
                                          (coarse ? 0.25 * random.below(5) : random.uniform(0.05, 0.1)));
    }
    sample.processes.rank();
    for (Index j = 0; j < nodes; ++j)
        sample.tau.push_back(coarse ? 0.5 * (1 + random.below(3)) : random.uniform(0.5, 1.5));
    return sample;
}

}  // namespace ballast::placement
