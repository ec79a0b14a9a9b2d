#pragma once

#include <deque>
#include <vector>

#include "balancers/adaptive/market.hpp"

namespace ballast::adaptive {

// Matches one shard's free nodes with wants from anywhere. It has free nodes or unmet wants, never both.
class Broker {
public:
    explicit Broker(const Market& market) : market_(market) {}

    void on(Context& context, NodeId member, Free);
    void on(Context& context, NodeId member, Taken);
    void on(Context& context, NodeId member, AnyFaster);
    void on(Context& context, NodeId peer, Want want);
    void on(Context& context, NodeId asker, Unused unused);
    void on(Context& context, NodeId peer, Backlog backlog);
    void on(Context& context, NodeId peer, Room room);
    void on(Context& context, Backoff::Retry retry);
    void forget(NodeId failed);

private:
    void offer(Context& context, NodeId member);
    NodeId lend_fastest();
    void seek_room(Context& context);

    const Market& market_;
    std::vector<NodeId> free_;  // slowest first
    std::vector<NodeId> lent_;  // granted, and not heard from since
    std::deque<NodeId> askers_;
    Backoff backoff_;
};

}  // namespace ballast::adaptive
