// Hand-rolled event loop for the supermarket model with probe messages: an estimate of the physical limit.
// Build: g++ -std=c++20 -O2 bare_two_choices.cpp -o bare_two_choices
// Run:   ./bare_two_choices N TASKS MODE [latency=1e-4] [rho=0.9] [seed=1] [warmup=0.2] [d=2]
//   MODE heap: every event goes through one binary heap (any latency model would work).
//   MODE fifo: messages ride a FIFO (valid for constant latency only); completions use the heap.
// Model: Poisson(rho*N) arrivals, Exp(1) service, FCFS. Each task: d probes (hosts drawn with replacement),
// d replies, 1 transfer = 2d+1 messages, plus 1 arrival and 1 completion event. Same model as
// simgrid_two_choices.cpp.
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <queue>
#include <vector>
using u32 = uint32_t;
using u64 = uint64_t;
static u64 s;
static inline u64 rnd() {
    u64 z = (s += 0x9e3779b97f4a7c15ULL);
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
    return z ^ z >> 31;
}
static inline double ex() { return -std::log(((rnd() >> 11) + 1) * 0x1p-53); }
enum Kind : u32 { Probe, Reply, Transfer, Done };
struct Ev {
    double t;
    u32 kind, host, task, len;
    bool operator<(const Ev& o) const { return t > o.t; }
};
struct Task {
    double born;
    u32 next, best, best_len, replies;
    bool counted;
};
struct Host {
    u32 len = 0, head = 0, tail = 0;
};
template <bool Fifo>
void run(u32 n, u64 total, double lat, double rho, double warm, u32 d) {
    std::vector<Host> hosts(n);
    std::vector<Task> tasks;
    std::vector<u32> spare;
    std::priority_queue<Ev> heap;
    std::vector<Ev> ring(256);
    u64 rd = 0, wr = 0, mask = 255;
    u64 made = 0, done = 0, msgs = 0, counted = 0;
    double sum = 0, gap = 1 / (rho * n), arrival = ex() * gap;
    auto send = [&](Ev e) {
        ++msgs;
        if (!Fifo) return heap.push(e);
        if (wr - rd > mask) {
            std::vector<Ev> g(ring.size() * 2);
            for (u64 i = rd; i < wr; ++i) g[i & (g.size() - 1)] = ring[i & mask];
            ring.swap(g);
            mask = ring.size() - 1;
        }
        ring[wr++ & mask] = e;
    };
    while (done < total) {
        double th = heap.empty() ? INFINITY : heap.top().t,
               tf = Fifo && rd < wr ? ring[rd & mask].t : INFINITY;
        if (arrival < th && arrival < tf) {
            u32 id;
            if (spare.empty()) {
                id = tasks.size();
                tasks.emplace_back();
            } else {
                id = spare.back();
                spare.pop_back();
            }
            tasks[id] = {arrival, 0, 0, ~0u, 0, made >= warm * total};
            for (u32 k = 0; k < d; ++k) send({arrival + lat, Probe, u32((rnd() >> 32) * n >> 32), id, 0});
            arrival = ++made < total ? arrival + ex() * gap : INFINITY;
            continue;
        }
        Ev e;
        if (tf <= th)
            e = ring[rd++ & mask];
        else {
            e = heap.top();
            heap.pop();
        }
        Host& h = hosts[e.host];
        switch (e.kind) {
            case Probe:
                send({e.t + lat, Reply, e.host, e.task, h.len});
                break;
            case Reply: {
                Task& t = tasks[e.task];
                if (e.len < t.best_len) t.best_len = e.len, t.best = e.host;
                if (++t.replies == d) send({e.t + lat, Transfer, t.best, e.task, 0});
                break;
            }
            case Transfer:
                if (h.len++ == 0) {
                    h.head = e.task;
                    heap.push({e.t + ex(), Done, e.host, 0, 0});
                } else
                    tasks[h.tail].next = e.task;
                h.tail = e.task;
                break;
            case Done: {
                Task& t = tasks[h.head];
                if (t.counted) sum += e.t - t.born, ++counted;
                ++done;
                spare.push_back(h.head);
                h.head = t.next;
                if (--h.len) heap.push({e.t + ex(), Done, e.host, 0, 0});
            }
        }
    }
    rusage r;
    getrusage(RUSAGE_SELF, &r);
    double cpu = r.ru_utime.tv_sec + r.ru_stime.tv_sec + 1e-6 * (r.ru_utime.tv_usec + r.ru_stime.tv_usec);
    std::printf("%s N=%u tasks=%lu mean_sojourn=%.4f cpu=%.2f tasks/s=%.0f msgs/s=%.0f rss_MiB=%.1f\n",
                Fifo ? "fifo" : "heap", n, done, sum / counted, cpu, done / cpu, msgs / cpu,
                r.ru_maxrss / 1024.);
}
int main(int c, char** v) {
    if (c < 4) return 2;
    auto arg = [&](int i, double def) { return c > i ? std::atof(v[i]) : def; };
    s = arg(6, 1);
    s = rnd();
    (std::strcmp(v[3], "fifo") ? run<false> : run<true>)(arg(1, 0), arg(2, 0), arg(4, 1e-4), arg(5, 0.9),
                                                         arg(7, 0.2), arg(8, 2));
}
