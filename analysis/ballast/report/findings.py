"""The tables of a result: means, a ranking, and paired comparisons."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ballast.axes import Axis, Value, value_text
from ballast.comparison import compare_along, comparison_count, rank_means
from ballast.report.sweep import Sweep
from ballast.report.table import MOST_ROWS, Table
from ballast.report.text import number, with_interval
from ballast.summary import summary_frame

MOST_CSV_ROWS = 300_000
MOST_RANKED = 100


def _cut(shown: int, total: int) -> str:
    return f" Shows {shown:,} of {total:,} rows." if shown < total else ""


def means_table(sweep: Sweep, metrics: Sequence[str]) -> Table:
    result = sweep.result
    cells = {name: (m.mean, m.half_width(), m.count) for name, m in sweep.moments.items()}

    def cell(metric: str, point: tuple[int, ...]) -> str:
        mean, half_width, count = (values[point] for values in cells[metric])
        return with_interval(mean, half_width) + (f" (n={count:,})" if 0 < count < sweep.runs[point] else "")

    caption = "Means with the half-widths of their 95% confidence intervals."
    if sweep.axes:
        points = [tuple(map(int, point)) for point in np.argwhere(sweep.runs > 0)[:MOST_ROWS]]
        swept = [(i, p) for i, axis in enumerate(result.axes) if axis in sweep.axes for p in axis.parameters]
        texts = [(i, parameter.short_texts()) for i, parameter in swept]
        header = [p.label for _, p in swept] + ["runs"] + [result.metrics[name].label for name in metrics]
        rows = [
            [
                *(text[point[i]] for i, text in texts),
                f"{sweep.runs[point]:,}",
                *(cell(m, point) for m in metrics),
            ]
            for point in points
        ]
        labels = len(swept)
        caption += _cut(len(rows), int(np.count_nonzero(sweep.runs)))
    else:
        header, labels, only = ["metric", "meaning", "mean"], 2, (0,) * len(result.axes)
        measured = [about for name, about in result.metrics.items() if sweep.moments[name].count.any()]
        rows = [[about.label, about.help, cell(about.name, only)] for about in measured]
    if sweep.runs.size * len(result.metrics) <= MOST_CSV_ROWS:
        data = summary_frame(result, sweep.moments)
        caption += " The CSV file has every metric, at full precision."
    else:
        data = pd.DataFrame(rows, columns=header)
        caption += " For all of them, at full precision, use ballast summary --csv."
    return Table("means", "Means", caption, header, rows, labels, data)


def comparison_tables(sweep: Sweep, metric: str) -> list[Table]:
    axis = sweep.hue
    if axis is None or axis.is_numeric or len(axis) > MOST_RANKED:
        return []
    ranking = rank_means(sweep.result, sweep.moments[metric].mean, axis)
    if len(ranking) < 2 or not ranking["points"].any():
        return []
    tables = [_ranking_table(ranking, axis, metric)]
    if sweep.moments[metric].count.max() > 1 and sweep.runs.size <= MOST_CSV_ROWS:
        tables.append(_pairs_table(sweep, axis, metric, leader=ranking.index[0]))
    return tables


def _ranking_table(ranking: pd.DataFrame, axis: Axis, metric: str) -> Table:
    points = int(ranking["points"].max())
    caption = f"Ranked by mean {metric}, lowest first, at {points:,} point{'s' * (points > 1)} of the sweep."
    caption += " The ratio to the lowest is a geometric mean over the points."
    rows = [
        [str(row.Index), f"{row.mean_rank:.2f}", f"{row.firsts:,}", number(row.ratio_to_best, 3)]
        for row in ranking.itertuples()
    ]
    header = [axis.name, "mean rank", "times first", "ratio to the lowest"]
    return Table("ranking", f"Ranking by {metric}", caption, header, rows, 1, ranking)


def _pairs_table(sweep: Sweep, axis: Axis, metric: str, leader: str) -> Table:
    every_pair = comparison_count(sweep.result, axis) <= MOST_CSV_ROWS
    data = compare_along(sweep.result, metric, axis, None if every_pair else axis.labels.index(leader))
    tested = data[data["n"] > 1]
    shown = tested
    caption = f"Paired t-tests of {metric}, repetition by repetition. Holm's correction covers all"
    caption += f" {len(tested):,} tests, and one is called lower where the corrected p is under 0.05."
    caption += " The effect size is the mean difference over its standard deviation."
    if len(tested) > 60:
        shown = tested[[leader in key[-2:] for key in tested.index]]
        caption += f" Shows the pairs that include {leader}."
    caption += _cut(min(len(shown), MOST_ROWS), len(shown))
    rows = [_pair_row(*row) for row in shown.head(MOST_ROWS).itertuples()]
    unit = sweep.result.metrics[metric].unit
    header = [*data.index.names, "lower", "first − second" + (unit and f" ({unit})"), "%", "effect size", "p"]
    return Table("pairs", "Paired comparisons", caption, header, rows, data.index.nlevels + 1, data)


def _pair_row(key: tuple[Value, ...], *values: float) -> list[str]:
    _, difference, _, high, relative, effect, _, p = values
    lower = key[-2 if difference < 0 else -1] if p < 0.05 else "no clear difference"
    return [
        *map(value_text, (*key, lower)),
        with_interval(difference, high - difference),
        number(100 * relative, 3),
        "–" if math.isinf(effect) else number(effect, 3),
        "< 0.0001" if p < 1e-4 else number(p, 2),
    ]
