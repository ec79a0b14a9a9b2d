"""The pool and the store: scaling, rate beside mpi4py, memory, and the cost of a hand-out."""

import re
import sys

from timing import BUILD, FOLDER, ROOT, ballast, run, show, timed

SWEEP = """
study = "placement"
repetitions = 100000
[sweep]
processes = [130, 270, 390]
algorithm = ["hdalf", "hdldf"]
"""
CHEAPEST = 'study = "placement"\nrepetitions = {}\n[parameters]\nnodes = 2\nprocesses = 1\n'


def mpi4py_rate():
    script = ROOT / "tests" / "bench" / "baselines" / "mpi4py_pool.py"
    cases = [f"1000000:{chunk}" for chunk in (1000, 10_000, 100_000)]
    output = timed(
        "mpirun", "-n", 2, "--oversubscribe", "--bind-to", "none", sys.executable, script, *cases
    ).output
    return max(map(float, re.findall(r"median=(\d+)", output)))


def main():
    one, two = (min(run(SWEEP, ranks).wall for _ in range(2)) for ranks in (1, 2))
    show("placement sweep, two ranks over one, whole command", one / two, "times", at_least=1.85)

    peer = mpi4py_rate()
    runs = 100_000_000
    huge = run(CHEAPEST.format(runs), 2)
    show("mpi4py, empty tasks, nothing stored", peer / 1e6, "M/s")
    show("100 million cheapest runs on two ranks, stored", runs / huge.wall / 1e6, "M/s")
    show("  over mpi4py", runs / huge.wall / peer, "times", at_least=2)
    show("  memory of the largest rank", huge.peak_mib, "MiB", at_most=256)
    show("  summary", ballast("summary", "bench.h5").wall, "s")
    show("  status", ballast("status", "bench.h5").wall, "s")
    (FOLDER / "bench.h5").unlink()

    output = timed("mpirun", "-n", 2, "--oversubscribe", BUILD / "dispatch_cost", "dispatch.h5").output
    seconds = float(output)
    show("one hand-out with its report and write, rank 0's CPU", seconds * 1e6, "us")
    show("  ranks fed at one 2 s range each, at half load (estimate)", 1 / seconds, "ranks", at_least=10_000)


if __name__ == "__main__":
    main()
