#include "balancers/rejuvenation/spanning_tree.hpp"

#include <queue>
#include <tuple>

namespace ballast::rejuvenation {
namespace {

// The positions under `position` in a complete tree of `total`, itself included.
NodeId complete_subtree_size(std::uint64_t position, std::uint64_t total, std::uint64_t arity) {
    if (arity == 1) return static_cast<NodeId>(total - position);
    std::uint64_t size = 0;
    for (std::uint64_t width = 1; position < total; position = position * arity + 1, width *= arity)
        size += std::min(width, total - position);
    return static_cast<NodeId>(size);
}

// The edges that lead out of a growing tree. The three searches differ only in which they take next.
class Frontier {
public:
    explicit Frontier(Search search) : search_(search) {}

    // Each node's edges come in a row, the lightest first.
    void add(const Edge& edge, std::size_t tree_size) {
        const double rank = search_ == Search::lightest_first ? edge.weight
                            : search_ == Search::depth_first  ? -static_cast<double>(tree_size)
                                                              : 0;
        edges_.emplace(rank, added_++, &edge);
    }
    const Edge* take() {
        if (edges_.empty()) return nullptr;
        const Edge* edge = std::get<const Edge*>(edges_.top());
        edges_.pop();
        return edge;
    }

private:
    using Entry = std::tuple<double, std::size_t, const Edge*>;
    Search search_;
    std::size_t added_ = 0;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> edges_;
};

}  // namespace

std::vector<Branch> ring_children(std::span<const NodeId> ring, NodeId root, NodeId node,
                                  std::uint32_t arity) {
    const std::uint64_t total = ring.size();
    const auto index_of = [&](NodeId id) -> std::uint64_t {
        const bool none_missing = ring.back() + 1 == total;
        return none_missing ? id : std::lower_bound(ring.begin(), ring.end(), id) - ring.begin();
    };
    const std::uint64_t origin = index_of(root);
    const std::uint64_t first = (index_of(node) + total - origin) % total * arity + 1;
    std::vector<Branch> children;
    for (std::uint64_t child = first; child < std::min(first + arity, total); ++child)
        children.push_back({ring[(origin + child) % total], complete_subtree_size(child, total, arity)});
    return children;
}

SpanningTree::SpanningTree(const Graph& graph, NodeId root, Search search,
                           const std::function<bool(NodeId)>& is_up)
    : places_(graph.nodes()) {
    Frontier frontier(search);
    std::vector<const Edge*> taken;
    const auto reach = [&](NodeId node) {
        places_[node].size = 1;
        for (const Edge& edge : graph.edges_from(node))
            if (!spans(edge.to) && is_up(edge.to)) frontier.add(edge, taken.size());
    };
    reach(root);
    while (const Edge* edge = frontier.take()) {
        if (spans(edge->to)) continue;
        taken.push_back(edge);
        reach(edge->to);
    }
    // Backwards, so that a subtree is complete before its parent counts it.
    for (std::size_t i = taken.size(); i-- > 0;) {
        Place& parent = places_[taken[i]->from];
        Place& child = places_[taken[i]->to];
        parent.size += child.size;
        child.next_sibling = parent.first_child;
        parent.first_child = taken[i]->to;
    }
}

std::vector<Branch> SpanningTree::children(NodeId node) const {
    std::vector<Branch> children;
    for (NodeId child = places_[node].first_child; child != none; child = places_[child].next_sibling)
        children.push_back({child, places_[child].size});
    return children;
}

}  // namespace ballast::rejuvenation
