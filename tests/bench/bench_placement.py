"""Placement beside a plain implementation, the quality and cost of search, `place`, and failover."""

import random
import re

import xarray
from timing import BUILD, FOLDER, ballast, run, show, timed

GREEDY = ["two_stage", "hdalf", "hdldf"]


def measure(study, repetitions, ranks=None, **parameters):
    lines = "\n".join(f"{name} = {value!r}" for name, value in parameters.items())
    timing = run(f'study = "{study}"\nrepetitions = {repetitions}\n[parameters]\n{lines}\n', ranks)
    return timing, xarray.load_dataset(FOLDER / "bench.h5")


def against_baseline(study, processes, nodes, repetitions, target):
    """Ballast's time includes starting up and storing the results, so it does ten times the runs."""
    size = {"processes": processes} | ({"nodes": nodes} if study == "placement" else {})
    for algorithm in GREEDY if processes == 400 else GREEDY[1:]:
        plain = timed(BUILD / "plain_placement", study, algorithm, processes, nodes, repetitions)
        plain_seconds = float(re.search(r"cpu=([\d.]+)", plain.output)[1])
        timing, _ = measure(study, 10 * repetitions, algorithm=algorithm, **size)
        name = f"{study}, {algorithm}, " + ", ".join(f"{count:,} {what}" for what, count in size.items())
        speedup = 10 * plain_seconds / timing.cpu
        show(name, speedup, "x plain", at_least=None if algorithm == "two_stage" else target)


def a_million_processes():
    for algorithm in [*GREEDY, "search"]:
        timing, _ = measure("placement", 1, algorithm=algorithm, processes=1_000_000, nodes=10_000)
        show(f"placement, {algorithm}, 1,000,000 processes, 10,000 nodes", timing.cpu, "s", at_most=10)
        show("  peak memory", timing.peak_mib, "MiB", at_most=1024)
    timing, _ = measure("min_nodes", 1, processes=100_000)
    show("min_nodes, hdldf, 100,000 processes (too many for plain)", timing.cpu, "s")


def search_quality(repetitions=60):
    for processes in [100, 250, 400]:
        timing, found = measure("placement", repetitions, algorithm="search", processes=processes)
        greedy = [measure("placement", repetitions, algorithm=a, processes=processes)[1] for a in GREEDY[1:]]
        ratio = float(found.beta.mean() / min(result.beta.mean() for result in greedy))
        peak = max(float((found.peak_load / result.peak_load).max()) for result in greedy)
        show(f"search, {processes} processes, 25 nodes: beta", ratio, "x greedy", at_most=0.5)
        show("  peak load, worst instance", peak, "x greedy", at_most=1)
        show("  time", 1000 * timing.cpu / repetitions, "ms", at_most=50)
    timing, found = measure("min_nodes", repetitions, algorithm="search", processes=400)
    _, greedy = measure("min_nodes", repetitions, algorithm="hdldf", processes=400)
    extra = float((found.min_nodes - greedy.min_nodes).max())
    show("min_nodes, search, 400 processes: most nodes over hdldf", extra, "nodes", at_most=0)
    show("  time", 1000 * timing.cpu / repetitions, "ms")


def place_files(processes, nodes):
    draw = random.Random(1).uniform
    rows = (f"p{p},{draw(0.5, 9):.6f},{draw(0.02, 0.5):.6f}\n" for p in range(processes))
    (FOLDER / "p.csv").write_text("name,primary_load,backup_load\n" + "".join(rows))
    (FOLDER / "n.csv").write_text(
        "name,tau\n" + "".join(f"n{j},{draw(0.5, 1.5):.6f}\n" for j in range(nodes))
    )
    for options in [[], ["--json"], ["--min-nodes", "--set", "capacity=1000"]]:
        timing = ballast("place", "p.csv", "n.csv", *options)
        show(
            f"{' '.join(['place', *options[:1]])}, {processes:,} processes, {nodes:,} nodes",
            timing.cpu,
            "s",
            at_most=10,
        )
        show("  peak memory", timing.peak_mib, "MiB", at_most=1024)


def failover():
    for nodes, processes, repetitions in [(25, 400, 30), (1000, 10_000, 1)]:
        timing, _ = measure("failover", repetitions, nodes=nodes, processes=processes)
        show(
            f"failover, simulated, {processes:,} processes, {nodes:,} nodes",
            timing.cpu / repetitions,
            "s a run",
        )
    for nodes in [2, 8]:
        _, live = measure("failover", 2, ranks=nodes, backend="live", nodes=nodes, processes=5 * nodes)
        error = 100 * float(live.load_error.max())
        show(f"failover, live, {nodes} ranks: worst error of a node's load", error, "%", at_most=10)
        show("  failover time", 1000 * float(live.failover_time.mean()), "ms")


def main():
    against_baseline("placement", 400, 25, 4000, 5)
    against_baseline("min_nodes", 400, 25, 500, 5)
    against_baseline("placement", 50, 4, 60_000, 3)
    against_baseline("placement", 50, 25, 30_000, 3)
    against_baseline("min_nodes", 50, 4, 10_000, 3)
    against_baseline("placement", 5000, 300, 80, 3)
    against_baseline("min_nodes", 5000, 300, 4, 3)
    against_baseline("placement", 100_000, 25, 12, 3)
    against_baseline("placement", 100_000, 1000, 3, 3)
    a_million_processes()
    search_quality()
    place_files(400, 25)
    place_files(1_000_000, 10_000)
    failover()


if __name__ == "__main__":
    main()
