#include "balancers/adaptive/market.hpp"

#include <algorithm>

namespace ballast::adaptive {

Market::Market(const Settings& settings, const Cluster& cluster)
    : cluster_(cluster),
      shards_(std::max(static_cast<NodeId>(cluster.nodes / settings.integer("shard_size")), 1U)),
      top_speed_(cluster.speeds.empty() ? 1 : std::ranges::max(cluster.speeds)) {}

NodeId Market::broker_of(const Context& context, NodeId shard) const {
    const auto first = static_cast<NodeId>((std::uint64_t{shard} * cluster_.nodes + shards_ - 1) / shards_);
    const auto up = context.up_nodes();
    if (up.size() == cluster_.nodes) return first;
    const auto broker = std::ranges::lower_bound(up, first);
    return broker == up.end() ? up.front() : *broker;
}

NodeId Market::other_broker(Context& context) const {
    const NodeId ahead = 1 + context.random().below(shards_ - 1);
    return broker_of(context, (shard_of(context.id()) + ahead) % shards_);
}

Backoff::Pauses Market::backlog_pauses() const {
    const double round_trip = (hops() + 2) * cluster_.latency;
    return {std::max(round_trip, cluster_.mean_service / 64),
            std::max(round_trip, cluster_.mean_service / 4)};
}

double Market::tasks_per_latency(NodeId node) const {
    constexpr double most = 1e6;
    return std::min(cluster_.latency * cluster_.speed(node) / cluster_.mean_service, most);
}

std::uint32_t Market::free_load(NodeId node) const {
    return static_cast<std::uint32_t>(tasks_per_latency(node));
}

std::uint32_t Market::kept_load(NodeId node) const {
    return 1 + free_load(node) + static_cast<std::uint32_t>(tasks_per_latency(node));
}

double Market::seconds_saved(NodeId node, double other_speed) const {
    return cluster_.mean_service * (1 / cluster_.speed(node) - 1 / other_speed);
}

// Asking and moving take three latencies, and the fastest node is free only at times.
bool Market::is_slow(NodeId node) const { return seconds_saved(node, top_speed_) > 10 * cluster_.latency; }

}  // namespace ballast::adaptive
