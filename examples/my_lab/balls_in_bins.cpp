// A whole study: as many balls as bins, each thrown into the emptiest of a few random bins.
#include <algorithm>

#include "core/registry.hpp"
#include "study/study.hpp"

namespace {

using namespace ballast;

Runner prepare(const Settings& settings) {
    return [bins = settings.integer("bins"), choices = settings.integer("choices")](const Run& run) {
        Random random(run.instance_key());
        std::vector<int> balls(bins);
        for (std::int64_t ball = 0; ball < bins; ++ball) {
            std::uint32_t best = random.below(bins);
            for (std::int64_t tried = 1; tried < choices; ++tried)
                if (const std::uint32_t bin = random.below(bins); balls[bin] < balls[best]) best = bin;
            ++balls[best];
        }
        run.metrics[0] = *std::max_element(balls.begin(), balls.end());
    };
}

Study balls_in_bins() {
    return {"balls_in_bins",
            "The fullest bin, with a choice of bins for each ball",
            {Parameter::integer("bins", Role::instance, 1000, 1, 100'000'000, "1", "Bins, and balls"),
             Parameter::integer("choices", Role::method, 2, 1, 100, "1", "Bins that each ball looks at")},
            {{"fullest", "1", "Balls in the fullest bin"}},
            prepare};
}

const Registration registered(studies(), {"balls_in_bins", balls_in_bins});

}  // namespace
