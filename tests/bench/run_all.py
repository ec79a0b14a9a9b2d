"""Runs every benchmark, or those named: run_all.py [pool placement ...]. Use an idle machine."""

import importlib
import sys
from pathlib import Path


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    names = sys.argv[1:] or known
    if not set(names) <= set(known):
        sys.exit(f"the benchmarks are: {' '.join(known)}")
    del sys.argv[1:]
    for name in names:
        print(f"\n== {name}", flush=True)
        importlib.import_module(f"bench_{name}").main()


if __name__ == "__main__":
    main()
