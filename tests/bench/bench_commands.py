"""The commands around a sweep, on small input and on a million points."""

from timing import FOLDER, ROOT, ballast, run, show

SMALL = (
    'study = "placement"\nrepetitions = 20\n[sweep]\nprocesses = [70, 170]\nalgorithm = ["hdalf", "hdldf"]'
)
WIDE = (
    'study = "placement"\n[parameters]\nnodes = 3\n[sweep]\nprocesses = {{ from = 1, to = 10 }}\n'
    "speed_spread = {{ from = 0, to = 0.9, count = {} }}"
)


def commands():
    return {
        "check": ["check", "bench.toml"],
        "run, nothing missing": ["run", "bench.toml", "-o", "bench.h5"],
        "status": ["status", "bench.h5"],
        "summary": ["summary", "bench.h5", "--csv"],
        "merge": ["merge", "bench.h5", "-o", "merged.h5"],
        "submit --dry-run": ["submit", "bench.toml", "--dry-run"],
    }


def main():
    show("run, 80 runs", min(run(SMALL).wall for _ in range(5)) * 1000, "ms", at_most=50)
    inputs = ROOT / "experiments" / "inputs"
    small = commands() | {
        "list": ["list", "balancing"],
        "replay": ["replay", "bench.h5", "--at", "processes=70", "algorithm=hdalf"],
        "inspect": ["inspect", inputs / "synthetic.swf"],
        "schedule": ["schedule", inputs / "sql-join.json"],
        "place": ["place", inputs / "processes.csv", inputs / "nodes.csv"],
    }
    for name, arguments in small.items():
        show(name, min(ballast(*arguments).wall for _ in range(5)) * 1000, "ms", at_most=50)
    for count in (10_000, 100_000):
        (FOLDER / "merged.h5").unlink()
        timings = {"run": run(WIDE.format(count))} | {
            name: ballast(*words) for name, words in commands().items()
        }
        for name, timing in timings.items():
            show(f"{10 * count:,} points: {name} ({timing.peak_mib:.0f} MiB)", timing.wall, "s")


if __name__ == "__main__":
    main()
