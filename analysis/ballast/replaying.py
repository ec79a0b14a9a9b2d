"""The details of one run, which the `ballast` program computes again."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ballast.axes import Value, value_text
from ballast.errors import ReplayError
from ballast.result import Result


@dataclass(frozen=True)
class Replay:
    metrics: dict[str, float | None]
    tables: dict[str, pd.DataFrame]


def replay(
    result: Result,
    at: Mapping[str, Value] | None = None,
    repetition: int = 0,
    *,
    simulated: bool = False,
    perfetto: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
) -> Replay:
    """Runs one cell again with $BALLAST_EXECUTABLE, or else the `ballast` on PATH.

    With `simulated`, a live cell's instance runs in the simulator. `perfetto` names a trace to write.
    """
    point = {
        name: value for axis, i in result.positions(at or {}).items() for name, value in axis.at(i).items()
    }
    deadline = None if timeout is None else time.monotonic() + timeout
    options = ["--repetition", str(repetition), "--json"]
    if perfetto is not None:
        options.append(f"--perfetto={os.fspath(perfetto)}")
    with tempfile.TemporaryDirectory(prefix="ballast-") as folder:
        if simulated and (result.parameters | point).get("backend") == "live":
            cell = [_simulated_twin(result, point, repetition, Path(folder), deadline)]
        else:
            cell = [str(result.path.absolute()), *(f"--at={k}={value_text(v)}" for k, v in point.items())]
        printed = json.loads(_ballast(["replay", *cell, *options], deadline))
    return Replay(printed["metrics"], {name: pd.DataFrame(rows) for name, rows in printed["tables"].items()})


def _simulated_twin(
    result: Result, point: Mapping[str, Value], repetition: int, folder: Path, deadline: float | None
) -> str:
    """Makes a result of this one point, with the same seed and inputs and so the same instances."""
    for axis in result.axes:
        if len(axis) > 1 and axis.name not in point:
            raise ReplayError(f'{result.path}: name a value of "{axis.name}"')
    settings = {name: value for axis in result.axes for name, value in axis.at(0).items()}
    settings |= {**result.parameters, **point, "backend": "simulated"}
    lines = [f"{key} = {_toml(result.experiment[key])}" for key in ("study", "seed")]
    lines += [f"repetitions = {repetition + 1}", "[parameters]"]
    lines += [f"{name} = {_toml(value)}" for name, value in settings.items()]
    for written, source in result.experiment.get("inputs", {}).items():
        lines += [f"[inputs.{_toml(written)}]", *(f"{key} = {_toml(text)}" for key, text in source.items())]
    experiment, twin = folder / "twin.toml", str(folder / "twin.h5")
    experiment.write_text("\n".join(lines), encoding="utf-8")
    _ballast(["run", str(experiment), "-o", twin], deadline)
    return twin


def _toml(value: Value) -> str:
    return json.dumps(value, ensure_ascii=False)


def _ballast(arguments: Sequence[str], deadline: float | None) -> str:
    program = os.environ.get("BALLAST_EXECUTABLE", "ballast")
    try:
        child = subprocess.Popen(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        )
    except OSError as error:
        raise ReplayError(f"cannot start {program}: {error.strerror}; set BALLAST_EXECUTABLE") from None
    with child:
        try:
            output, errors = child.communicate(timeout=deadline and max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise ReplayError("the replay ran out of time") from None
        finally:
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)  # its own group, which includes a live run's launcher
    if child.returncode != 0:
        raise ReplayError(
            errors.decode(errors="replace").strip() or f"{program} ended with {child.returncode}"
        )
    return output.decode()
