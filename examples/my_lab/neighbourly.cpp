// A balancer: a loaded node asks a random peer for help, and evens out the two queues.
#include "balancers/registry.hpp"

namespace {

using namespace ballast;

struct Help {};
struct Offer {
    std::uint32_t load;
};

class Neighbourly : public Handles<Neighbourly, Help, Offer> {
public:
    // Made once for each run, and shared by all its nodes.
    struct Shared {
        Shared(const Settings& settings, const Cluster&) : ask_above(settings.integer("ask_above")) {}
        std::int64_t ask_above;
    };
    explicit Neighbourly(const Shared& shared) : shared_(shared) {}

    void arrived(Context& context, Task task) override {
        context.enqueue(task);
        if (context.load() > shared_.ask_above) context.send(context.random_peer(), Help{});
    }

    void on(Context& context, NodeId peer, Help) { context.send(peer, Offer{context.load()}); }

    void on(Context& context, NodeId peer, Offer offer) {
        if (context.load() > offer.load) context.give(peer, (context.load() - offer.load) / 2);
    }

private:
    const Shared& shared_;
};

const Registration neighbourly(
    balancers(),
    describe<Neighbourly>("neighbourly", "A loaded node shares with a random peer",
                          {Parameter::integer("ask_above", Role::method, 1, 0, 1000, "1",
                                              "neighbourly: the load above which a node asks")}));

}  // namespace
