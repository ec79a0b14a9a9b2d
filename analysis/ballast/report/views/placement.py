"""Views of the placement, min_nodes and failover studies."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ballast.report import canvas
from ballast.report.canvas import Plot
from ballast.report.palette import BLACK, ORANGE, RED, SKY
from ballast.report.sweep import Replayed, Sweep
from ballast.report.text import shortened
from ballast.report.views.scatter import Measured, live_against_simulated, trade_off
from ballast.result import Floats


def plots(sweep: Sweep) -> list[Plot]:
    before, after = Measured.of(sweep, "alpha_before"), Measured.of(sweep, "alpha_after_worst")
    topic = "Imbalance before a failure against imbalance after the worst one"
    return trade_off(sweep, "before-against-after", topic, before, after) + failure_loads(sweep)


def failover_plots(sweep: Sweep) -> list[Plot]:
    return live_against_simulated(sweep, "failover_time") + failure_loads(sweep, "the first injected failure")


def failure_loads(sweep: Sweep, failure: str = "the failure that unbalances them most") -> list[Plot]:
    runs = sweep.replays("min_nodes" if "min_nodes" in sweep.moments else "beta", 4)
    if not runs:
        return []
    capacity = sweep.setting("capacity", runs[0].point)
    caption = f"The load of each node before and after {failure}.{sweep.replay_caption(runs)}"
    return [Plot("loads-around-a-failure", caption, lambda: _draw_loads(runs, float(capacity or np.inf)))]


def _bars(panel: Axes, low: Floats | float, high: Floats, colour: str) -> None:
    if len(high) <= 100:
        panel.bar(range(len(high)), high - low, bottom=low, color=colour, linewidth=0)
    else:
        panel.fill_between(
            range(len(high)), low, high, step="mid", color=colour, linewidth=0, rasterized=True
        )


def _draw_loads(runs: Sequence[Replayed], capacity: float) -> Figure:
    figure, panels = canvas.panels(len(runs), 2, (4.2, 2.3 if len(runs) > 2 else 2.8), sharey=True)
    tables = [run.run.tables["nodes"] for run in runs]
    near_capacity = max(table["load_before"].max() for table in tables) > 0.6 * capacity
    for panel, run, table in zip(panels, runs, tables, strict=True):
        before, after = (table[column].to_numpy(dtype=float) for column in ("load_before", "load_after"))
        failed = np.isnan(after)
        _bars(panel, 0.0, np.where(failed, 0, before), SKY)
        _bars(panel, before, np.where(failed, before, after), ORANGE)
        panel.bar(np.flatnonzero(failed), before[failed], facecolor="white", edgecolor=RED, hatch="////")
        if near_capacity:
            panel.axhline(capacity, color=BLACK, linewidth=0.8, linestyle="--")
        panel.set_title(shortened(run.label))
        panel.grid(False, axis="x")
        canvas.whole_ticks(panel, "x")
        if len(table) <= 12:
            names = [shortened(str(name), 16) for name in table["node"]]
            panel.set_xticks(range(len(table)), names, rotation=90 if max(map(len, names)) > 3 else 0)
    canvas.label_axes(figure, panels, "node", "load")
    entries = [
        ("before", Patch(color=SKY)),
        ("taken over", Patch(color=ORANGE)),
        ("failed node", Patch(facecolor="white", edgecolor=RED, hatch="////")),
    ]
    limit = (
        [("capacity", Line2D([], [], color=BLACK, linewidth=0.8, linestyle="--"))] if near_capacity else []
    )
    canvas.add_legend(figure, [*entries, *limit])
    return figure
