"""Views of the workflow study."""

import heapq
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ballast.report import canvas
from ballast.report.canvas import Plot
from ballast.report.palette import RED, SKY
from ballast.report.sweep import Replayed, Sweep
from ballast.report.text import shortened
from ballast.report.views.scatter import Measured, trade_off
from ballast.result import Floats

WAITING = "#cfcfcf"
MOST_BARS = 20_000


def plots(sweep: Sweep) -> list[Plot]:
    time, cost = Measured.of(sweep, "makespan"), Measured.of(sweep, "cost")
    limits = next((axis for axis in sweep.axes if axis.sweeps("deadline", "budget")), None)
    found = trade_off(sweep, "pareto-front", "Cost against time", time, cost, limits)
    if runs := sweep.replays("utility", 3):
        caption = "When and where each task runs. A site runs any number at once, so it has several lanes."
        if any(len(run.run.tables["tasks"]) > MOST_BARS for run in runs):
            caption += f" Shows the critical path and the longest other tasks, {MOST_BARS:,} in all."
        found.append(Plot("gantt", caption + sweep.replay_caption(runs), lambda: _gantt(runs)))
    return found


def lanes_of(starts: Floats, ends: Floats) -> Floats:
    """A lane for each interval, such that those in one lane do not overlap."""
    lanes = np.zeros(len(starts))
    busy: list[tuple[float, float]] = []
    for i in np.argsort(starts, kind="stable"):
        lanes[i] = heapq.heappop(busy)[1] if busy and busy[0][0] <= starts[i] else len(busy)
        heapq.heappush(busy, (ends[i], lanes[i]))
    return lanes


def _add_bars(panel: Axes, left: Floats, right: Floats, top: Floats, height: Floats, colour: str) -> None:
    corners = np.array([(left, top), (right, top), (right, top + height), (left, top + height)])
    bars = PolyCollection(list(corners.transpose(2, 0, 1)), facecolors=colour, rasterized=len(left) > 2000)
    # An outline parts a few large bars, and keeps many small ones from vanishing.
    bars.set(edgecolor="white" if height.min(initial=1) > 0.1 else colour, linewidth=0.4)
    panel.add_collection(bars)


def _draw_schedule(panel: Axes, tasks: pd.DataFrame, span: float) -> None:
    tasks = (
        tasks.assign(length=tasks["end"] - tasks["start"]).sort_values(["critical", "length"]).tail(MOST_BARS)
    )
    start, begin, end = (tasks[column].to_numpy(dtype=float) for column in ("start", "run_start", "end"))
    rows, sites = pd.factorize(tasks["site"], sort=True)
    top, height = np.zeros(len(tasks)), np.zeros(len(tasks))
    for row in range(len(sites)):
        here = rows == row
        lanes = lanes_of(start[here], end[here])
        height[here] = 0.84 / (lanes.max() + 1)
        top[here] = row - 0.42 + lanes * height[here]
    critical = tasks["critical"].to_numpy(dtype=bool)
    _add_bars(panel, start, begin, top, height, WAITING)
    for chosen, colour in ((~critical, SKY), (critical, RED)):
        _add_bars(panel, begin[chosen], end[chosen], top[chosen], height[chosen], colour)
    for i, name in enumerate(tasks["task"]):
        if height[i] / len(sites) > 0.085 and (end[i] - begin[i]) / span > 0.011 * len(name) + 0.004:
            centre = (begin[i] + end[i]) / 2, top[i] + height[i] / 2
            panel.text(*centre, shortened(name, 90), ha="center", va="center", size=6.5)
    named = range(0, len(sites), 1 + len(sites) // 11)
    canvas.name_rows(panel, [shortened(sites[row], 20) for row in named], named)
    panel.set(xlim=(0, span * 1.01), ylim=(len(sites) - 0.5, -0.5))
    panel.grid(False, axis="y")


def _gantt(runs: Sequence[Replayed]) -> Figure:
    tables = [run.run.tables["tasks"] for run in runs]
    span = max(table["end"].max() for table in tables) or 1
    figure, panels = canvas.panels(len(runs), 1, (6.2, 2.1 if len(runs) > 1 else 3), sharex=True)
    for panel, run, tasks in zip(panels, runs, tables, strict=True):
        _draw_schedule(panel, tasks, span)
        panel.set_title(shortened(run.label, 60))
    canvas.label_axes(figure, panels, "time (s)", "site")
    kinds = {"waits for data": WAITING, "runs": SKY, "critical path": RED}
    canvas.add_legend(figure, [(name, Patch(color=colour)) for name, colour in kinds.items()])
    return figure
