"""Li, Shi and Gu: a hierarchy of scheduling servers. The paper argues its case, and measures nothing."""

from collections.abc import Iterable
from functools import partial

from ballast.papers.claim import NEGATIVE, POSITIVE, ZERO, Check, Claim, Paper, Runs, at_most, change, lower
from ballast.result import Floats

RESPONSE = ("mean_response",)


def _growth(runs: Runs, hierarchy: str) -> tuple[str, Floats]:
    smallest, largest = runs.values("nodes")[0], runs.values("nodes")[-1]
    response = partial(runs, "mean_response", hierarchy=hierarchy)
    label = f"mean_response of {hierarchy}, {largest} over {smallest} nodes (%)"
    return label, change(response(nodes=largest), response(nodes=smallest))


def _central_slows(runs: Runs) -> Iterable[Check]:
    yield *_growth(runs, "central"), POSITIVE


def _hierarchy_scales(runs: Runs) -> Iterable[Check]:
    yield *_growth(runs, "auto"), at_most(10)
    response = partial(runs, "mean_response", nodes=runs.values("nodes")[-1])
    difference = change(response(hierarchy="auto"), response(hierarchy="central"))
    yield "mean_response, auto over central (%), at the largest size", difference, NEGATIVE


def _beats_dynamic(runs: Runs) -> Iterable[Check]:
    return lower(runs, "mean_response", "hierarchy", ("auto", "dynamic"), "nodes")


def _survives(runs: Runs) -> Iterable[Check]:
    yield "tasks_lost by hierarchical", runs("tasks_lost", balancer="hierarchical", recovery=True), ZERO
    response = partial(runs, "mean_response", recovery=True)
    difference = change(response(balancer="hierarchical"), response(balancer="none"))
    yield "mean_response, hierarchical over none (%)", difference, NEGATIVE


SCALING = partial(Claim, "hierarchy-scaling", "sections 1 and 6")

PAPER = Paper(
    "Hierarchy (Li, Shi and Gu)",
    ("balancing",),
    [
        SCALING("Purely central scheduling slows down as the system grows.", RESPONSE, _central_slows),
        SCALING(
            "The hierarchy keeps its speed as the system grows, and overtakes central scheduling.",
            ("mean_response", "busiest_node_message_share"),
            _hierarchy_scales,
        ),
        SCALING("The hierarchy responds sooner than purely dynamic scheduling.", RESPONSE, _beats_dynamic),
        Claim(
            "hierarchy-failures",
            "section 6",
            "When a node fails and a tree joins, no task is lost and balancing goes on.",
            ("mean_response", "tasks_lost"),
            _survives,
        ),
    ],
)
