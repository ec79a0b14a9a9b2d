"""Wan, Wang and Wang: annealing a workflow's schedule over sites."""

from collections.abc import Iterable
from functools import partial

from ballast.papers.claim import NEGATIVE, Check, Claim, Paper, Runs, change, lower

RIVALS = ("random", "greedy_data")


def _beats(rivals: tuple[str, ...], metric: str, over: str, runs: Runs) -> Iterable[Check]:
    for rival in rivals:
        yield from lower(runs, metric, "algorithm", ("anneal", rival), over)


def _beats_on_the_join(runs: Runs) -> Iterable[Check]:
    for rival in RIVALS:
        difference = change(runs("utility", algorithm="anneal"), runs("utility", algorithm=rival))
        yield f"utility, anneal over {rival} (%)", difference, NEGATIVE


def _figure(number: int, experiment: str, metric: str, over: str) -> Claim:
    gain = "faster" if metric == "makespan" else "cheaper"
    growth = "work" if over == "task_work" else "number of tasks"
    text = f"Annealed schedules are {gain} than Random's and Greedy-data's, whatever the {growth}."
    return Claim(experiment, f"figure {number}", text, (metric,), partial(_beats, RIVALS, metric, over))


PAPER = Paper(
    "Workflow (Wan, Wang and Wang)",
    ("workflow",),
    [
        _figure(4, "workflow-work", "makespan", "task_work"),
        _figure(5, "workflow-work", "cost", "task_work"),
        _figure(6, "workflow-tasks", "makespan", "tasks"),
        _figure(7, "workflow-tasks", "cost", "tasks"),
        Claim(
            "workflow-tasks",
            "not in the paper",
            "Annealing has a lower U than the best single site.",
            ("utility",),
            partial(_beats, ("single_site",), "utility", "tasks"),
        ),
        Claim(
            "workflow-sql-join",
            "table 4",
            "On the SQL join, annealing has a lower U than Random and Greedy-data.",
            ("utility", "makespan", "cost"),
            _beats_on_the_join,
        ),
    ],
)
