"""Hu, Hong and Shen: between one central balancer and everyone telling everyone."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from ballast.papers.claim import Check, Claim, Paper, Runs, at_most, change, lower, within
from ballast.result import Floats

RESPONSE_EXPERIMENT = "semi-distributed-response"


def predicted_responses(runs: Runs, setting: Callable[[str], Any]) -> dict[str, Floats]:
    """Equations 1 to 3 at each K. The chance that a task moves, alpha, is the one that broadcast shows."""
    tasks = np.array(runs.values("tasks"), dtype=float)
    moves = np.array([runs("migrations", balancer="broadcast", tasks=k).mean() for k in runs.values("tasks")])
    alpha = np.minimum(1, moves / tasks)
    migration = setting("message_cost") + setting("payload_bytes") / (setting("bandwidth") or np.inf)
    common = setting("latency") + (tasks / setting("nodes") + 1) * setting("mean_service")
    return {
        "centralized": common + (tasks + 1) * migration,
        "broadcast": common + alpha * migration,
        "semi_distributed": common + alpha * setting("levels") / setting("max_load") * migration,
    }


def _sooner(pair: tuple[str, str], over: str, runs: Runs) -> Iterable[Check]:
    return lower(runs, "mean_response", "balancer", pair, over)


def _whole_order(runs: Runs) -> Iterable[Check]:
    yield from _sooner(("broadcast", "centralized"), "payload_bytes", runs)
    yield from _sooner(("semi_distributed", "broadcast"), "payload_bytes", runs)


def _round_cost(runs: Runs) -> Iterable[Check]:
    for n in runs.values("nodes"):
        for balancer, formula, cost, allowed in (
            ("broadcast", "n(n − 1)", n * (n - 1), within(5)),
            ("semi_distributed", "2(n − 1)", 2 * (n - 1), at_most(5)),
        ):
            messages, rounds = (
                runs(name, balancer=balancer, nodes=n) for name in ("control_messages", "rounds")
            )
            yield (
                f"{balancer}: messages a round over {formula} (%), n = {n}",
                change(messages, rounds * cost),
                allowed,
            )


EQUATIONS = partial(Claim, source="equations 1 to 3", metrics=("mean_response",))

PAPER = Paper(
    "Semi-distributed (Hu, Hong and Shen)",
    ("balancing",),
    [
        EQUATIONS(
            RESPONSE_EXPERIMENT,
            text="Broadcast responds sooner than the central balancer.",
            checks=partial(_sooner, ("broadcast", "centralized"), "tasks"),
        ),
        EQUATIONS(
            RESPONSE_EXPERIMENT,
            text="The semi-distributed scheme responds sooner than broadcast.",
            checks=partial(_sooner, ("semi_distributed", "broadcast"), "tasks"),
        ),
        EQUATIONS(
            "semi-distributed-migration-cost",
            text="That order is the same whatever a migration costs.",
            checks=_whole_order,
        ),
        Claim(
            "semi-distributed-messages",
            "section 3",
            "A round of load exchange takes no more than 2(n − 1) messages, against broadcast's n(n − 1).",
            ("control_messages",),
            _round_cost,
        ),
    ],
)
