// Baseline: the placement paper's algorithms as a careful researcher would first write them.
// Build: g++ -std=c++20 -O3 -march=native plain_placement.cpp -o plain_placement
// Run:   plain_placement placement|min_nodes two_stage|hdalf|hdldf PROCESSES NODES REPETITIONS
// Prints the mean result and the CPU seconds. For min_nodes, NODES is ignored.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <vector>

using Loads = std::vector<double>;
using Indices = std::vector<int>;
constexpr double infinity = std::numeric_limits<double>::infinity();

struct Instance {
    Loads primary, backup, tau;
};
struct Placement {
    Indices home, spare;
};
struct Score {
    double alpha_before, alpha_after_worst, peak;
};

Instance draw(std::mt19937_64& rng, int m, int n) {
    auto uniform = [&](double a, double b) { return std::uniform_real_distribution<>(a, b)(rng); };
    Instance x;
    for (int p = 0; p < m; ++p) {
        x.primary.push_back(uniform(0.5, 9));
        x.backup.push_back(x.primary[p] * uniform(0.05, 0.10));
    }
    for (int j = 0; j < n; ++j) x.tau.push_back(uniform(0.5, 1.5));
    return x;
}

Indices descending(const Loads& v) {
    Indices order(v.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return v[a] > v[b]; });
    return order;
}

int least(const Loads& v) { return int(std::min_element(v.begin(), v.end()) - v.begin()); }

Placement place(const Instance& x, int n, const std::string& algorithm) {
    const int m = int(x.primary.size());
    const Loads tau = algorithm == "two_stage" ? Loads(n, 1) : x.tau;
    Loads load(n), increment(m);
    Placement s{Indices(m), Indices(m)};
    for (int p = 0; p < m; ++p) increment[p] = x.primary[p] - x.backup[p];
    for (int p : descending(x.primary)) {
        const int j = s.home[p] = least(load);
        load[j] += x.primary[p] * tau[j];
    }
    std::vector<Indices> members(n);
    for (int p : descending(increment)) members[s.home[p]].push_back(p);

    if (algorithm == "hdldf") {
        for (int i = 0; i < n; ++i) {
            Loads total(n);
            total[i] = infinity;
            for (int p : members[i]) {
                int j = 0;
                for (int k = 1; k < n; ++k)
                    if (std::tie(total[k], load[k]) < std::tie(total[j], load[j])) j = k;
                s.spare[p] = j;
                total[j] += increment[p] * tau[j];
                load[j] += x.backup[p] * tau[j];
            }
        }
        return s;
    }

    std::vector<Indices> groups;
    Loads group_load;
    for (int i = 0; i < n; ++i) {
        Loads total(n - 1), backups(n - 1);
        std::vector<Indices> split(n - 1);
        for (int p : members[i]) {
            const int g = least(total);
            split[g].push_back(p);
            total[g] += increment[p];
            backups[g] += x.backup[p];
        }
        for (int g = 0; g < n - 1; ++g) {
            if (split[g].empty()) continue;
            groups.push_back(std::move(split[g]));
            group_load.push_back(backups[g]);
        }
    }
    std::vector<char> taken(n * n);
    for (int g : descending(group_load)) {
        const int i = s.home[groups[g][0]];
        int j = -1;
        for (int k = 0; k < n; ++k)
            if (k != i && !taken[i * n + k] && (j < 0 || load[k] < load[j])) j = k;
        taken[i * n + j] = 1;
        for (int p : groups[g]) s.spare[p] = j;
        load[j] += group_load[g] * tau[j];
    }
    return s;
}

Score score(const Instance& x, int n, const Placement& s) {
    Loads load(n), extra(n * n);
    for (size_t p = 0; p < x.primary.size(); ++p) {
        const int i = s.home[p], j = s.spare[p];
        load[i] += x.primary[p] * x.tau[i];
        load[j] += x.backup[p] * x.tau[j];
        extra[i * n + j] += (x.primary[p] - x.backup[p]) * x.tau[j];
    }
    const auto [low, high] = std::minmax_element(load.begin(), load.end());
    Score result{*high - *low, 0, 0};
    for (int i = 0; i < n; ++i) {
        double most = 0, fewest = infinity;
        for (int j = 0; j < n; ++j) {
            if (j == i) continue;
            most = std::max(most, load[j] + extra[i * n + j]);
            fewest = std::min(fewest, load[j] + extra[i * n + j]);
        }
        result.alpha_after_worst = std::max(result.alpha_after_worst, most - fewest);
        result.peak = std::max(result.peak, most);
    }
    return result;
}

int min_nodes(const Instance& x, const std::string& algorithm) {
    int lower = 1, upper = int(x.primary.size()), middle;
    while ((middle = (lower + upper) / 2) != lower)
        (score(x, middle, place(x, middle, algorithm)).peak <= 100 ? upper : lower) = middle;
    return middle + 1;
}

int main(int argc, char** argv) {
    if (argc != 6) return 2;
    const std::string study = argv[1], algorithm = argv[2];
    const int m = std::stoi(argv[3]), n = std::stoi(argv[4]), repetitions = std::stoi(argv[5]);
    std::mt19937_64 rng(1);
    double sum = 0;
    for (int r = 0; r < repetitions; ++r) {
        if (study == "min_nodes") {
            sum += min_nodes(draw(rng, m, m), algorithm);
        } else {
            const Instance x = draw(rng, m, n);
            const Score s = score(x, n, place(x, n, algorithm));
            sum += s.alpha_before + s.alpha_after_worst;
        }
    }
    std::printf("mean=%.4f cpu=%.4f\n", sum / repetitions, double(std::clock()) / CLOCKS_PER_SEC);
}
