"""Gao, Yang and Xu: balancing in rounds along a tree."""

import itertools
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from ballast.errors import InputError
from ballast.papers.claim import NEGATIVE, ZERO, Check, Claim, Paper, Runs, at_most, change, ratio, slope
from ballast.result import Floats

SCHEMES = ("rejuvenation_basic", "rejuvenation_optimistic", "rejuvenation_pessimistic")
LOCAL = ("gradient", "random", "sender_initiated", "receiver_initiated")

# Tables 1 to 3: the loads before a round, and those that the paper prints after it.
PRINTED = {
    "12 12 8 64 20 12": {"pessimistic": (12, 12, 8, 32, 36, 28), "optimistic": (19, 18, 8, 24, 31, 28)},
    "12 60 8 64 20 60": {"pessimistic": (12, 60, 30, 32, 36, 54), "optimistic": (18, 60, 34, 24, 38, 50)},
    "60 60 48 64 32 60": {"pessimistic": (60, 60, 70, 32, 48, 62), "optimistic": (71, 70, 74, 24, 35, 50)},
}


def _as_printed(runs: Runs) -> Iterable[Check]:
    for before, schemes in PRINTED.items():
        for scheme, printed in schemes.items():
            loads = runs("node_start_load", initial_loads=before, balancer=f"rejuvenation_{scheme}")
            if loads.shape[1] != len(printed):
                raise InputError(f"{runs.result.path}: the example has six nodes")
            got, wanted = (" ".join(f"{load:g}" for load in row) for row in (loads[0], printed))
            label = f"{scheme}: {before} becomes {got}; largest difference from {wanted}"
            yield label, np.abs(loads - printed).max(axis=1), ZERO


def _order(metric: str, over: str, bound: str, runs: Runs) -> Iterable[Check]:
    """A figure is O(f) if, over the upper half of the sweep, figure / f grows as no power above 0.15."""
    function: Callable[[Floats], Floats] = np.log if bound.startswith("log") else np.asarray
    sizes = runs.values(over)
    sizes = sizes[(len(sizes) - 1) // 2 :]
    per_round = metric == "control_messages"
    for scheme in SCHEMES:
        at = [{"balancer": scheme, over: size} for size in sizes]
        samples = np.array(
            [runs(metric, **point) / (runs("rounds", **point) if per_round else 1) for point in at]
        )
        excess = slope(np.log(sizes), np.log(samples / function(np.array(sizes, dtype=float))[:, None]))
        figure = "messages a round" if per_round else metric
        yield f"{scheme}: growth exponent of {figure} / {bound}", excess, at_most(0.15)


def _against(metric: str, rivals: tuple[str, ...], runs: Runs) -> Iterable[tuple[str, Floats, Floats]]:
    for scheme, rival, load in itertools.product(SCHEMES, rivals, runs.values("utilization")):
        own, other = (runs(metric, balancer=name, utilization=load) for name in (scheme, rival))
        yield f"{metric} at utilization {load:g}, {scheme} over {rival}", own, other


def _same_order(runs: Runs) -> Iterable[Check]:
    for label, own, other in _against("load_variance", ("contract",), runs):
        yield f"{label} (ratio)", ratio(own, other), at_most(10)


def _below(metric: str, rivals: tuple[str, ...], runs: Runs) -> Iterable[Check]:
    for label, own, other in _against(metric, rivals, runs):
        yield f"{label} (%)", change(own, other), NEGATIVE


def _breadth_first_is_quickest(runs: Runs) -> Iterable[Check]:
    for scheme, tree in itertools.product(SCHEMES, ("dfs", "minimum")):
        own, other = (runs("mean_round_time", balancer=scheme, migration_tree=name) for name in ("bfs", tree))
        yield f"{scheme}: mean_round_time, bfs over {tree} (%)", change(own, other), NEGATIVE


def _table_4(
    experiment: str, text: str, metric: str, check: Callable[..., Iterable[Check]], *given: object
) -> Claim:
    return Claim(f"rejuvenation-{experiment}", "table 4", text, (metric,), partial(check, metric, *given))


PAPER = Paper(
    "Rejuvenation (Gao, Yang and Xu)",
    ("balancing",),
    [
        Claim(
            "rejuvenation-six-nodes",
            "tables 1 to 3",
            "One round on six nodes leaves the loads that the tables print.",
            ("estimate",),
            _as_printed,
            deterministic=True,
        ),
        _table_4("rounds", "A round takes O(n) messages.", "control_messages", _order, "nodes", "n"),
        _table_4("rounds", "A round takes O(log n) time.", "mean_round_time", _order, "nodes", "log n"),
        _table_4("tasks", "m tasks that pile up take O(log m) rounds.", "rounds", _order, "tasks", "log m"),
        _table_4(
            "tasks-steady",
            "m tasks in a steady stream take O(log m) rounds.",
            "rounds",
            _order,
            "tasks",
            "log m",
        ),
        Claim(
            "rejuvenation-rivals",
            "table 4",
            "The load variance is of the same order as the contract's.",
            ("load_variance",),
            _same_order,
        ),
        _table_4(
            "rivals", "It sends fewer messages than the contract.", "control_messages", _below, ("contract",)
        ),
        _table_4("rivals", "It balances better than the local strategies.", "load_variance", _below, LOCAL),
        Claim(
            "rejuvenation-trees",
            "section 3.1",
            "Of a graph's spanning trees, the breadth-first one gives the quickest rounds.",
            ("mean_round_time",),
            _breadth_first_is_quickest,
        ),
    ],
)
