"""Empty-task dispatch throughput of mpi4py.futures (rank 0 dispatches, the rest work).

    mpirun -n RANKS --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo \
        python3 mpi4py_pool.py TASKS:CHUNKSIZE [TASKS:CHUNKSIZE ...]

Start-up is excluded. CPU time is rank 0's, all threads.
"""

import statistics
import sys
import time

from mpi4py import MPI
from mpi4py.futures import MPICommExecutor

REPEATS = 5


def empty(index):
    return index


def measure(pool, tasks, chunksize):
    wall, cpu = time.perf_counter(), time.process_time()
    total = sum(pool.map(empty, range(tasks), chunksize=chunksize))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    assert total == tasks * (tasks - 1) // 2
    return tasks / wall, 1e6 * cpu / tasks


def main():
    with MPICommExecutor(MPI.COMM_WORLD, root=0) as pool:
        if pool is None:
            return
        measure(pool, 200, 1)
        for case in sys.argv[1:]:
            tasks, chunksize = map(int, case.split(":"))
            rates, cpus = zip(*(measure(pool, tasks, chunksize) for _ in range(REPEATS)), strict=True)
            print(
                f"ranks={MPI.COMM_WORLD.size} tasks={tasks} chunk={chunksize} "
                f"tasks/s median={statistics.median(rates):.0f} "
                f"min={min(rates):.0f} max={max(rates):.0f} "
                f"root_cpu_us/task={statistics.median(cpus):.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
