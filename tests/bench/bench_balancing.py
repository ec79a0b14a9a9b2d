"""The simulator beside SimGrid and a bare loop, every balancer's cost, and live work stealing."""

import re

import xarray
from timing import BUILD, FOLDER, ballast, run, show, timed

# Charm++'s work-stealing seeds on two cores of this kind of machine. It is not run here.
CHARM_TASKS_PER_SECOND = 4.0e6
CHARM_HALF_EFFICIENCY_MICROSECONDS = 0.55

SUPERMARKET = {"mean_service": 1, "latency": 1e-4, "utilization": 0.9}
STEALING = {"backend": "live", "balancer": "work_stealing", "workload": "uts", "work": "compute"}


def measure(ranks=None, repetitions=1, sweep="", **parameters):
    lines = "\n".join(f"{name} = {value!r}" for name, value in parameters.items())
    text = f'study = "balancing"\nrepetitions = {repetitions}\n[parameters]\n{lines}\n[sweep]\n{sweep}\n'
    timing = run(text, ranks)
    return timing, xarray.load_dataset(FOLDER / "bench.h5")


def baseline_rate(program, *arguments):
    return float(re.search(r"tasks/s=(\d+)", timed(BUILD / program, *arguments).output)[1])


def two_choices_against_peers():
    simgrid = [
        "--cfg=network/model:Constant",
        "--cfg=network/latency-factor:1e-4",
        "--log=root.thres:critical",
    ]
    tasks = 4_000_000
    for nodes in (1_000, 10_000):
        rate = tasks / measure(nodes=nodes, tasks=tasks, **SUPERMARKET)[0].cpu
        show(f"simulated two_choices, {nodes:,} nodes", rate, "tasks/CPU-s")
        bare = baseline_rate("bare_two_choices", nodes, tasks, "fifo")
        show("  against the bare loop", rate / bare, "times")
        if (BUILD / "simgrid_two_choices").exists():
            peer = baseline_rate("simgrid_two_choices", nodes, tasks // 10, *simgrid)
            show("  against SimGrid", rate / peer, "times", at_least=10)
        else:
            print("  SimGrid is not installed, so it was not timed")


def a_million_nodes():
    for balancer in ("two_choices", "adaptive"):
        timing, _ = measure(balancer=balancer, nodes=1_000_000, tasks=2_000_000, **SUPERMARKET)
        show(f"{balancer}, a million nodes: memory", timing.peak_mib, "MiB", at_most=2048)
        show("  speed", 2_000_000 / timing.cpu, "tasks/CPU-s")


def every_balancer():
    """An event is a task, a migration or a message; its cost should not grow much with the nodes."""
    start_up, result = measure(tasks=1, nodes=1, sweep='balancer = "all"')
    # These send to every node for each task, or from every node to every node.
    fewer_tasks = {"contract": {100: 20_000, 10_000: 500}, "broadcast": {100: 10_000, 10_000: 1}}
    for balancer in map(str, result.balancer.values):
        for nodes in (100, 10_000):
            tasks = fewer_tasks.get(balancer, {}).get(nodes, 200_000)
            timing, counts = measure(balancer=balancer, nodes=nodes, tasks=tasks, **SUPERMARKET)
            events = tasks + counts.migrations.item() + counts.control_messages.item()
            name = f"{balancer}, {nodes:,} nodes, {events / tasks:,.1f} events a task"
            show(name, 1e9 * (timing.cpu - start_up.cpu) / events, "ns/event")


def live_work_stealing():
    _, empty = measure(2, 5, nodes=2, tree="binary", tree_levels=24, **STEALING)
    rate = (empty.tasks_completed / empty.makespan).median().item()
    show("live work_stealing, 2 ranks, empty tasks", rate, "tasks/s", at_least=2 * CHARM_TASKS_PER_SECOND)

    _, grains = measure(
        2, 3, "tree_work = [1e-7, 2.5e-7, 1e-6]", nodes=2, tree="binary", tree_levels=20, **STEALING
    )
    efficiency = (grains.tasks_completed * grains.tree_work / (2 * grains.makespan)).median("repetition")
    for grain, share in zip(1e6 * grains.tree_work.values, efficiency.values, strict=True):
        target = 0.5 if grain >= CHARM_HALF_EFFICIENCY_MICROSECONDS / 2.5 else None
        show(f"  efficiency at {grain:g} us a task", share, "", at_least=target)

    # One rank is timed alone: a second group of one beside it would share the caches.
    one, two = (
        measure(nodes, 5, 'tree = ["T1", "T3"]', nodes=nodes, **STEALING)[1].makespan.median("repetition")
        for nodes in (1, 2)
    )
    for tree in ("T1", "T3"):
        show(f"UTS {tree}, one rank", one.sel(tree=tree).item(), "s")
        show("  on two ranks", (one / two).sel(tree=tree).item(), "times", at_least=1.85)
    show("ballast calibrate -n 2", ballast("calibrate", "-n", 2).wall, "s")


def main():
    two_choices_against_peers()
    a_million_nodes()
    every_balancer()
    live_work_stealing()


if __name__ == "__main__":
    main()
