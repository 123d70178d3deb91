"""A season's climatology as a Distribution, and that Distribution shifted by a forecast."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from hyeto.core.arrays import FloatArray
from hyeto.distribution import Distribution
from hyeto.distribution.distribution import WET_LEVELS, thom_shape
from hyeto.forecasting.seasonal.regression import Shift

TERCILES = np.array([1, 2]) / 3
_KNOTS = np.r_[WET_LEVELS, Distribution.MEAN_OF_TAIL]
_FURTHEST_SPI = 3.09


def normal_scores(totals: FloatArray) -> FloatArray:
    """Return the standard normal value of each year's rank, on (year, station)."""
    ranks = pd.DataFrame(totals).rank().to_numpy()
    return ndtri((ranks - 0.5) / np.maximum(np.isfinite(totals).sum(axis=0), 1))


def climatology(totals: FloatArray) -> Distribution:
    """Return each station's distribution over some years, which are on (year, station).

    It is the SPI's gamma, with its levels stretched so that its terciles are the years' own.
    """
    gamma = _gamma(totals)
    p_dry = gamma.p_dry
    # Both are levels given rain, on (tercile, station): where each limit should lie, and does.
    wanted = np.clip((TERCILES[:, None] - p_dry) / np.maximum(1 - p_dry, 1e-9), 0, 1)
    found = np.array([gamma.wet_cdf(limit) for limit in _terciles(totals)]) * (wanted > 0)
    # Straight lines through (0, 0), the two pairs and (1, 1), for all the stations at once.
    starts, ends = (np.pad(x, ((1, 1), (0, 0)), constant_values=(0, 1)).T for x in (wanted, found))
    shares = (_KNOTS[:, None, None] - starts[:, :-1]) / np.maximum(np.diff(starts), 1e-9)
    levels = (np.clip(shares, 0, 1) * np.diff(ends)).sum(axis=2).T
    return Distribution.from_knots(p_dry, gamma.wet_ppf(levels))


def _gamma(totals: FloatArray) -> Distribution:
    """Return the share of zeros, and a gamma of the rest with Thom's estimate of the shape."""
    years, wet = np.isfinite(totals).sum(axis=0), totals > 0
    count = np.maximum(wet.sum(axis=0), 1)
    p_dry = 1 - wet.sum(axis=0) / np.maximum(years, 1)
    mean = np.maximum(np.where(wet, totals, 0).sum(axis=0) / count, 1e-6)
    skew = np.maximum(np.log(mean) - np.log(np.where(wet, totals, 1)).sum(axis=0) / count, 1e-6)
    return Distribution.from_gamma(p_dry, mean, thom_shape(skew))


def _terciles(totals: FloatArray) -> FloatArray:
    """Return what `np.nanquantile` would, without its loop over stations; 0 with no years."""
    place = np.maximum(np.isfinite(totals).sum(axis=0) - 1, 0) * TERCILES[:, None]
    ordered = np.nan_to_num(np.sort(totals, axis=0))
    low, high = (np.take_along_axis(ordered, f(place).astype(int), 0) for f in (np.floor, np.ceil))
    return low + (high - low) * (place % 1)


def shifted(usual: Distribution, shift: Shift) -> Distribution:
    """Return the distributions whose normal scores, in `usual`, have this mean and spread."""
    mean, spread = shift.mean[:, None], shift.spread[:, None]
    p_dry = ndtr((ndtri(usual.p_dry[:, None]) - mean) / spread)
    levels = ndtr(mean + spread * ndtri(p_dry + (1 - p_dry) * _KNOTS))
    dry = usual.p_dry[:, None]
    depths = usual.wet_ppf((levels - dry) / np.maximum(1 - dry, 1e-9))
    return Distribution.from_knots(p_dry[:, 0], depths)


def spi(usual: Distribution, total_mm: FloatArray) -> FloatArray:
    """Return the standardised precipitation index of a total.

    A zero takes the middle of the zeros' share. Taking the top of it would call a rainless season
    wet wherever most seasons are rainless.
    """
    level = np.where(total_mm > 0, usual.cdf(np.nan_to_num(total_mm)), usual.p_dry / 2)
    return np.where(np.isnan(total_mm), np.nan, ndtri(level).clip(-_FURTHEST_SPI, _FURTHEST_SPI))
