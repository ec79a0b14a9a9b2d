"""One picture of several results that compare the same algorithms."""

import statistics
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from ballast.report import canvas
from ballast.report.canvas import Plot
from ballast.report.section import Section
from ballast.report.table import Table
from ballast.report.text import number, shortened

MOST_RESULTS = 30
DARKEST = 10


def standings(sections: Sequence[Section]) -> tuple[Plot, Table] | None:
    """For the largest group of results that rank the same three or more algorithms."""
    groups: dict[frozenset[str], list[tuple[Section, pd.Series]]] = {}
    for section in sections:
        for table in section.tables:
            if table.name == "ranking" and not section.verdicts and table.data["ratio_to_best"].count() >= 3:
                groups.setdefault(frozenset(table.data.index), []).append(
                    (section, table.data["ratio_to_best"])
                )
    group = max(groups.values(), key=len, default=[])
    if not 2 <= len(group) <= MOST_RESULTS:
        return None
    usual = statistics.mode(section.headline for section, _ in group)
    columns = {s.name + ("" if s.headline == usual else f" ({s.headline})"): ratio for s, ratio in group}
    ratios = pd.DataFrame(columns).rename_axis(group[0][1].index.name)
    ratios["all results"] = np.exp(np.log(ratios).mean(axis="columns"))
    ratios = ratios.sort_values("all results", kind="stable")
    caption = f"Each algorithm's {usual}, or the metric named, over the lowest at the same point: a geometric"
    caption += " mean over each result's points. 1 is the lowest everywhere."
    rows = [[name, *(number(ratio, 3) for ratio in row)] for name, *row in ratios.itertuples()]
    table = Table(
        "ratios", "Ratios to the lowest", caption, [ratios.index.name, *ratios.columns], rows, 1, ratios
    )
    return Plot("ratios", caption, lambda: _heat_map(ratios)), table


def _heat_map(ratios: pd.DataFrame) -> Figure:
    names, results = list(ratios.index), [shortened(name, 44) for name in ratios.columns]
    slant = 0.6 * canvas.label_inches(results)
    size = (0.55 * len(results) + 1.4 * slant, 0.23 * len(names) + slant + 0.2)
    figure, (panel,) = canvas.panels(1, size=size, margin=canvas.label_inches(names))
    values = ratios.to_numpy(dtype=float)
    panel.imshow(values, "YlOrBr", LogNorm(1, DARKEST), aspect="auto", interpolation="nearest")
    for (row, column), ratio in np.ndenumerate(values):
        text = f"{ratio:.2f}" if ratio < 10 else number(ratio, 2)
        colour = "white" if ratio > DARKEST**0.6 else "black"
        weight = "bold" if ratio == np.nanmin(values[:, column], initial=np.inf) else "normal"
        panel.text(column, row, text, ha="center", va="center", size=8, color=colour, weight=weight)
    canvas.name_rows(panel, names)
    panel.xaxis.tick_top()
    panel.set_xticks(range(len(results)), results, rotation=35, ha="left", rotation_mode="anchor")
    panel.axvline(len(results) - 1.5, color="white", linewidth=4)
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    panel.grid(False)
    return figure
