#pragma once

#include <cstdint>

#include "balancers/backoff.hpp"
#include "core/parameter.hpp"
#include "node/context.hpp"

// `adaptive` is a market in idle nodes. The nodes form shards, and each shard's broker lists its free
// members. A node with waiting tasks asks any broker for a free node, and sends the tasks straight there.
// Until then they stay in its run queue, so a slow or dead broker never holds work back.
namespace ballast::adaptive {

// From a member to its own broker.
struct Free {};
struct Taken {};
// A slow, free member holds a new task. The answer is RunAt, which may name the member itself.
struct AnyFaster {};
struct RunAt {
    NodeId node;
};

// From a node with waiting tasks to any broker, and on from broker to broker. The answer is Grant.
struct Want {
    NodeId asker;
    std::uint32_t hops_left;
};
struct Grant {
    NodeId node;
};
// The asker had nothing left to give when the grant came.
struct Unused {
    NodeId node;
};
// Rides on the first task that a granted node gets: its broker has struck it off already.
struct Gift {};

// From a broker with unmet wants, on from broker to broker. One with free nodes answers Room.
struct Backlog {
    NodeId broker;
    std::uint32_t hops_left;
};
struct Room {
    std::uint32_t free_nodes;
};

// The shards, and the limits that follow from the latency and the speeds.
class Market {
public:
    Market(const Settings& settings, const Cluster& cluster);

    NodeId shards() const { return shards_; }
    NodeId shard_of(NodeId node) const { return std::uint64_t{node} * shards_ / cluster_.nodes; }
    // The shard's first node that is up, or a later shard's if it has none.
    NodeId broker_of(const Context& context, NodeId shard) const;
    NodeId other_broker(Context& context) const;

    // How many times a Want or a Backlog is passed on.
    std::uint32_t hops() const { return std::min(shards_ - 1, 3U); }
    Backoff::Pauses backlog_pauses() const;

    // A node is free at or below the first load, and gives away what it has above the second.
    std::uint32_t free_load(NodeId node) const;
    std::uint32_t kept_load(NodeId node) const;
    // Whether a new task should wait at this idle node while it asks for a faster one.
    bool is_slow(NodeId node) const;
    bool is_worth_moving(NodeId from, NodeId to) const {
        return seconds_saved(from, cluster_.speed(to)) > cluster_.latency;
    }

private:
    double seconds_saved(NodeId node, double other_speed) const;
    double tasks_per_latency(NodeId node) const;

    const Cluster& cluster_;
    NodeId shards_;
    double top_speed_;
};

}  // namespace ballast::adaptive
