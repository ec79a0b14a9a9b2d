#pragma once

#include <algorithm>
#include <vector>

#include "node/balancer.hpp"

// A balancer for testing the backends. It moves every task that it can, all the time, and checks what
// the backends promise: that messages and tasks between two nodes arrive whole and in order.
namespace ballast::test::restless {

struct Shake {};
struct Label {
    std::uint32_t serial;
};
struct Chatter {
    using Item = std::uint64_t;
    std::uint32_t serial;
};

class Restless : public Handles<Restless, Shake, Label, Chatter> {
public:
    struct Shared {
        Shared(const Settings& settings, const Cluster& cluster)
            : nodes(cluster.nodes), fault(settings.text("restless_fault")) {}
        NodeId nodes;
        std::string fault;
    };
    explicit Restless(const Shared& shared)
        : fault_(shared.fault), sent_(shared.nodes), seen_(shared.nodes) {}

    void start(Context& context) override {
        if (fault_ != "forgets_quietly") context.every(context.cluster().mean_service / 2, Shake{});
    }

    void arrived(Context& context, Task task) override {
        if (task.id() == 0 && fault_.starts_with("forgets")) return;
        if (task.id() == 0 && fault_ == "repeats") context.enqueue(task);
        toss(context, task);
    }

    void on(Context& context, Shake) {
        while (const auto task = context.take()) toss(context, *task);
        const NodeId peer = context.random_node();
        const std::uint32_t serial = ++sent_[peer];
        const std::vector<std::uint64_t> items(serial % 7, serial);
        context.send(peer, Chatter{serial}, items);
    }

    void on(Context& context, NodeId peer, Label label, Task task) {
        check_order(peer, label.serial);
        if (context.random().below(2) == 0)
            context.enqueue(task);
        else
            toss(context, task);
    }

    void on(Context&, NodeId peer, Chatter chatter, std::span<const std::uint64_t> items) {
        check_order(peer, chatter.serial);
        ensure(std::ranges::equal(items, std::vector<std::uint64_t>(chatter.serial % 7, chatter.serial)),
               "a list arrives whole");
    }

private:
    void toss(Context& context, Task task) {
        const NodeId peer = context.random_node();
        context.migrate(peer, task, Label{++sent_[peer]});
    }
    void check_order(NodeId peer, std::uint32_t serial) {
        ensure(serial == ++seen_[peer], "messages between two nodes keep their order");
    }

    std::string fault_;
    std::vector<std::uint32_t> sent_;
    std::vector<std::uint32_t> seen_;
};

inline BalancerEntry entry() {
    return describe<Restless>("restless", "Moves everything constantly",
                              {Parameter::choice("restless_fault", Role::method, "none",
                                                 {"none", "forgets", "forgets_quietly", "repeats"},
                                                 "restless: how it mishandles the first task")});
}

}  // namespace ballast::test::restless
