"""Which algorithm is better, by how much, and how surely."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from ballast.axes import Axis, Value
from ballast.errors import InputError
from ballast.moments import Moments, blocks
from ballast.result import Floats, Index, Result
from ballast.summary import grid_index, point_moments

MAX_COMPARISONS = 2_000_000


def compare(
    result: Result,
    metric: str,
    by: str | None = None,
    baseline: Value | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Paired t-tests between the values of the axis `by` (the algorithms), at each point of the others.

    Every pair is tested, or each value against `baseline`, on the repetitions that both have finished.
    The columns are n, difference (first minus second) with ci_low and ci_high, relative (the difference
    over the second's mean), effect_size (Cohen's d_z), p, and p_holm, corrected for all rows together.
    """
    axis = result.axis(by)
    if len(axis) < 2:
        raise InputError(f'{result.path}: the axis "{axis.name}" has one value, so nothing to compare')
    against = None if baseline is None else result.positions({by or axis.name: baseline})[axis]
    return compare_along(result, result.metric_names(metric)[0], axis, against, confidence)


def comparison_count(result: Result, axis: Axis) -> int:
    """How many tests it takes to compare every pair."""
    return int(np.prod(result.shape[:-1])) * (len(axis) - 1) // 2


def compare_along(
    result: Result, metric: str, axis: Axis, against: int | None = None, confidence: float = 0.95
) -> pd.DataFrame:
    if against is not None:
        pairs = [(i, against) for i in range(len(axis)) if i != against]
    elif comparison_count(result, axis) <= MAX_COMPARISONS:
        pairs = list(itertools.combinations(range(len(axis)), 2))
    else:
        raise InputError(f"{result.path}: all pairs make over {MAX_COMPARISONS:,} tests; name a baseline")
    differences, seconds = _paired_moments(result, metric, axis, pairs)
    mean, half_width = differences.mean, differences.half_width(confidence)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Runs that agree exactly have no spread either, and are no evidence of a difference.
        effect = np.where((mean == 0) & (differences.count > 1), 0, mean / differences.deviation)
        p = 2 * special.stdtr(differences.count - 1, -np.abs(effect) * np.sqrt(differences.count))
        relative = np.where(mean == 0, 0, mean / np.abs(seconds))
    columns = {
        "n": differences.count,
        "difference": mean,
        "ci_low": mean - half_width,
        "ci_high": mean + half_width,
        "relative": relative,
        "effect_size": effect,
        "p": p,
        "p_holm": holm(p.ravel()),
    }
    names = {"first": [axis.labels[i] for i, _ in pairs], "second": [axis.labels[j] for _, j in pairs]}
    index = grid_index([other for other in result.axes if other is not axis], names)
    return pd.DataFrame({key: np.ravel(column) for key, column in columns.items()}, index=index)


def _paired_moments(
    result: Result, metric: str, axis: Axis, pairs: Sequence[tuple[int, int]]
) -> tuple[Moments, Floats]:
    """The moments of each pair's differences, and the second's mean over the same repetitions."""
    along = result.axes.index(axis)
    shape = [len(other) for other in result.axes if other is not axis] + [len(pairs)]
    differences, sums = Moments(shape), np.zeros(shape)
    for block in blocks(result.shape, whole=along):
        values = np.moveaxis(result.read(metric, block), along, 0)
        for pair, (first, second) in enumerate(pairs):
            index: Index = (*block[:along], *block[along + 1 : -1], pair)
            with np.errstate(invalid="ignore"):
                difference = values[first] - values[second]
            sums[index] += values[second].sum(axis=-1, where=~np.isnan(difference))
            differences.add(index, difference)
    return differences, sums / np.maximum(differences.count, 1)


def holm(p: Floats) -> Floats:
    """Holm's step-down correction. NaN stands for no test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return corrected


def rank(result: Result, metric: str, by: str | None = None, lower_is_better: bool = True) -> pd.DataFrame:
    """The values of the axis `by` (the algorithms), best first, ranked by their means at each point.

    The columns are mean_rank (ties share their ranks), firsts, ratio_to_best (a geometric mean; NaN unless
    all means are positive) and points. A point counts only if every value with any data has a mean there.
    """
    return rank_means(result, point_moments(result, metric)[metric].mean, result.axis(by), lower_is_better)


def rank_means(result: Result, means: Floats, axis: Axis, lower_is_better: bool = True) -> pd.DataFrame:
    by_point = np.moveaxis(means, result.axes.index(axis), -1).reshape(-1, len(axis))
    frame = pd.DataFrame(by_point, columns=pd.Index(axis.labels, name=axis.name))
    frame = frame.dropna(axis="columns", how="all").dropna()
    best = frame.min(axis="columns") if lower_is_better else frame.max(axis="columns")
    ratios = frame.where(frame > 0).div(best.where(best > 0), axis="index")
    with np.errstate(divide="ignore"):
        ratio_to_best = np.exp(np.log(ratios).mean(skipna=False))
    ranking = {
        "mean_rank": frame.rank(axis="columns", ascending=lower_is_better).mean(),
        "firsts": frame.eq(best, axis="index").sum(),
        "ratio_to_best": ratio_to_best,
        "points": frame.count(),
    }
    return pd.DataFrame(ranking).sort_values("mean_rank", kind="stable")
