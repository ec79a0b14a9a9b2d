"""A metric's means over a sweep: lines along a numeric axis, or else dots, in panels for further axes."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ballast.axes import Axis
from ballast.report import canvas
from ballast.report.canvas import Plot, finite
from ballast.report.palette import Look
from ballast.report.sweep import Point, Sweep, spread
from ballast.report.text import listed, sentence, shortened
from ballast.result import Floats

MOST_PANELS = 16
MOST_LINES = 20
MOST_ROWS = 40


@dataclass(frozen=True)
class Facets:
    axes: list[Axis]
    points: list[Point]
    columns: int

    @classmethod
    def over(cls, candidates: list[Axis]) -> "Facets":
        """Panels for the first axis, and for one more if there is room. The others stay at the focus."""
        axes = candidates[:1]
        axes += [axis for axis in candidates[1:] if len(axis) * len(axes[0]) <= MOST_PANELS][:1]
        axes.sort(key=lambda axis: (len(axis) <= 4, len(axis)))
        positions = itertools.product(*(spread(len(axis), MOST_PANELS) for axis in axes))
        points = [dict(zip(axes, chosen, strict=True)) for chosen in positions]
        wrapped = 2 if len(points) == 4 else 3 if len(points) <= 9 else 4
        return cls(axes, points, len(axes[-1]) if len(axes) == 2 and len(axes[-1]) <= 4 else wrapped)

    def entitle(self, panels: list[Axes]) -> None:
        for panel, point in zip(panels, self.points, strict=True):
            lines = [line for axis, i in point.items() for line in _title(axis, i)]
            panel.set_title("\n".join(shortened(line, 36) for line in lines))


def _title(axis: Axis, position: int) -> list[str]:
    return [f"{p.name} = {p.short_texts()[position]}" for p in axis.parameters[:3]]


class MeansPlot:
    def __init__(self, sweep: Sweep, metric: str) -> None:
        self.sweep = sweep
        self.about = sweep.result.metrics[metric]
        self.mean = finite(sweep.moments[metric].mean)
        self.half_width = finite(sweep.moments[metric].half_width())
        x, hue = sweep.x, sweep.hue
        # Many lines make a tangle, so with few values along them each value gets a panel of dots.
        crowded = hue is not None and x is not None and not hue.is_numeric and len(hue) > 8 and len(x) <= 6
        self.x = None if crowded else x
        self.levels = sweep.levels(
            MOST_ROWS if self.x is None else 8 if hue and hue.is_numeric else MOST_LINES
        )
        self.facets = Facets.over([axis for axis in sweep.axes if axis not in (self.x, hue)])

    def plot(self) -> Plot:
        sweep = self.sweep
        caption = f"{sentence(self.about.help or self.about.label)} {self._interval_caption()}"
        caption += sweep.held(self.x, sweep.hue, *self.facets.axes)
        for axis in filter(None, (self.x, sweep.hue)):
            if tied := [parameter.name for parameter in axis.parameters[1:]]:
                caption += f" Each value of {axis.name} has its own {listed(tied)}."
        shown = {axis: len({point[axis] for point in self.facets.points}) for axis in self.facets.axes}
        for axis, count in (shown | ({sweep.hue: len(self.levels)} if sweep.hue else {})).items():
            if count < len(axis):
                caption += f" Shows {count} of the {len(axis):,} values of {axis.name}."
        return Plot(self.about.name, caption, self.lines if self.x else self.dots)

    def _interval_caption(self) -> str:
        counts = self.sweep.moments[self.about.name].count
        low, high = counts[counts > 0].min(), counts.max()
        if high == 1:
            return "One run at each point, so there are no intervals."
        runs = f"{high:,}" if low == high else f"{low:,} to {high:,}"
        return f"Means of {runs} runs; {'bands' if self.x else 'bars'} are 95% confidence intervals."

    def _values(self, values: Floats) -> Floats:
        """Over panels, levels and x."""
        return np.array(
            [
                [self.sweep.along(values, self.x, facet | level) for level, _, _ in self.levels]
                for facet in self.facets.points
            ]
        )

    def lines(self) -> Figure:
        assert self.x is not None
        order = np.argsort(self.x.values)
        x = np.array(self.x.values, dtype=float)[order]
        means, half_widths = self._values(self.mean)[..., order], self._values(self.half_width)[..., order]
        shared = _comparable(means)
        figure, panels = canvas.panels(len(means), self.facets.columns, sharey=shared)
        for panel, mean, half_width in zip(panels, means, half_widths, strict=True):
            for (_, _, look), line, half in zip(self.levels, mean, half_width, strict=True):
                panel.plot(x, line, **look.line, markevery=_marked(line))
                panel.fill_between(x, line - half, line + half, color=look.color, alpha=0.16, linewidth=0)
            scale_along(panel, x, lone=len(panels) == 1)
        for panel, mean in zip(panels, means, strict=True):
            _scale_values(panel, "y", means if shared else mean)
        self.facets.entitle(panels)
        canvas.label_axes(figure, panels, self.x.parameters[0].label, self.about.label)
        if hue := self.sweep.hue:
            title = shortened(hue.parameters[0].label)
            canvas.add_legend(figure, [(label, look) for _, label, look in self.levels], title)
        return figure

    def dots(self) -> Figure:
        means, half_widths = self._values(self.mean)[..., 0], self._values(self.half_width)[..., 0]
        order = np.argsort(means.argsort(axis=1).argsort(axis=1).sum(axis=0), kind="stable")
        levels = [self.levels[i] for i in order]
        shared = _comparable(means)
        figure, panels = row_panels(
            [label for _, label, _ in levels], len(means), self.facets.columns, shared
        )
        for panel, mean, half_width in zip(panels, means[:, order], half_widths[:, order], strict=True):
            _draw_dots(panel, mean, half_width, [look for _, _, look in levels])
        for panel, mean in zip(panels, means, strict=True):
            _scale_values(panel, "x", means if shared else mean)
        self.facets.entitle(panels)
        canvas.label_axes(figure, panels, self.about.label, "")
        return figure


def row_panels(
    labels: list[str], count: int = 1, columns: int = 1, shared: bool = False
) -> tuple[Figure, list[Axes]]:
    """Panels with a named row for each label, from the top."""
    size = (3.6, 0.95 + (0.17 if len(labels) > 8 else 0.28) * len(labels))
    figure, panels = canvas.panels(
        count, columns, size, canvas.label_inches(labels), sharex=shared, sharey=True
    )
    canvas.name_rows(panels[0], labels)
    panels[0].set_ylim(len(labels) - 0.4, -0.6)
    for panel in panels:
        panel.tick_params(axis="y", length=0)
    return figure, panels


def _draw_dots(panel: Axes, means: Floats, half_widths: Floats, looks: list[Look]) -> None:
    half = np.nan_to_num(half_widths)
    for row, (mean, look) in enumerate(zip(means, looks, strict=True)):
        if np.isnan(mean):
            continue
        panel.hlines(row, mean - half[row], mean + half[row], color=look.color)
        panel.plot([mean], [row], **look.point, markersize=5.5)


def _comparable(means: Floats) -> bool:
    """Whether panels can share a scale, linear or logarithmic, without flattening some."""
    tops = np.nan_to_num(np.abs(means)).reshape(len(means), -1).max(axis=1)
    return bool(
        tops.max() / (20 if np.nanmin(means, initial=1) > 0 else 5) <= tops[tops > 0].min(initial=math.inf)
    )


def _marked(line: Floats) -> list[int]:
    """A dozen markers, and any point that has no neighbour to be joined to."""
    known = np.pad(~np.isnan(line), 1)
    alone = np.flatnonzero(known[1:-1] & ~known[:-2] & ~known[2:])
    return sorted({*range(0, len(line), 1 + len(line) // 16), *map(int, alone)})


def scale_along(panel: Axes, x: Floats, lone: bool) -> None:
    steps = np.diff(x)
    geometric = len(x) > 2 and x[0] >= 0 and steps[-1] > 3.5 * steps[0] and steps[-1] > x[-1] / len(x) / 2
    canvas.choose_scale(panel, "x", x, 7 if geometric else math.inf)
    even = geometric or steps.min() > steps.max() / 2.1
    if len(x) <= (8 if lone else 5) and even:
        panel.xaxis.set_major_locator(ticker.FixedLocator(list(x)))
    elif panel.get_xscale() == "linear" and (x == x.round()).all():
        canvas.whole_ticks(panel, "x")
    panel.update_datalim([(x[0], 1), (x[-1], 1)], updatey=False)


def _scale_values(panel: Axes, direction: canvas.Direction, means: Floats) -> None:
    canvas.choose_scale(panel, direction, means, 8 if direction == "x" else 25)
    scale, (low, high) = (
        (panel.get_xscale(), panel.get_xlim()) if direction == "x" else (panel.get_yscale(), panel.get_ylim())
    )
    # An interval that reaches below 0 says nothing there, and would stretch a logarithmic scale without end.
    if scale == "log":
        low, high = max(low, np.nanmin(means) / 1.6), min(high, np.nanmax(means) * 3)
    elif scale == "linear" and not (means < 0).any():
        low = max(low, -0.04 * high)
    panel.set(**{f"{direction}lim": (low, high)})
