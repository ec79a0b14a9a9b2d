"""A summarised result, and the part that each of its axes plays in the figures."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ballast.axes import ALGORITHM_PARAMETERS, Axis, Value
from ballast.errors import ReplayError
from ballast.replaying import Replay, replay
from ballast.report.palette import Look, Palette, ordered_looks
from ballast.report.text import listed
from ballast.result import Floats, Index, Result
from ballast.summary import point_moments

Point = dict[Axis, int]

# A replay is drawn node by node or task by task, so it is taken where there are no more than this.
_LEGIBLE = {"nodes": 64, "tasks": 200_000, "processes": 2000}


@dataclass(frozen=True)
class Options:
    metrics: Sequence[str] = ()
    at: Mapping[str, Value] = field(default_factory=dict)
    replay_seconds: float = 15


@dataclass(frozen=True)
class Replayed:
    label: str
    point: Point
    run: Replay


class Sweep:
    """`hue` tells lines apart, `x` runs along them, and `focus` is where any other axis is held."""

    def __init__(self, result: Result, palette: Palette, options: Options) -> None:
        self.result = result
        self.options = options
        self.notes: list[str] = []
        self.moments = point_moments(result)
        self.runs = self.moments["done"].count
        self.axes = [axis for axis in result.axes if len(axis) > 1]
        self.x, self.hue = self._roles()
        self._palette = palette
        self._chosen = result.positions({k: v for k, v in options.at.items() if result.axis_of(k)})
        self.focus = self._find_focus()

    def _roles(self) -> tuple[Axis | None, Axis | None]:
        x = max((axis for axis in self.axes if axis.is_numeric), key=len, default=None)

        def claim(axis: Axis) -> tuple[bool, ...]:
            return axis.sweeps(*ALGORITHM_PARAMETERS), not axis.is_numeric, not axis.sweeps("backend")

        return x, max((axis for axis in self.axes if axis is not x), key=claim, default=None)

    def _find_focus(self) -> Point:
        """The middle of each axis, or the nearest place to it that has data."""
        focus: Point = dict(self._chosen)
        for axis in self.result.axes:
            if axis not in focus:
                wanted = len(axis) // 2 if axis.is_numeric else 0
                if axis.name == "backend" and "simulated" in axis.values:
                    wanted = axis.values.index("simulated")
                runs = np.moveaxis(self.runs, self.result.axes.index(axis), 0)
                others = tuple(
                    focus.get(other, slice(None)) for other in self.result.axes if other is not axis
                )
                filled = np.flatnonzero(runs[:, *others].reshape(len(axis), -1).any(axis=1))
                focus[axis] = int(filled[np.abs(filled - wanted).argmin()]) if len(filled) else wanted
        return focus

    def index(self, at: Mapping[Axis, int | slice]) -> Index:
        return tuple(at.get(axis, self.focus[axis]) for axis in self.result.axes)

    def along(self, values: Floats, axis: Axis | None, at: Mapping[Axis, int] | None = None) -> Floats:
        """An array over the points, cut down to one axis; to one value if there is none."""
        free: dict[Axis, int | slice] = {axis: slice(None)} if axis else {}
        return np.array(values[self.index({**(at or {}), **free})], ndmin=1)

    def held(self, *free: Axis | None, at: Mapping[Axis, int] | None = None) -> str:
        """Where the other axes stand, as a sentence for a caption."""
        point = {**self.focus, **(at or {})}
        places = [axis.describe(point[axis]) for axis in self.axes if axis not in free]
        return f" At {listed(places)}." if places else ""

    def setting(self, name: str, at: Mapping[Axis, int] | None = None) -> Value | None:
        axis = self.result.axis_of(name)
        return axis.at({**self.focus, **(at or {})}[axis])[name] if axis else self.result.parameters.get(name)

    def varies(self, metric: str) -> bool:
        moments = self.moments[metric]
        means = moments.mean[moments.count > 0]
        return bool(len(means) and ((means != means[0]).any() or (moments.deviation > 0).any()))

    def levels(self, most: int) -> list[tuple[Point, str, Look]]:
        """Up to `most` values of `hue`, each with its label and look; one nameless level without a hue."""
        if self.hue is None:
            name = next(filter(None, map(self.setting, ALGORITHM_PARAMETERS)), "")
            return [({}, str(name), self._palette.looks([str(name)])[0] if name else Look())]
        positions = spread(len(self.hue), most)
        labels = [self.hue.labels[i] for i in positions]
        looks = ordered_looks(len(labels)) if self.hue.is_numeric else self._palette.looks(labels)
        return list(zip([{self.hue: i} for i in positions], labels, looks, strict=True))

    def replays(self, metric: str, most: int) -> list[Replayed]:
        """Repetition 0 of the hues, from the best to the worst by `metric`, for as long as time allows."""
        if self.options.replay_seconds == 0:
            return []
        deadline = time.monotonic() + self.options.replay_seconds
        base = self.focus | self._legible_point()
        order = np.argsort(self.along(self.moments[metric].mean, self.hue, base), kind="stable")
        order = order[self.along(self.runs.astype(float), self.hue, base)[order] > 0]
        found = []
        for position in order[spread(len(order), most)]:
            point = base | ({self.hue: int(position)} if self.hue else {})
            values = {name: value for axis, i in point.items() for name, value in axis.at(i).items()}
            try:
                if (left := deadline - time.monotonic()) <= 0:
                    raise ReplayError("--replay-time is used up")
                run = replay(self.result, values, simulated=True, timeout=left)
            except ReplayError as error:
                self.notes.append(f"Views of single runs are left out, as a replay was not possible: {error}")
                break
            found.append(Replayed(self._name_of(int(position)), point, run))
        return found

    def _name_of(self, position: int) -> str:
        if self.hue is None:
            return ""
        return (
            self.hue.labels[position]
            if self.hue.name in ALGORITHM_PARAMETERS
            else self.hue.describe(position)
        )

    def _legible_point(self) -> Point:
        point = {}
        for axis in self.axes:
            if axis.name in _LEGIBLE and axis.is_numeric and axis not in self._chosen:
                values = np.array(axis.values, dtype=float)
                excess = np.maximum(values - _LEGIBLE[axis.name], 0)
                if excess[self.focus[axis]] > 0:
                    point[axis] = int(np.lexsort((-values, excess))[0])
        return point

    def replay_caption(self, runs: Sequence[Replayed]) -> str:
        live = any(self.setting("backend", run.point) == "live" for run in runs)
        twin = " Live runs cannot be repeated, so this is the same instance in the simulator." if live else ""
        return f" Repetition 0, replayed.{self.held(self.hue, at=runs[0].point)}{twin}"


def spread(count: int, most: int) -> list[int]:
    """Up to `most` positions below `count`, evenly spaced and with both ends."""
    return [int(i) for i in np.linspace(0, count - 1, min(count, most)).round()]
