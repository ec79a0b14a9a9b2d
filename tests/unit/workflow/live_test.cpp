#include "workflow/live.hpp"

#include <deque>
#include <mutex>
#include <thread>

#include "core/clock.hpp"
#include "support/catch.hpp"
#include "workflow/read.hpp"

using namespace ballast;
using namespace ballast::workflow;

namespace {

struct TwoSiteWire {
    std::mutex mutex;
    std::array<std::deque<Bytes>, 2> inboxes;
    bool damages = false;
    double zero = steady_seconds();
};

// Rank 1 only holds data, so it has nothing for gather().
class WireEnd final : public Transport {
public:
    WireEnd(TwoSiteWire& wire, int rank) : wire_(wire), rank_(rank) {}
    int rank() const override { return rank_; }
    int size() const override { return 2; }
    void send(int destination, std::span<const std::byte> bytes) override {
        const std::lock_guard lock(wire_.mutex);
        Bytes& sent = wire_.inboxes.at(destination).emplace_back(bytes.begin(), bytes.end());
        if (wire_.damages && rank_ == 1) sent.back() ^= std::byte{1};
    }
    std::optional<Packet> receive() override {
        const std::lock_guard lock(wire_.mutex);
        std::deque<Bytes>& inbox = wire_.inboxes.at(rank_);
        if (inbox.empty()) return std::nullopt;
        last_ = std::move(inbox.front());
        inbox.pop_front();
        return Packet{1 - rank_, last_};
    }
    std::vector<Bytes> gather(std::span<const std::byte> bytes) override { return {broadcast(bytes)}; }
    Bytes broadcast(std::span<const std::byte> bytes) override { return {bytes.begin(), bytes.end()}; }
    void start_clock() override {}
    double now() const override { return steady_seconds() - wire_.zero; }
    bool oversubscribed() const override { return true; }

private:
    TwoSiteWire& wire_;
    int rank_;
    Bytes last_;
};

LiveResult fetch_and_run_live(bool damages) {
    const auto workflow = std::make_shared<const Workflow>(parse_workflow(
        R"({"datasets": [{"name": "table", "size": 100, "site": "far"}],
            "tasks": [{"name": "scan", "work": 40, "parallelism": 4, "inputs": ["table"]}]})",
        "w"));
    const Problem problem(workflow, {{"near", 2, 3, 10, 1}, {"far", 1, 1, 50, 2}}, {1});
    const LiveScale scale{1e-3, 1001};
    TwoSiteWire wire{.damages = damages};
    WireEnd near(wire, 0);
    WireEnd far(wire, 1);
    const std::jthread holder([&] { execute_live(problem, {0}, scale, far); });
    return execute_live(problem, {0}, scale, near);
}

}  // namespace

TEST_CASE("a live transfer is held to the slower site's bandwidth, and all of it arrives") {
    const LiveResult result = fetch_and_run_live(false);
    CHECK(result.bytes == 100'100);
    CHECK(result.outcome.makespan >= 10 + 5);
    CHECK(result.outcome.cost >= 10 * (1 + 2) + 5 * 4 * 3);
}

TEST_CASE("one flipped bit fails a live run") {
    CHECK_THROWS_WITH(fetch_and_run_live(true), Says("\"table\" arrived damaged"));
}
