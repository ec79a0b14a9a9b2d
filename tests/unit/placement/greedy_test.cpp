#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "helpers.hpp"

namespace ballast::placement {
namespace {

std::vector<Index> stably_descending(const std::vector<double>& keys) {
    std::vector<Index> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return keys[a] > keys[b]; });
    return order;
}

Index first_least(const std::vector<double>& values) {
    return std::min_element(values.begin(), values.end()) - values.begin();
}

// The algorithms word for word, with no thought for speed.
struct Literal {
    const Processes& processes;
    std::vector<double> tau;
    std::vector<double> load = std::vector<double>(tau.size());
    std::vector<double> increment{processes.increments().begin(), processes.increments().end()};
    std::vector<std::vector<Index>> members{tau.size()};
    Placement placement{std::vector<Index>(processes.size()), std::vector<Index>(processes.size())};

    void primaries() {
        for (const Index p : stably_descending(processes.primary)) {
            const Index j = placement.primary[p] = first_least(load);
            load[j] += processes.primary[p] * tau[j];
        }
        for (const Index p : stably_descending(increment)) members[placement.primary[p]].push_back(p);
    }

    Placement hdldf() {
        primaries();
        for (Index i = 0; i < tau.size(); ++i) {
            std::vector<double> total(tau.size());
            total[i] = INFINITY;
            for (const Index p : members[i]) {
                Index j = 0;
                for (Index k = 1; k < tau.size(); ++k)
                    if (total[k] < total[j] || (total[k] == total[j] && load[k] < load[j])) j = k;
                placement.backup[p] = j;
                total[j] += increment[p] * tau[j];
                load[j] += processes.backup[p] * tau[j];
            }
        }
        return placement;
    }

    Placement hdalf() {
        primaries();
        std::vector<std::vector<Index>> groups;
        for (const auto& of_node : members) {
            std::vector<double> total(tau.size() - 1);
            std::vector<std::vector<Index>> split(total.size());
            for (const Index p : of_node) {
                split[first_least(total)].push_back(p);
                total[first_least(total)] += increment[p];
            }
            for (const auto& group : split)
                if (!group.empty()) groups.push_back(group);
        }
        std::vector<double> group_load(groups.size());
        for (std::size_t g = 0; g < groups.size(); ++g)
            for (const Index p : groups[g]) group_load[g] += processes.backup[p];
        std::vector<std::set<Index>> taken(tau.size());
        for (const Index g : stably_descending(group_load)) {
            const Index source = placement.primary[groups[g][0]];
            std::vector<double> offers = load;
            offers[source] = INFINITY;
            for (const Index j : taken[source]) offers[j] = INFINITY;
            const Index j = first_least(offers);
            taken[source].insert(j);
            for (const Index p : groups[g]) placement.backup[p] = j;
            load[j] += group_load[g] * tau[j];
        }
        return placement;
    }
};

Score literal_score(const Sample& sample, const Placement& placement) {
    const auto range_without = [&](Index failed) {
        std::vector<double> load(sample.tau.size());
        for (Index p = 0; p < sample.processes.size(); ++p) {
            const Index home = placement.primary[p];
            const Index spare = placement.backup[p];
            load[home] += sample.processes.primary[p] * sample.tau[home];
            load[spare] +=
                (home == failed ? sample.processes.primary : sample.processes.backup)[p] * sample.tau[spare];
        }
        if (failed < load.size()) load.erase(load.begin() + failed);
        return LoadRange{load[first_least(load)], *std::max_element(load.begin(), load.end())};
    };
    const LoadRange before = range_without(sample.tau.size());
    Score score{.alpha_before = before.high - before.low};
    for (Index failed = 0; failed < sample.tau.size(); ++failed) {
        const LoadRange after = range_without(failed);
        score.alpha_after_worst = std::max(score.alpha_after_worst, after.high - after.low);
        score.alpha_after_mean += (after.high - after.low) / sample.tau.size();
        score.peak_load = std::max(score.peak_load, after.high);
    }
    return score;
}

