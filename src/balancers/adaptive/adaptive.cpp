// A node's part in the market that market.hpp describes.
#include <algorithm>
#include <memory>
#include <optional>

#include "balancers/adaptive/broker.hpp"
#include "balancers/spare_tasks.hpp"
#include "node/balancer.hpp"

namespace ballast {
namespace adaptive {

class Adaptive : public Handles<Adaptive, Want, Grant, Gift, Free, Taken, Unused, AnyFaster, RunAt, Backlog,
                                Room, Backoff::Retry> {
public:
    using Shared = Market;
    Adaptive(const Market& market, NodeId id)
        : market_(market),
          shard_(market.shard_of(id)),
          free_load_(market.free_load(id)),
          kept_load_(market.kept_load(id)),
          slow_(market.is_slow(id)) {}

    void start(Context& context) override { most_wants_ = std::min<NodeId>(context.nodes() - 1, 4); }
    void load_changed(Context& context) override { trade(context); }
    void idle(Context& context) override { trade(context); }

    void arrived(Context& context, Task task) override {
        if (!slow_ || held_ || context.load() > 0) return context.enqueue(task);
        held_ = task;
        context.send(own_broker(context), AnyFaster{});
    }

    void on(Context& context, NodeId, RunAt place) {
        if (!held_) return;
        if (place.node == context.id())
            context.enqueue(*held_);
        else
            context.migrate(place.node, *held_, Gift{});
        held_.reset();
    }

    // Each open want gets an equal share and one share stays, so a long queue spreads as a tree does.
    void on(Context& context, NodeId broker, Grant grant) {
        if (open_wants_ > 0) --open_wants_;
        const std::uint32_t spare = spare_tasks(context, kept_load_);
        const std::uint32_t share = std::max((spare + 1) / (open_wants_ + 2), 1U);
        if (spare > 0 && context.is_up(grant.node) && give_with(context, grant.node, Gift{}))
            context.give(grant.node, share - 1);
        else
            context.send(broker, Unused{grant.node});
        trade(context);
    }

    void on(Context& context, NodeId, Gift, Task task) {
        listed_ = false;
        context.enqueue(task);
    }

    void peer_failed(Context& context, NodeId peer) override {
        if (broker_) broker_->forget(peer);
        if (held_) on(context, peer, RunAt{context.id()});
        // The peer may have died with any want, or with a grant of this node.
        open_wants_ = 0;
        list_again(context);
    }
    void peer_joined(Context& context, NodeId peer) override {
        if (peer == own_broker(context)) list_again(context);
    }

    // The other messages are for a broker. Any node becomes one when its peers take it for one.
    template <class... Arguments>
    auto on(Context& context, Arguments... arguments)
        -> decltype(std::declval<Broker>().on(context, arguments...)) {
        if (!broker_) broker_ = std::make_unique<Broker>(market_);
        broker_->on(context, arguments...);
    }

private:
    NodeId own_broker(const Context& context) const { return market_.broker_of(context, shard_); }

    void trade(Context& context) {
        const std::uint32_t load = context.load();
        if (const bool free = load <= free_load_; free != listed_) {
            listed_ = free;
            free ? context.send(own_broker(context), Free{}) : context.send(own_broker(context), Taken{});
        }
        if (load <= kept_load_ || open_wants_ >= most_wants_) return;
        const std::uint32_t wanted = std::min(spare_tasks(context, kept_load_), most_wants_);
        for (; open_wants_ < wanted; ++open_wants_)
            context.send(market_.broker_of(context, shard_to_ask(context)),
                         Want{context.id(), market_.hops()});
    }

    // A random shard, so that a hot spot draws on all of them; but first one near by, if links differ.
    NodeId shard_to_ask(Context& context) const {
        const Cluster& cluster = context.cluster();
        if (open_wants_ > 0 || cluster.group_size == 0) return context.random().below(market_.shards());
        const NodeId group = cluster.group_of(context.id());
        return market_.shard_of(cluster.first_in(group) + context.random().below(cluster.size_of(group)));
    }

    void list_again(Context& context) {
        if (context.load() <= free_load_) listed_ = false;
        trade(context);
    }

    const Market& market_;
    NodeId shard_;
    std::uint32_t free_load_;
    std::uint32_t kept_load_;
    std::uint32_t open_wants_ = 0;
    std::uint32_t most_wants_ = 0;
    bool slow_;
    bool listed_ = false;  // as far as this node knows, its broker has it as free
    std::optional<Task> held_;
    std::unique_ptr<Broker> broker_;
};

}  // namespace adaptive

BalancerEntry adaptive_balancer() {
    return describe<adaptive::Adaptive>(
        "adaptive", "Brokers of small shards match nodes that have waiting tasks with the fastest idle ones",
        {Parameter::integer("shard_size", Role::method, 32, 1, 1024, "1",
                            "adaptive: the least number of nodes that share a broker")});
}

}  // namespace ballast
