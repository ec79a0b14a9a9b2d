#include <cmath>
#include <numeric>

#include "helpers.hpp"
#include "placement/bounds.hpp"

namespace ballast::placement {
namespace {

// Calls visit(score) for every placement there is.
template <class Visit>
void for_every_placement(const Problem& problem, Visit visit) {
    const Index nodes = problem.nodes();
    const Index choices = nodes * (nodes - 1);
    Placement placement{std::vector<Index>(problem.processes.size()),
                        std::vector<Index>(problem.processes.size())};
    Scorer scorer;
    const auto total = static_cast<Index>(std::lround(std::pow(choices, problem.processes.size())));
    for (Index number = 0; number < total; ++number) {
        for (Index p = 0, rest = number; p < problem.processes.size(); ++p, rest /= choices) {
            placement.primary[p] = rest % nodes;
            placement.backup[p] = (rest % nodes + 1 + rest % choices / nodes) % nodes;
        }
        visit(scorer.score(problem, placement));
    }
}

double least_peak(const Problem& problem) {
    double least = INFINITY;
    for_every_placement(problem, [&](const Score& score) { least = std::min(least, score.peak_load); });
    return least;
}

Score score_of(const Placer& placer, const Problem& problem) {
    Placement placement;
    placer(problem, placement);
    return Scorer().score(problem, placement);
}

// Search's beta over the least that is feasible, on tiny instances with any weights; every other is tight.
std::vector<double> ratios_to_optimum(const std::string& steps) {
    Random random(Key(6));
    const Settings settings = settings_with({"algorithm=search", "search_steps=" + steps});
    const Placer search = chosen_algorithm(settings).make(settings);
    std::vector<double> ratios;
    for (int trial = 0; trial < 16; ++trial) {
        const Sample sample =
            trial % 4 < 2 ? random_sample(random, 6, 3, false) : random_sample(random, 4, 4, false);
        Goal goal{.weight_before = random.uniform(0, 2), .weight_after = random.uniform(0, 2)};
        if (trial % 2 == 0) goal.capacity = least_peak(sample.problem()) * 1.05;
        double least = INFINITY;
        for_every_placement(sample.problem(), [&](const Score& score) {
            if (score.feasible(goal)) least = std::min(least, score.beta(goal));
        });
        const Score found = score_of(search, sample.problem(goal));
        REQUIRE(found.feasible(goal));
        ratios.push_back(found.beta(goal) / least);
    }
    return ratios;
}

TEST_CASE("search is exact when its budget covers every placement") {
    for (const double ratio : ratios_to_optimum("0")) CHECK(ratio == Approx(1));
}

TEST_CASE("with a smaller budget, search comes close to the optimum") {
    const std::vector<double> ratios = ratios_to_optimum("20000");
    CHECK(std::accumulate(ratios.begin(), ratios.end(), 0.0) / ratios.size() < 1.1);
}

TEST_CASE("search halves beta at the paper's size, with no higher peak") {
    Random random(Key(7));
    for (const Index processes : {100, 250, 400}) {
        double searched = 0;
        double greedy = 0;
        for (int trial = 0; trial < 4; ++trial) {
            const Sample sample = random_sample(random, processes, 25, false);
            const Score found = score_of(placer_named("search"), sample.problem());
            const Score hdalf = score_of(placer_named("hdalf"), sample.problem());
            const Score hdldf = score_of(placer_named("hdldf"), sample.problem());
            CHECK(found.peak_load <= std::min(hdalf.peak_load, hdldf.peak_load));
            searched += found.beta({});
            greedy += std::min(hdalf.beta({}), hdldf.beta({}));
        }
        CHECK(searched <= greedy / 2);
    }
}

TEST_CASE("on a large cluster, search halves beta even with few steps") {
    Random random(Key(12));
    const Sample sample = random_sample(random, 5000, 400, false);
    const Settings settings = settings_with({"algorithm=search", "search_steps=1000"});
    CHECK(score_of(chosen_algorithm(settings).make(settings), sample.problem()).beta({}) <
          score_of(placer_named("hdldf"), sample.problem()).beta({}) / 2);
}

TEST_CASE("search repeats itself, and is never worse than its start on odd instances") {
    Random random(Key(8));
    const Settings settings = settings_with({"algorithm=search", "search_steps=2000"});
    const Placer search = chosen_algorithm(settings).make(settings);
    for (int trial = 0; trial < 100; ++trial) {
        const Sample sample =
            random_sample(random, 1 + random.below(60), 2 + random.below(trial % 5 == 0 ? 400 : 8), true);
        const Goal goal{
            .capacity = 1e6, .weight_before = 1.0 * random.below(2), .weight_after = 1.0 * random.below(2)};
        const Score found = score_of(search, sample.problem(goal));
        REQUIRE(found.beta(goal) <= score_of(placer_named("hdldf"), sample.problem(goal)).beta(goal));
        REQUIRE(found.alpha_after_mean == score_of(search, sample.problem(goal)).alpha_after_mean);
    }
}

TEST_CASE("the lower bound is never above the true least count, which search reaches") {
    Random random(Key(9));
    NodeCounter search(settings_with({"algorithm=search", "count_method=scan", "search_steps=20000"}));
    int exact_bounds = 0;
    constexpr int trials = 60;
    for (int trial = 0; trial < trials; ++trial) {
        const Sample sample = random_sample(random, 4, 4, trial % 3 == 0, random.uniform(3, 12));
        std::optional<Index> least;
        for (Index nodes = 4; nodes >= 2; --nodes)
            if (least_peak(on_first_nodes(sample.problem(), nodes)) <= 100) least = nodes;
        const NodeCount count = search.count(sample.problem());
        CAPTURE(trial);
        CHECK(count.needed == least);
        CHECK(count.lower_bound.value_or(5) <= least.value_or(5));
        exact_bounds += count.lower_bound == least ? 1 : 0;
    }
    CHECK(exact_bounds > trials / 2);
}

TEST_CASE("no obstacle is found at the least capacity that can work") {
    Random random(Key(10));
    for (int trial = 0; trial < 200; ++trial) {
        const Sample sample = random_sample(random, 1 + random.below(4), 2 + random.below(2), trial % 2 == 0);
        REQUIRE_FALSE(
            find_obstacle(sample.problem({.capacity = std::max(least_peak(sample.problem()), 1e-9)})));
    }
}

TEST_CASE("search never needs more nodes than HDLDF") {
    Random random(Key(11));
    NodeCounter search(settings_with({"algorithm=search", "search_steps=5000"}));
    NodeCounter hdldf(settings_with({"algorithm=hdldf"}));
    int fewer = 0;
    for (int trial = 0; trial < 30; ++trial) {
        const Index processes = 20 + random.below(200);
        const Sample sample = random_sample(random, processes, processes, false);
        const Index searched = search.count(sample.problem()).needed.value_or(0);
        const Index greedy = hdldf.count(sample.problem()).needed.value_or(0);
        REQUIRE((searched > 0 && searched <= greedy));
        fewer += searched < greedy ? 1 : 0;
    }
    CHECK(fewer > 0);
}

}  // namespace
}  // namespace ballast::placement
