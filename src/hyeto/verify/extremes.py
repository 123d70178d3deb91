"""Design storms: GEV return levels of annual maxima, fitted by Hosking's L-moments."""

import numpy as np
from scipy.special import gamma

from hyeto.core.arrays import FloatArray, IntArray

DURATIONS_DAYS = (1, 2, 3, 4, 5)
RETURN_YEARS = np.array([2, 5, 10, 20, 25, 50, 100])
FEWEST_YEARS = 10

_FEWEST_DAYS_IN_A_YEAR = 330
_RESAMPLES = 1000


def annual_maxima(depths: FloatArray, year: IntArray, days: int) -> FloatArray:
    """Return the greatest total over `days` days in each year, as years by members.

    `depths` is consecutive days by members. A year with fewer than 330 known days is left out.
    """
    totals = depths.copy()
    for back in range(1, days):
        totals[back:] += depths[:-back]
    starts = np.flatnonzero(np.diff(year, prepend=0))
    known = np.add.reduceat(~np.isnan(depths[:, 0]), starts)
    return np.fmax.reduceat(totals, starts)[known >= _FEWEST_DAYS_IN_A_YEAR]


def return_levels(maxima: FloatArray) -> FloatArray:
    """Return the depth passed once in each of `RETURN_YEARS`, for samples along the last axis."""
    ordered, size = np.sort(maxima), maxima.shape[-1]
    rank = np.arange(size)
    weights = np.cumprod([np.ones(size), rank / (size - 1), (rank - 1) / (size - 2)], axis=0)
    b0, b1, b2 = np.split(ordered @ weights.T / size, 3, axis=-1)  # Probability-weighted moments.
    l2 = 2 * b1 - b0
    skew = (6 * b2 - 6 * b1 + b0) / np.maximum(l2, 1e-12)
    c = 2 / (3 + np.clip(skew, -0.9, 0.9)) - np.log(2) / np.log(3)
    # Hosking's shape, which is negative for a heavy tail. At exactly 0 the formulas divide by it.
    shape = 7.8590 * c + 2.9554 * c**2
    shape = np.where(np.abs(shape) < 1e-6, 1e-6, shape)
    reduced = (-np.log1p(-1 / RETURN_YEARS)) ** shape / gamma(1 + shape)
    return np.maximum(b0 + l2 * (1 - reduced) / (1 - 2**-shape), 0)


def resampled_levels(maxima: FloatArray, seed: int) -> FloatArray:
    """Return the levels of many records as long as this one, drawn from its years and members.

    More members do not narrow their spread, since the members all share the same years' weather.
    """
    return return_levels(
        np.random.default_rng(seed).choice(maxima.ravel(), (_RESAMPLES, len(maxima)))
    )
