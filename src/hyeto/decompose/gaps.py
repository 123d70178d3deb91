"""Gaps are bridged so that a filter can pass over them, and are gaps again in what comes out."""

from collections.abc import Callable, Sequence

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.decompose.base import Components


def across_gaps(
    split: Callable[[FloatArray], FloatArray], series: FloatArray, names: Sequence[str]
) -> Components:
    """Apply `split`, which turns an unbroken series into a row per component, to one with gaps.

    The series starts at its first known value. A later gap is bridged with the mean of the values
    before it, which needs no later data and does not pass for a dry spell.
    """
    series = np.asarray(series, dtype=np.float64)
    known = np.isfinite(series)
    parts = np.full((len(names), len(series)), np.nan)
    if known.any():
        first = known.argmax()
        values, seen = series[first:], known[first:]
        mean_so_far = np.cumsum(np.where(seen, values, 0.0)) / np.cumsum(seen)
        parts[:, first:] = split(np.where(seen, values, mean_so_far))
        parts[:, ~known] = np.nan
    return dict(zip(names, parts, strict=True))
