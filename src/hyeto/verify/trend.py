"""The Mann-Kendall test for a trend, with Sen's slope."""

import math
from typing import NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray

FEWEST_YEARS = 10
"""Below this the statistic is too far from normal for its p-value to hold."""

_Z_95 = 1.959963984540054


class Trend(NamedTuple):
    """The line is intercept + slope * year; `slope_low` and `slope_high` are its 95% interval."""

    n: int
    slope: float = math.nan
    slope_low: float = math.nan
    slope_high: float = math.nan
    intercept: float = math.nan
    z: float = math.nan
    p_value: float = math.nan


def mann_kendall(years: FloatArray, values: FloatArray) -> Trend:
    """Test values, one for each of some distinct years, for a steady rise or fall.

    S sums the signs of the slopes between all pairs, and z = (S - sign(S)) / sqrt(Var S), with the
    variance corrected for ties. The p-value is two-sided and takes the years to be independent.
    Sen's slope is the pairs' median. NaN is left out; with too few years, all but n is NaN.
    """
    known = np.isfinite(values)
    x, y = np.asarray(years, float)[known], np.asarray(values, float)[known]
    n = len(y)
    if n < FEWEST_YEARS:
        return Trend(n)
    i, j = np.triu_indices(n, 1)
    slopes = np.sort((y[j] - y[i]) / (x[j] - x[i]))
    s = np.sign(slopes).sum()
    ties = np.unique(y, return_counts=True)[1]
    sd = math.sqrt((n * (n - 1) * (2 * n + 5) - (ties * (ties - 1) * (2 * ties + 5)).sum()) / 18)
    z = float((s - np.sign(s)) / sd) if sd else 0.0
    low = slopes[max(round((len(slopes) - _Z_95 * sd) / 2) - 1, 0)]
    high = slopes[min(round((len(slopes) + _Z_95 * sd) / 2), len(slopes) - 1)]
    slope = float(np.median(slopes))
    intercept = float(np.median(y - slope * x))
    return Trend(n, slope, float(low), float(high), intercept, z, math.erfc(abs(z) / math.sqrt(2)))
