"""What each built-in study shows beyond the figures that any sweep gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ballast.report.canvas import Plot
from ballast.report.samples import series_plot
from ballast.report.sweep import Sweep
from ballast.report.views import balancing, placement, workflow

MOST_OWN_METRICS = 12


@dataclass(frozen=True)
class StudyViews:
    metrics: Callable[[Sweep], Sequence[str]]  # the main ones, with the one to rank by first
    plots: Callable[[Sweep], list[Plot]]


def _all_series(sweep: Sweep) -> list[Plot]:
    return [plot for name in list(sweep.result.stored_series)[:6] for plot in series_plot(sweep, name)]


_BALANCE = ("beta", "alpha_before", "alpha_after_worst", "alpha_after_mean", "peak_load", "feasible")
_RECOVERY = ("failover_time", "lost_work", "alpha_before", "alpha_after_worst", "peak_load", "processes_lost")
_SCHEDULE = ("utility", "makespan", "cost", "measured_makespan", "measured_cost", "gap", "feasible")
_VIEWS = {
    "placement": StudyViews(lambda _: _BALANCE, placement.plots),
    "min_nodes": StudyViews(lambda sweep: list(sweep.result.metrics), placement.failure_loads),
    "failover": StudyViews(lambda _: _RECOVERY, placement.failover_plots),
    "workflow": StudyViews(lambda _: _SCHEDULE, workflow.plots),
    "balancing": StudyViews(balancing.main_metrics, balancing.plots),
}


def views_of(study: str) -> StudyViews:
    own = StudyViews(
        lambda sweep: list(filter(sweep.varies, sweep.result.metrics))[:MOST_OWN_METRICS], _all_series
    )
    return _VIEWS.get(study, own)
