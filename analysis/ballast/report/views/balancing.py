"""Views of the balancing study."""

import shlex
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colors, ticker
from matplotlib.figure import Figure

from ballast.axes import value_text
from ballast.report import canvas
from ballast.report.canvas import Plot
from ballast.report.samples import series_plot
from ballast.report.sweep import Replayed, Sweep
from ballast.report.text import shortened
from ballast.report.views.scatter import Measured, live_against_simulated, trade_off
from ballast.result import Floats

MOST_CELLS = 128  # on a side of the migration matrix


def main_metrics(sweep: Sweep) -> list[str]:
    arrivals = sweep.setting("workload") in ("poisson", "trace")
    times = ["mean_response", "p99_response"] if arrivals else ["makespan", "mean_response"]
    if arrivals and sweep.result.axis_of("workload"):
        times.append("makespan")
    return [
        *times,
        "control_messages",
        "migrations",
        "busiest_node_message_share",
        "load_variance",
        "tasks_lost",
    ]


def plots(sweep: Sweep) -> list[Plot]:
    metric = main_metrics(sweep)[0]
    found = trade_off(
        sweep,
        "response-against-messages",
        "What each balancer pays in control messages and migrations, and what it gets",
        _messages_per_task(sweep),
        Measured.of(sweep, metric),
    )
    found += live_against_simulated(sweep, metric)
    if "sample_max_load" in sweep.result.stored_series:
        found += series_plot(sweep, "sample_mean_load", "sample_time")
        found += series_plot(sweep, "sample_max_load", "sample_time")
    if "node_busy" in sweep.result.stored_series:
        found += series_plot(sweep, "node_busy") + series_plot(sweep, "node_messages")
    return found + _replayed_plots(sweep, sweep.replays(metric, 3))


def _messages_per_task(sweep: Sweep) -> Measured:
    """A ratio of means, which has no interval of its own."""
    messages = sweep.moments["control_messages"].mean + sweep.moments["migrations"].mean
    per_task = messages / np.maximum(sweep.moments["tasks_submitted"].mean, 1)
    return Measured("messages and migrations per task", per_task, np.zeros_like(per_task))


def _replayed_plots(sweep: Sweep, runs: Sequence[Replayed]) -> list[Plot]:
    found = []
    if sampled := [run for run in runs if len(run.run.tables["load"])]:
        at = [
            f"{k}={value_text(v)}" for axis in sweep.axes for k, v in axis.at(sampled[0].point[axis]).items()
        ]
        command = ["ballast", "replay", sweep.result.path.name, *(["--at", *at] if at else [])]
        caption = "The queue of each node (the first 256 at most) over time. In grey, the run is"
        caption += f" over or the node is down.{sweep.replay_caption(sampled)}"
        caption += f" For a trace to open in Perfetto: {shlex.join(command)} --perfetto trace.json"
        found.append(Plot("load-over-time", caption, lambda: _load_over_time(sampled)))
    if moving := [run for run in runs if len(run.run.tables["migrations"])]:
        caption = (
            f"Tasks moved from each node to each other; past {MOST_CELLS} nodes, neighbours are added up."
        )
        found.append(
            Plot("migrations-matrix", caption + sweep.replay_caption(moving), lambda: _matrix(moving))
        )
    return found


def _count_scale(highest: float) -> colors.Normalize:
    """One scale for all panels, on which a few large counts do not wash out the rest."""
    return colors.SymLogNorm(1, 0.3, vmin=0, vmax=highest) if highest > 20 else colors.Normalize(0, highest)


def _add_colour_bar(figure: Figure, label: str, highest: float) -> None:
    steps = [step * 10**power for power in range(12) for step in ((1, 3) if highest < 2000 else (1,))]
    ticks = (
        [0, *(step for step in steps if step <= highest)]
        if highest > 20
        else ticker.MaxNLocator(6, integer=True)
    )
    image = figure.axes[0].images[0]
    bar = figure.colorbar(
        image, ax=figure.axes, label=label, aspect=28, ticks=ticks, format=canvas.tick_format(highest)
    )
    bar.minorticks_off()


def _load_over_time(runs: Sequence[Replayed]) -> Figure:
    grids = [run.run.tables["load"].pivot_table("load", "node", "time") for run in runs]
    highest = max(1.0, *(float(grid.max().max()) for grid in grids))
    norm = _count_scale(highest)
    figure, panels = canvas.panels(
        len(runs), 1, (6.2, 1.8 if len(runs) > 1 else 2.8), margin=1.2, sharex=True
    )
    for panel, run, grid in zip(panels, runs, grids, strict=True):
        nodes, times = int(grid.index.max()) + 1, grid.columns.to_numpy(dtype=float)
        step = (times[-1] - times[0]) / (len(times) - 1) if len(times) > 1 else times[0] or 1
        extent = (times[0], times[-1] + step, nodes - 0.5, -0.5)
        loads = grid.reindex(range(nodes)).to_numpy(dtype=float)
        panel.imshow(loads, "magma_r", norm, aspect="auto", extent=extent, interpolation="nearest")
        panel.set(title=shortened(run.label, 60), facecolor="#dddddd")
        panel.grid(False)
        canvas.whole_ticks(panel, "y")
    panels[0].set_xlim(0, max(panel.images[0].get_extent()[1] for panel in panels))
    canvas.label_axes(figure, panels, "time (s)", "node")
    _add_colour_bar(figure, "tasks queued or running", highest)
    return figure


def _binned(migrations: pd.DataFrame, nodes: int) -> Floats:
    bins = min(nodes, MOST_CELLS)
    ends, span = (migrations["from"], migrations["to"]), [(0, nodes)] * 2
    return np.asarray(np.histogram2d(*ends, bins=bins, range=span, weights=migrations["tasks"])[0])


def _matrix(runs: Sequence[Replayed]) -> Figure:
    tables = [run.run.tables["migrations"] for run in runs]
    sizes = [
        max(len(run.run.tables["nodes"]), int(table[["from", "to"]].max().max()) + 1)
        for run, table in zip(runs, tables, strict=True)
    ]
    grids = list(map(_binned, tables, sizes))
    highest = max(2.0, *(float(grid.max()) for grid in grids))
    norm = _count_scale(highest)
    figure, panels = canvas.panels(len(runs), 3, (3.2, 3.1 if len(runs) == 1 else 2.5), margin=1.2)
    for panel, run, grid, nodes in zip(panels, runs, grids, sizes, strict=True):
        extent = (-0.5, nodes - 0.5, nodes - 0.5, -0.5)
        moved = np.where(grid > 0, grid, np.nan)
        panel.imshow(moved, "YlGnBu", norm, aspect="auto", extent=extent, interpolation="nearest")
        panel.set_title(shortened(run.label, 28))
        panel.grid(False)
        canvas.whole_ticks(panel, "x")
        canvas.whole_ticks(panel, "y")
    canvas.label_axes(figure, panels, "to node", "from node")
    _add_colour_bar(figure, "tasks moved", highest)
    return figure