void check_same(const Placer& placer, const Sample& sample, const Placement& expected) {
    Placement placement;
    placer(sample.problem(), placement);
    REQUIRE(placement.primary == expected.primary);
    REQUIRE(placement.backup == expected.backup);
}

TEST_CASE("ranking is a stable sort, however the keys bunch") {
    Random random(Key(1));
    Ranking ranking;
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<double> keys(random.below(500));
        for (double& key : keys) {
            const double kinds[] = {random.uniform(), 1.0 * random.below(4),
                                    std::exp(random.uniform(-700, 30)), 7, 5e-324 * random.below(3)};
            key = kinds[trial % 5];
        }
        ranking.sort(keys);
        REQUIRE(std::vector<Index>(ranking.order().begin(), ranking.order().end()) ==
                stably_descending(keys));
    }
}

TEST_CASE("the fast algorithms make the placements of the literal ones") {
    Random random(Key(2));
    const Placer two_stage = placer_named("two_stage");
    const Placer hdalf = placer_named("hdalf");
    const Placer hdldf = placer_named("hdldf");
    for (int trial = 0; trial < 300; ++trial) {
        const Index nodes = 2 + random.below(trial % 3 == 0 ? 150 : 30);
        const Sample sample = random_sample(random, 1 + random.below(300), nodes, trial % 2 == 0);
        CAPTURE(trial, nodes);
        check_same(hdalf, sample, Literal{sample.processes, sample.tau}.hdalf());
        check_same(hdldf, sample, Literal{sample.processes, sample.tau}.hdldf());
        check_same(two_stage, sample, Literal{sample.processes, std::vector<double>(nodes, 1)}.hdalf());
    }
}

TEST_CASE("every instruction set of this processor makes the same placement") {
    Random random(Key(3));
    const Placer hdalf = placer_named("hdalf");
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        for (Index nodes = 2; nodes < 20; ++nodes) {
            const Sample sample = random_sample(random, 100, nodes, nodes % 2 == 0);
            check_same(hdalf, sample, Literal{sample.processes, sample.tau}.hdalf());
        }
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("scores of random placements equal those found by failing each node in turn") {
    Random random(Key(4));
    Scorer scorer;
    for (int trial = 0; trial < 200; ++trial) {
        const Index nodes = 2 + random.below(40);
        const Sample sample = random_sample(random, 1 + random.below(150), nodes, trial % 2 == 0);
        Placement placement;
        for (Index p = 0; p < sample.processes.size(); ++p) {
            placement.primary.push_back(random.below(nodes));
            placement.backup.push_back((placement.primary[p] + 1 + random.below(nodes - 1)) % nodes);
        }
        const Score expected = literal_score(sample, placement);
        const Score score = scorer.score(sample.problem(), placement);
        REQUIRE(score.alpha_before == Approx(expected.alpha_before).margin(1e-9));
        REQUIRE(score.alpha_after_worst == Approx(expected.alpha_after_worst).margin(1e-9));
        REQUIRE(score.alpha_after_mean == Approx(expected.alpha_after_mean).margin(1e-9));
        REQUIRE(score.peak_load == Approx(expected.peak_load).margin(1e-9));
        REQUIRE(scorer.feasible(sample.problem({.capacity = expected.peak_load}), placement));
        REQUIRE_FALSE(scorer.feasible(sample.problem({.capacity = expected.peak_load - 1e-6}), placement));
    }
}

TEST_CASE("a placement that breaks the rules is refused") {
    Random random(Key(5));
    const Sample sample = random_sample(random, 2, 3, false);
    CHECK_THROWS_WITH(Scorer().score(sample.problem(), {{0, 1}, {1, 1}}), Says("process 1 on two"));
    CHECK_THROWS_WITH(Scorer().score(sample.problem(), {{3, 1}, {1, 0}}), Says("process 0 on two"));
    CHECK_THROWS_WITH(Scorer().score(sample.problem(), {{0}, {1}}), Says("each of the 2"));
}

}  // namespace
}  // namespace ballast::placement
