"""Figures of single runs' values: how a metric is distributed, and the arrays that runs store."""

import numpy as np
from matplotlib.figure import Figure

from ballast.axes import Quantity
from ballast.moments import Moments
from ballast.report import canvas
from ballast.report.canvas import Plot, finite
from ballast.report.means import MOST_ROWS, row_panels
from ballast.report.palette import BLACK
from ballast.report.sweep import Point, Sweep
from ballast.result import Floats

MOST_RUNS = 10_000
MOST_SERIES_VALUES = 1_000_000


def _runs(sweep: Sweep, name: str, at: Point, most: int = MOST_RUNS) -> Floats:
    return np.asarray(finite(sweep.result.read(name, (*sweep.index(at), slice(most)))))


def distribution(sweep: Sweep, metric: str) -> list[Plot]:
    """A box for each hue, or a histogram if there is none."""
    samples = [(label, look, _runs(sweep, metric, at)) for at, label, look in sweep.levels(MOST_ROWS)]
    samples = [(label, look, values[~np.isnan(values)]) for label, look, values in samples]
    samples = sorted((sample for sample in samples if len(sample[2])), key=lambda s: np.median(s[2]))
    if not any(len(values) >= 3 and np.ptp(values) > 0 for _, _, values in samples):
        return []
    label = sweep.result.metrics[metric].label

    def histogram() -> Figure:
        figure, (panel,) = canvas.panels(1)
        _, look, values = samples[0]
        whole = (values == values.round()).all() and np.ptp(values) < 60
        bins = list(np.arange(values.min() - 0.5, values.max() + 1)) if whole else 3 + int(len(values) ** 0.4)
        panel.hist(values, bins=bins, color=look.color, edgecolor="white")
        canvas.choose_scale(panel, "x", values, ratio=np.inf)
        canvas.whole_ticks(panel, "y")
        canvas.label_axes(figure, [panel], label, "runs")
        return figure

    def boxes() -> Figure:
        figure, (panel,) = row_panels([name for name, _, _ in samples])
        for row, (_, look, values) in enumerate(samples):
            low, lower, median, upper, high = np.percentile(values, [0, 25, 50, 75, 100])
            panel.hlines(row, low, high, color=look.color, linewidth=0.8)
            panel.fill_between(
                [lower, upper], row - 0.3, row + 0.3, color=look.color, alpha=0.35, linewidth=0
            )
            panel.vlines(median, row - 0.3, row + 0.3, color=BLACK, linewidth=1.2, zorder=3)
            if len(values) <= 100:
                heights = row + np.linspace(-0.2, 0.2, len(values))
                panel.plot(values, heights, ".", color=look.color, markersize=3)
        canvas.choose_scale(panel, "x", np.concatenate([values for _, _, values in samples]))
        canvas.label_axes(figure, [panel], label, "")
        return figure

    caption = f"How {metric} varies from run to run"
    caption += ": the range, the middle half and the median." if sweep.hue else "."
    if sweep.result.repetitions > MOST_RUNS:
        caption += f" The first {MOST_RUNS:,} repetitions."
    return [
        Plot(f"{metric}-distribution", caption + sweep.held(sweep.hue), boxes if sweep.hue else histogram)
    ]


def series_plot(sweep: Sweep, name: str, against: str | None = None) -> list[Plot]:
    """A stored array's mean over the repetitions, along its index or another series."""
    result = sweep.result
    levels = sweep.levels(6)
    most = max(1, MOST_SERIES_VALUES // _runs(sweep, name, {}, 1).size)
    curves = [Moments.of(_runs(sweep, name, at, most).T) for at, _, _ in levels]
    if not any(curve.count.any() for curve in curves):
        return []
    length = max(int(np.flatnonzero(curve.count).max(initial=0)) + 1 for curve in curves)
    across = result.stored_series[against] if against else Quantity(result.series_index(name))
    xs = [
        Moments.of(_runs(sweep, against, at, most).T).mean[:length] if against else np.arange(length)
        for at, _, _ in levels
    ]

    def draw() -> Figure:
        figure, (panel,) = canvas.panels(1)
        for (_, _, look), x, curve in zip(levels, xs, curves, strict=True):
            mean, half = curve.mean[:length], curve.half_width()[:length]
            panel.plot(x, mean, **look.line, markevery=1 + length // 17)
            panel.fill_between(x, mean - half, mean + half, color=look.color, alpha=0.16, linewidth=0)
        canvas.choose_scale(panel, "y", [curve.mean for curve in curves], ratio=200)
        if not against:
            canvas.whole_ticks(panel, "x")
        canvas.label_axes(figure, [panel], across.label, result.stored_series[name].label)
        if sweep.hue:
            canvas.add_legend(figure, [(label, look) for _, label, look in levels], sweep.hue.name)
        return figure

    caption = f"{result.stored_series[name].help or name}: means over up to {min(most, result.repetitions):,}"
    caption += f" runs, with 95% confidence intervals.{sweep.held(sweep.hue)}"
    if sweep.hue and len(levels) < len(sweep.hue):
        caption += f" Shows {len(levels)} of the {len(sweep.hue):,} values of {sweep.hue.name}."
    return [Plot(name, caption, draw)]
