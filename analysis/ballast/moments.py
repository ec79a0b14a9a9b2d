"""Means and spreads of samples that are too large to hold at once."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ballast.errors import InputError
from ballast.result import Floats, Index

BLOCK_CELLS = 1 << 18


def blocks(shape: Sequence[int], whole: int | None = None) -> Iterator[tuple[slice, ...]]:
    """Covers an array with blocks that are long runs on disk. Each spans all of the dimension `whole`."""
    room = BLOCK_CELLS // (1 if whole is None else shape[whole])
    steps = list(shape)
    for dimension in reversed(range(len(shape))):
        if dimension != whole:
            steps[dimension] = max(1, min(shape[dimension], room))
            room //= steps[dimension]
    return itertools.product(
        *([slice(i, i + step) for i in range(0, size, step)] for size, step in zip(shape, steps, strict=True))
    )


class Moments:
    """An array of samples that arrive in blocks. NaN means "does not apply" and is left out."""

    def __init__(self, shape: Sequence[int]) -> None:
        self.count: NDArray[np.int64] = np.zeros(shape, np.int64)
        self._mean: Floats = np.zeros(shape)
        self._squares: Floats = np.zeros(shape)

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        moments = cls(values.shape[:-1])
        moments.add((), np.array(values, dtype=float))
        return moments

    def add(self, index: Index, values: Floats) -> None:
        """Adds the last dimension of `values` to the samples at `index`, and overwrites `values`."""
        with np.errstate(invalid="ignore", over="ignore"):
            self._add(index, values)

    def _add(self, index: Index, values: Floats) -> None:
        """Two passes in a block and Chan's formula between them, so a large mean cannot swamp the spread."""
        missing = np.isnan(values)
        gaps = missing.any()
        count = values.shape[-1] - (missing.sum(axis=-1) if gaps else np.int64(0))
        origin = np.take_along_axis(values, missing.argmin(axis=-1)[..., None], axis=-1)
        origin = np.where(np.isfinite(origin), origin, 0)
        deviations = np.subtract(values, origin, out=values)
        if gaps:
            deviations[missing] = 0
        offset = deviations.sum(axis=-1) / np.maximum(count, 1)
        deviations -= offset[..., None]
        if gaps:
            deviations[missing] = 0

        before = self.count[index]
        share = count / np.maximum(before + count, 1)
        shift = np.where(count > 0, origin[..., 0] + offset - self._mean[index], 0)
        self._squares[index] += (
            np.einsum("...i,...i", deviations, deviations) + shift * before * share * shift
        )
        self._mean[index] += np.where(np.isinf(self._mean[index]), 0, shift * share)
        self.count[index] += count

    @property
    def mean(self) -> Floats:
        return np.where(self.count > 0, self._mean, np.nan)

    @property
    def deviation(self) -> Floats:
        return np.where(self.count > 1, np.sqrt(self._squares / np.maximum(self.count - 1, 1)), np.nan)

    def half_width(self, confidence: float = 0.95) -> Floats:
        """Of Student's interval for the mean; NaN for fewer than two values."""
        if not 0 < confidence < 1:
            raise InputError(f"confidence must lie between 0 and 1, not {confidence}")
        counts, inverse = np.unique(np.maximum(self.count, 2), return_inverse=True)
        factors = special.stdtrit(counts - 1, (1 + confidence) / 2) / np.sqrt(counts)
        return np.asarray(factors[inverse].reshape(self.count.shape) * self.deviation)
