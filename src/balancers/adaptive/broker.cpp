#include "balancers/adaptive/broker.hpp"

#include <algorithm>

namespace ballast::adaptive {
namespace {

bool strike_off(std::vector<NodeId>& nodes, NodeId node) {
    const auto found = std::ranges::find(nodes, node);
    if (found == nodes.end()) return false;
    nodes.erase(found);
    return true;
}

}  // namespace

void Broker::on(Context& context, NodeId member, Free) {
    on(context, member, Taken{});
    offer(context, member);
}

void Broker::on(Context&, NodeId member, Taken) {
    if (!strike_off(lent_, member)) strike_off(free_, member);
}

void Broker::on(Context& context, NodeId member, AnyFaster) {
    const bool moves = !free_.empty() && market_.is_worth_moving(member, free_.back());
    context.send(member, RunAt{moves ? lend_fastest() : member});
}

void Broker::on(Context& context, NodeId, Want want) {
    if (!free_.empty()) return context.send(want.asker, Grant{lend_fastest()});
    // Unmet wants here mean that a search has just failed, so another would only cost messages.
    if (want.hops_left > 0 && askers_.empty())
        return context.send(market_.other_broker(context), Want{want.asker, want.hops_left - 1});
    askers_.push_back(want.asker);
    if (askers_.size() > 1 || market_.shards() == 1) return;
    backoff_.restart(context);
    backoff_.pause(context, market_.backlog_pauses());
}

void Broker::on(Context& context, NodeId, Unused unused) {
    if (strike_off(lent_, unused.node)) offer(context, unused.node);
}

void Broker::on(Context& context, Backoff::Retry retry) {
    if (!backoff_.is_current(retry) || askers_.empty()) return;
    seek_room(context);
    backoff_.pause(context, market_.backlog_pauses());
}

void Broker::on(Context& context, NodeId, Backlog backlog) {
    if (!free_.empty())
        context.send(backlog.broker, Room{static_cast<std::uint32_t>(free_.size())});
    else if (backlog.hops_left > 0)
        context.send(market_.other_broker(context), Backlog{backlog.broker, backlog.hops_left - 1});
}

void Broker::on(Context& context, NodeId peer, Room room) {
    for (; room.free_nodes > 0 && !askers_.empty(); --room.free_nodes) {
        context.send(peer, Want{askers_.front(), 0});
        askers_.pop_front();
    }
    if (!askers_.empty()) seek_room(context);
}

void Broker::forget(NodeId failed) {
    strike_off(free_, failed);
    strike_off(lent_, failed);
    std::erase(askers_, failed);
}

void Broker::offer(Context& context, NodeId member) {
    const Cluster& cluster = context.cluster();
    const auto speed = [&](NodeId node) { return cluster.speed(node); };
    free_.insert(std::ranges::upper_bound(free_, speed(member), {}, speed), member);
    if (askers_.empty()) return;
    context.send(askers_.front(), Grant{lend_fastest()});
    askers_.pop_front();
}

NodeId Broker::lend_fastest() {
    lent_.push_back(free_.back());
    free_.pop_back();
    return lent_.back();
}

void Broker::seek_room(Context& context) {
    context.send(market_.other_broker(context), Backlog{context.id(), market_.hops() - 1});
}

}  // namespace ballast::adaptive
