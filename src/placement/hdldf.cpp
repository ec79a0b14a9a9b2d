#include "placement/hdldf.hpp"

namespace ballast::placement {

void Hdldf::operator()(const Problem& problem, Placement& placement) {
    stage_.place(problem, placement);
    received_.assign(problem.nodes(), 0);
    for (Index source = 0; source < problem.nodes(); ++source) {
        const std::span<const Index> members = stage_.members.of(source);
        if (members.empty()) continue;
        const std::size_t dealt = deal_to_fresh_nodes(problem, source, placement);
        if (dealt < members.size()) deal_the_rest(problem, source, members.subspan(dealt), placement);
        forget_source(problem, source, placement);
    }
}

inline void Hdldf::assign(const Problem& problem, Index process, Index node, Placement& placement) {
    placement.backup[process] = node;
    received_[node] += problem.processes.increments()[process] * problem.tau[node];
    stage_.loads[node] += problem.processes.backup[process] * problem.tau[node];
}

// While some nodes have received nothing from this source, they tie, and load alone decides among them.
std::size_t Hdldf::deal_to_fresh_nodes(const Problem& problem, Index source, Placement& placement) {
    const std::span<const Index> members = stage_.members.of(source);
    Index node = stage_.least_loaded.change(source, LoadTournament::absent);
    std::size_t dealt = 0;
    for (Index fresh = problem.nodes() - 1; fresh > 0 && dealt < members.size(); ++dealt) {
        assign(problem, members[dealt], node, placement);
        if (received_[node] == 0) [[unlikely]] {
            node = stage_.least_loaded.change(node, load_key(stage_.loads[node]));
        } else {
            node = stage_.least_loaded.change(node, LoadTournament::absent);
            --fresh;
        }
    }
    return dealt;
}

void Hdldf::deal_the_rest(const Problem& problem, Index source, std::span<const Index> rest,
                          Placement& placement) {
    const auto key_of = [&](Index node) {
        return __int128{load_key(received_[node])} << 64 |
               static_cast<std::uint64_t>(load_key(stage_.loads[node]));
    };
    least_received_.start(problem.nodes(),
                          [&](Index node) { return node == source ? least_received_.absent : key_of(node); });
    Index node = least_received_.winner();
    for (const Index process : rest) {
        assign(problem, process, node, placement);
        node = least_received_.change(node, key_of(node));
    }
}

// Makes every node fresh again: one by one if few were used, else all at once.
void Hdldf::forget_source(const Problem& problem, Index source, const Placement& placement) {
    const std::span<const Index> members = stage_.members.of(source);
    const auto refresh = [&](Index node) {
        received_[node] = 0;
        return load_key(stage_.loads[node]);
    };
    if (members.size() * stage_.least_loaded.rounds() >= problem.nodes()) {
        stage_.least_loaded.start(problem.nodes(), refresh);
        return;
    }
    stage_.least_loaded.change(source, refresh(source));
    for (const Index process : members)
        stage_.least_loaded.change(placement.backup[process], refresh(placement.backup[process]));
}

}  // namespace ballast::placement
