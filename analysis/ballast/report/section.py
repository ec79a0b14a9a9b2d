"""Everything that a report says about one result."""

from dataclasses import dataclass, field

import numpy as np

from ballast import papers
from ballast.axes import Axis
from ballast.papers.claim import Verdict
from ballast.report.canvas import Plot
from ballast.report.findings import comparison_tables, means_table
from ballast.report.means import MeansPlot
from ballast.report.samples import distribution
from ballast.report.sweep import Sweep
from ballast.report.table import Table
from ballast.report.text import listed, number
from ballast.report.views import views_of
from ballast.report.views.papers import plots as paper_plots
from ballast.result import Result

# Metrics that warn of something, the value that does, and the warning.
_FLAGS = (
    ("overloaded", 1, "were overloaded: their response times grow with the length of the run"),
    ("oversubscribed", 1, "had more live ranks than cores, which spoils their timings"),
    ("feasible", 0, "found nothing feasible"),
)


@dataclass
class Section:
    name: str  # unique in the report, and safe in file names
    result: Result
    facts: list[str]
    notes: list[str]
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    headline: str = ""  # the metric that the algorithms are ranked by


def make_section(name: str, sweep: Sweep) -> Section:
    result = sweep.result
    facts = [
        f"{int(sweep.runs.sum()):,} runs of the {result.study} study, with seed {result.experiment['seed']}"
    ]
    section = Section(name, result, facts + list(map(_describe_axis, result.axes)), sweep.notes)
    sweep.notes += _caveats(sweep)
    section.verdicts = papers.judge(result, complete=_is_complete(sweep))
    if not sweep.runs.any():
        return section
    views = views_of(result.study)
    cited = [metric for verdict in section.verdicts if verdict.checks for metric in verdict.claim.metrics]
    asked = [metric for metric in sweep.options.metrics if metric in result.metrics]
    wanted = [
        metric for metric in dict.fromkeys(asked + cited or views.metrics(sweep)) if metric in result.metrics
    ]
    measured = [metric for metric in wanted if sweep.moments[metric].count.any()]
    shown = [metric for metric in measured if sweep.varies(metric)] or measured[:1]
    if sweep.axes:
        section.plots += [MeansPlot(sweep, metric).plot() for metric in shown]
        section.facts += _constants(sweep, [metric for metric in measured if metric not in shown])
    if cited:
        section.plots += paper_plots(sweep)
    else:
        for metric in shown[:1] if sweep.axes else shown:
            section.plots += distribution(sweep, metric)
        section.plots += views.plots(sweep)
    section.headline = shown[0] if shown else ""
    section.tables = [means_table(sweep, shown), *(comparison_tables(sweep, shown[0]) if shown else [])]
    return section


def _describe_axis(axis: Axis) -> str:
    def values(texts: list[str]) -> str:
        return ", ".join(
            texts if len(texts) <= 20 else [*texts[:3], f"… {texts[-1]} ({len(texts):,} values)"]
        )

    return "; with ".join(f"{p.label}: {values(p.short_texts())}" for p in axis.parameters)


def _constants(sweep: Sweep, metrics: list[str]) -> list[str]:
    values = [f"{metric} = {number(float(np.nanmax(sweep.moments[metric].mean)), 6)}" for metric in metrics]
    return [f"the same in every run: {listed(values)}"] if values else []


def _is_complete(sweep: Sweep) -> bool:
    least = sweep.result.experiment.get("precision", {}).get("minimum", sweep.result.repetitions)
    return bool(sweep.runs.min() >= min(least, sweep.result.repetitions))


def _caveats(sweep: Sweep) -> list[str]:
    result, done = sweep.result, int(sweep.runs.sum())
    notes = []
    if not _is_complete(sweep):
        total = sweep.runs.size * result.repetitions
        notes.append(f"Incomplete: only {done:,} of {total:,} runs are stored, and the rest are left out.")
    if result.attributes["shard"] not in ("", "0/1"):
        notes.append(f"This is part {result.attributes['shard']} of a result; ballast merge joins the parts.")
    for metric, value, warning in _FLAGS:
        if metric in result.metrics:
            moments = sweep.moments[metric]
            flagged = np.nansum(moments.count * (moments.mean if value else 1 - moments.mean))
            if flagged >= 0.5:
                notes.append(f"{flagged:,.0f} of {done:,} runs {warning}.")
    return notes
