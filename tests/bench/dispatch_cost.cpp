// Prints the CPU seconds that rank 0 spends on one range: its report, its write and the next hand-out.
// Rank 1 answers at once, and calls each run so slow that every range has one cell.
#include <ctime>

#include "experiment/reader.hpp"
#include "pool/dispatcher.hpp"

namespace {

using namespace ballast;

void answer_at_once(mpi::Session& session, std::size_t width) {
    const std::vector<double> row(width);
    for (;;) {
        const auto letter = session.receive();
        if (!letter) continue;
        if (signal_of(letter->bytes) == Signal::finish) return session.send(0, encode(Signal::farewell));
        session.send(0, encode(Report{{0, decode_assignment(letter->bytes).cells, {}, 0.04, true}, {}, row}));
    }
}

void dispatch(mpi::Session& session, const SharedSweep& sweep, const std::string& path) {
    std::deque<Output> outputs;
    outputs.emplace_back(sweep, path, Shard{});
    const std::clock_t start = std::clock();
    Dispatcher dispatcher(session, Roles(Demand({sweep}), 2), outputs, {});
    while (!dispatcher.is_finished()) {
        dispatcher.tick();
        auto letter = session.receive();
        if (!letter) continue;
        // Rank 0's own share of the ranges goes to rank 1 too, so that every report crosses MPI.
        const Signal signal = signal_of(letter->bytes);
        if (signal == Signal::finish)
            dispatcher.handle({0, encode(Signal::farewell)});
        else if (signal == Signal::assign)
            session.send(1, std::move(letter->bytes));
        else
            dispatcher.handle(std::move(*letter));
    }
    const double ranges = dispatcher.conclude().computed;
    fmt::print("{}\n", (std::clock() - start) / ranges / CLOCKS_PER_SEC);
}

}  // namespace

int main(int argc, char** argv) try {
    mpi::Session session;
    if (argc != 2 || session.size() != 2) throw InputError("usage: mpirun -n 2 dispatch_cost NEW.h5");
    const auto sweep =
        std::make_shared<const Sweep>(parse_experiment("study = 'placement'\nrepetitions = 200000", "bench"));
    if (session.rank() == 0)
        dispatch(session, sweep, argv[1]);
    else
        answer_at_once(session, sweep->columns().width());
    session.finish();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
