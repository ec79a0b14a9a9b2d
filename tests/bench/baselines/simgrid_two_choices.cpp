// Peer: power of two choices on SimGrid (libsimgrid-dev), in its fastest style: callbacks, no actors.
// Utilisation 0.9, mean service 1, latency 1e-4, five messages per task.
// Build: g++ -std=c++20 -O2 simgrid_two_choices.cpp -o simgrid_two_choices -lsimgrid
// Run:   ./simgrid_two_choices N TASKS --cfg=network/model:Constant --cfg=network/latency-factor:1e-4
// --log=root.thres:critical
#include <sys/resource.h>

#include <cstdio>
#include <deque>
#include <random>
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u.hpp>
#include <unordered_map>
namespace sg = simgrid::s4u;
using simgrid::kernel::timer::Timer;
struct Task {
    double born;
    int origin, replies, best;
    unsigned best_len;
    bool counted;
};
struct Msg {
    int kind;
    Task* t;
    int from, to;
    unsigned len;
    sg::CommPtr keep;
};
static std::vector<sg::Host*> hosts;
static std::vector<std::deque<Task*>> q;
static std::mt19937_64 rng(1);
static std::exponential_distribution<> ex;
static std::unordered_map<const sg::Activity*, Msg> flight;
static std::vector<sg::CommPtr> grave;
static long total, made, done, msgs, counted;
static double sum;
static int n;
static double now() { return sg::Engine::get_clock(); }
static void send(Msg m) {
    ++msgs;
    m.keep = sg::Comm::sendto_async(hosts[m.from], hosts[m.to], 1);
    flight.emplace(m.keep.get(), m);
}
static void serve(int h) {
    Timer::set(now() + ex(rng), [h] {
        Task* t = q[h].front();
        q[h].pop_front();
        if (t->counted) sum += now() - t->born, ++counted;
        delete t;
        ++done;
        if (!q[h].empty()) serve(h);
    });
}
static void arrive() {
    Timer::set(now() + ex(rng) / (0.9 * n), [] {
        grave.clear();
        auto* t = new Task{now(), int(rng() % n), 0, 0, ~0u, made >= total / 5};
        for (int k = 0; k < 2; ++k) send({0, t, t->origin, int(rng() % n), 0, {}});
        if (++made < total) arrive();
    });
}
static double cpu(double* rss) {
    rusage r;
    getrusage(RUSAGE_SELF, &r);
    *rss = r.ru_maxrss / 1024.;
    return r.ru_utime.tv_sec + r.ru_stime.tv_sec + 1e-6 * (r.ru_utime.tv_usec + r.ru_stime.tv_usec);
}
int main(int c, char** v) {
    sg::Engine e(&c, v);
    if (c < 3) return 2;
    n = std::atoi(v[1]);
    total = std::atof(v[2]);
    q.resize(n);
    auto* z = sg::create_empty_zone("z");
    for (int i = 0; i < n; ++i) hosts.push_back(z->create_host("h" + std::to_string(i), 1e9)->seal());
    z->seal();
    sg::Activity::on_completion_cb([](sg::Activity const& a) {
        auto it = flight.find(&a);
        if (it == flight.end()) return;
        Msg m = std::move(it->second);
        flight.erase(it);
        grave.push_back(m.keep);
        Task* t = m.t;
        if (m.kind == 0)
            send({1, t, m.to, m.from, unsigned(q[m.to].size()), {}});
        else if (m.kind == 1) {
            if (m.len < t->best_len) t->best_len = m.len, t->best = m.from;
            if (++t->replies == 2) send({2, t, m.to, t->best, 0, {}});
        } else {
            q[m.to].push_back(t);
            if (q[m.to].size() == 1) serve(m.to);
        }
    });
    double rss, t0 = cpu(&rss);
    arrive();
    e.run();
    double dt = cpu(&rss) - t0;
    std::printf(
        "simgrid-callback N=%d tasks=%ld mean_sojourn=%.4f cpu=%.2f tasks/s=%.0f msgs/s=%.0f rss_MiB=%.1f\n",
        n, done, sum / counted, dt, done / dt, msgs / dt, rss);
    std::fflush(stdout);
    std::_Exit(0);
}
