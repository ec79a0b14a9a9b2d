"""What every benchmark shares: running a program under a clock, and printing a figure by its target."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BALLAST_BUILD", ROOT / "build")).resolve()
SCRATCH = tempfile.TemporaryDirectory(prefix="ballast-bench-")
FOLDER = Path(SCRATCH.name)


@dataclass
class Timing:
    wall: float
    cpu: float
    peak_mib: float  # of the largest process
    output: str


def timed(*command):
    # A child's peak memory starts from its parent's, so the small GNU time stands between.
    peak = FOLDER / "peak"
    words = list(map(str, ["time", "--format=%M", f"--output={peak}", *command]))
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(words, cwd=FOLDER, stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            raise RuntimeError(f"{command} failed:\n{errors.read()}")
        return Timing(wall, usage.ru_utime + usage.ru_stime, int(peak.read_text()) / 1024, output.read())


def ballast(*arguments):
    return timed(BUILD / "ballast", *arguments)


def run(experiment, ranks=None):
    """Times `ballast run` on an experiment's text, from nothing. The result is FOLDER / "bench.h5"."""
    (FOLDER / "bench.toml").write_text(experiment)
    (FOLDER / "bench.h5").unlink(missing_ok=True)
    return ballast("run", "bench.toml", "-o", "bench.h5", *(["-n", ranks] if ranks else []))


def show(name, value, unit, at_least=None, at_most=None):
    verdict = ""
    if at_least is not None:
        verdict = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{name:<66} {value:>11.4g} {unit:<12} {verdict}".rstrip(), flush=True)
