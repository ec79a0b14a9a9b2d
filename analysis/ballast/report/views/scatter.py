"""Two measurements against each other: a trade-off with its Pareto front, or live against simulated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from ballast.axes import Axis
from ballast.report import canvas
from ballast.report.canvas import Plot, finite
from ballast.report.palette import GREY, Look
from ballast.report.sweep import Sweep
from ballast.result import Floats


@dataclass(frozen=True)
class Measured:
    """A value at each point of the sweep."""

    label: str
    mean: Floats
    half_width: Floats

    @classmethod
    def of(cls, sweep: Sweep, metric: str) -> "Measured":
        moments = sweep.moments[metric]
        return cls(sweep.result.metrics[metric].label, finite(moments.mean), finite(moments.half_width()))


def pareto_front(x: Floats, y: Floats) -> NDArray[np.intp]:
    """The points that no other beats in both, where lower is better, from left to right."""
    order = np.lexsort((y, x))
    order = order[~np.isnan(x[order] + y[order])]
    lowest_before = np.minimum.accumulate(np.concatenate([[np.inf], y[order]]))[:-1]
    return np.asarray(order[y[order] < lowest_before])


def _scatter(
    labels: tuple[str, str], groups: Sequence[tuple[str, Look, Floats]], guide: str, line: Floats
) -> Figure:
    """Each group's rows are x, y and their half-widths. `line` is drawn under them, and named `guide`."""
    figure, (panel,) = canvas.panels(1, size=(3.9, 3.3))
    for _, look, values in groups:
        x, y, x_half, y_half = values[:, ~np.isnan(values[:2]).any(axis=0)]
        across, up = np.nan_to_num(x_half), np.nan_to_num(y_half)
        panel.hlines(y, x - across, x + across, color=look.color, linewidth=0.8, alpha=0.6)
        panel.vlines(x, y - up, y + up, color=look.color, linewidth=0.8, alpha=0.6)
        panel.plot(x, y, **look.point, markersize=6)
    panel.plot(*line, color=GREY, linewidth=1, linestyle="--", zorder=1)
    points = np.hstack([line, *(values[:2] for _, _, values in groups)])
    canvas.choose_scale(panel, "x", points[0], ratio=6)
    canvas.choose_scale(panel, "y", points[1], ratio=6)
    canvas.label_axes(figure, [panel], *labels)
    entries = [(name, Line2D([], [], **look.point, markersize=6)) for name, look, _ in groups if name]
    canvas.add_legend(figure, [*entries, (guide, Line2D([], [], color=GREY, linewidth=1, linestyle="--"))])
    return figure


def trade_off(
    sweep: Sweep, name: str, topic: str, x: Measured, y: Measured, over: Axis | None = None
) -> list[Plot]:
    """A point for each hue and each value of `over`; without either, for each value along the sweep."""
    over = (over if over is not sweep.hue else None) if sweep.hue else over or sweep.x
    arrays = (x.mean, y.mean, x.half_width, y.half_width)
    groups = [
        (label, look, np.array([sweep.along(values, over, at) for values in arrays]))
        for at, label, look in sweep.levels(24)
    ]
    points = np.hstack([values[:2] for _, _, values in groups])
    if np.count_nonzero(~np.isnan(points.sum(axis=0))) < 2:
        return []
    front = points[:, pareto_front(points[0], points[1])]
    # A staircase, since nothing is known of the places between two points.
    stairs = np.array(
        [
            np.repeat([*front[0], np.nanmax(points[0])], 2)[:-1],
            np.repeat([np.nanmax(points[1]), *front[1]], 2)[1:],
        ]
    )
    caption = f"{topic}. Points are means{f' at each {over.name}' if over else ''}, with 95% confidence"
    caption += f" intervals; no point beats one on the front in both.{sweep.held(sweep.hue, over)}"
    return [
        Plot(name, caption, lambda: _scatter((x.label, y.label), groups, "Pareto front of these", stairs))
    ]


def live_against_simulated(sweep: Sweep, metric: str) -> list[Plot]:
    backend = sweep.result.axis_of("backend")
    if backend is None or backend.name != "backend" or len(backend) != 2 or len(set(backend.values)) != 2:
        return []
    measured = Measured.of(sweep, metric)
    sides = [backend.values.index("simulated"), backend.values.index("live")]
    everywhere = {axis: slice(None) for axis in sweep.axes}
    levels = [({}, "", Look())] if sweep.hue is backend else sweep.levels(24)
    groups = []
    for at, label, look in levels:
        indices = [sweep.index({**everywhere, **at, backend: side}) for side in sides]
        arrays = [np.ravel(values[i]) for values in (measured.mean, measured.half_width) for i in indices]
        groups.append((label, look, np.array(arrays)))
    points = np.hstack([values[:2] for _, _, values in groups])
    points = points[:, (points > 0).all(axis=0)]
    if points.size == 0:
        return []
    diagonal = np.tile(np.geomspace(points.min(), points.max(), 20), (2, 1))
    labels = (f"simulated {measured.label}", f"live {measured.label}")
    caption = f"Live against simulated {metric}, at each point of the sweep, with 95% confidence intervals."
    caption += f" The median of live over simulated is {np.median(points[1] / points[0]):.3g}."
    return [Plot("live-against-simulated", caption, lambda: _scatter(labels, groups, "equal", diagonal))]
