"""Guo, Wang and Zhou: placing primaries and backups on unequal nodes."""

import itertools
from collections.abc import Iterable
from functools import partial

from ballast.papers.claim import (
    NEGATIVE,
    POSITIVE,
    Check,
    Claim,
    Paper,
    Runs,
    change,
    lower,
    slope,
    within,
)

AFTER = ("alpha_after_worst", "alpha_after_mean")
COUNTS = ("min_nodes", "min_nodes_claimed")


def _better_before(runs: Runs) -> Iterable[Check]:
    return lower(runs, "alpha_before", "algorithm", ("hdalf", "hdldf"), "processes")


def _better_after(runs: Runs) -> Iterable[Check]:
    for metric in AFTER:
        yield from lower(runs, metric, "algorithm", ("hdldf", "hdalf"), "processes")


def _worsens(runs: Runs) -> Iterable[Check]:
    sizes = runs.values("processes")
    for metric in AFTER:
        samples = [runs(metric, algorithm="hdalf", processes=size) for size in sizes]
        yield f"{metric} of hdalf, growth per 100 processes", 100 * slope(sizes, samples), POSITIVE


def _equal_weights(runs: Runs) -> Iterable[Check]:
    return lower(runs, "beta", "algorithm", ("hdldf", "hdalf"), "processes", weight_before=1, weight_after=1)


def _unequal_weights(runs: Runs) -> Iterable[Check]:
    for size in runs.values("processes"):
        beta = partial(runs, "beta", processes=size, weight_before=1.5, weight_after=0.5)
        difference = change(beta(algorithm="hdldf"), beta(algorithm="hdalf"))
        yield f"beta, hdldf over hdalf (%), processes = {size}", difference, within(10)


def _linear(runs: Runs) -> Iterable[Check]:
    sizes = runs.values("processes")
    for algorithm in ("two_stage", "hdalf", "hdldf"):
        counts = [runs("min_nodes_claimed", algorithm=algorithm, processes=size) for size in sizes]
        rise, centre = slope(sizes, counts), sum(counts) / len(counts)
        for size, count in zip(sizes, counts, strict=True):
            line = centre + rise * (size - sum(sizes) / len(sizes))
            yield (
                f"{algorithm} over its straight line (%), processes = {size}",
                change(count, line),
                within(10),
            )


def _two_stage_needs_most(runs: Runs) -> Iterable[Check]:
    for metric, algorithm in itertools.product(COUNTS, ("hdalf", "hdldf")):
        yield from lower(runs, metric, "algorithm", (algorithm, "two_stage"), "processes")


def _hdldf_needs_fewer(over: str, runs: Runs) -> Iterable[Check]:
    return lower(runs, "min_nodes", "algorithm", ("hdldf", "hdalf"), over)


def _wider_needs_fewer(runs: Runs) -> Iterable[Check]:
    for narrow, wide in itertools.pairwise(runs.values("speed_spread")):
        for size in runs.values("processes"):
            count = partial(runs, "min_nodes", processes=size)
            difference = change(count(speed_spread=wide), count(speed_spread=narrow))
            yield f"min_nodes, spread {wide:g} over {narrow:g} (%), processes = {size}", difference, NEGATIVE


def _two_stage_is_flat(runs: Runs) -> Iterable[Check]:
    narrowest, *_, widest = runs.values("speed_spread")
    for metric in COUNTS:
        count = partial(runs, metric, algorithm="two_stage")
        difference = change(count(speed_spread=widest), count(speed_spread=narrowest))
        yield f"{metric} of two_stage, spread {widest:g} over {narrowest:g} (%)", difference, within(5)


def _falls_with_spread(runs: Runs) -> Iterable[Check]:
    spreads = runs.values("speed_spread")
    for algorithm in ("hdalf", "hdldf"):
        counts = [runs("min_nodes", algorithm=algorithm, speed_spread=spread) for spread in spreads]
        yield f"min_nodes of {algorithm}, change per 0.1 of spread", slope(spreads, counts) / 10, NEGATIVE
        middle = len(spreads) // 2
        bend = slope(spreads[middle:], counts[middle:]) - slope(spreads[: middle + 1], counts[: middle + 1])
        yield f"the same for {algorithm}, in the upper half less in the lower", bend / 10, NEGATIVE


FIGURE_2 = partial(Claim, "placement-alpha", "figure 2")
FIGURE_3 = partial(Claim, "placement-beta", "figure 3")
FIGURE_4 = partial(Claim, "placement-nodes", "figure 4")
FIGURE_5 = partial(Claim, "placement-spread-ranges", "figure 5")
FIGURE_6 = partial(Claim, "placement-spread", "figure 6")

PAPER = Paper(
    "Placement (Guo, Wang and Zhou)",
    ("placement", "min_nodes"),
    [
        FIGURE_2("Before a failure, HDALF balances better than HDLDF.", ("alpha_before",), _better_before),
        FIGURE_2("After a failure, HDLDF balances better than HDALF.", AFTER, _better_after),
        FIGURE_2("HDALF's balance after a failure worsens with more processes.", AFTER, _worsens),
        FIGURE_3("With equal weights, HDLDF has the lower beta.", ("beta",), _equal_weights),
        FIGURE_3("With weights 1.5 and 0.5, the two betas are about equal.", ("beta",), _unequal_weights),
        FIGURE_4("The nodes needed grow linearly with the processes.", COUNTS, _linear),
        FIGURE_4("Two-stage needs the most nodes.", COUNTS, _two_stage_needs_most),
        FIGURE_4("HDLDF needs fewer nodes than HDALF.", COUNTS, partial(_hdldf_needs_fewer, "processes")),
        FIGURE_5("The more the nodes differ, the fewer HDALF needs.", ("min_nodes",), _wider_needs_fewer),
        FIGURE_6("Two-stage is not affected by how much the nodes differ.", COUNTS, _two_stage_is_flat),
        FIGURE_6(
            "HDALF and HDLDF need fewer nodes as the spread grows, and ever more so.",
            COUNTS,
            _falls_with_spread,
        ),
        FIGURE_6(
            "HDLDF needs fewer than HDALF at any spread.", COUNTS, partial(_hdldf_needs_fewer, "speed_spread")
        ),
    ],
)
