"""A batch of rain distributions: a mass at zero, a grid of wet quantiles and a Pareto tail."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from hyeto.core.arrays import FloatArray

LEVELS = np.arange(1, 20) / 20
"""The levels that are reported and that skill is scored on."""
QUANTILES = [f"q{round(100 * level):02d}" for level in LEVELS]
"""Their column names."""

TAIL = 0.05
WET_LEVELS = np.linspace(0, 1 - TAIL, 48)
"""The levels, given that it rains, at which a distribution holds its depths."""

# One gauge's record says little about the shape of the tail; 0.1 is typical of daily rain.
TAIL_SHAPE = 0.1
_SPACING = WET_LEVELS[1]
_LAST = len(WET_LEVELS) - 1


@dataclass(frozen=True, eq=False)
class Distribution:
    """Distributions of rain depth in mm, one per row.

    With chance `p_dry` the depth is 0. Otherwise its quantile function runs in straight lines
    through `wet_mm` (rows by `WET_LEVELS`) and then follows a generalised Pareto tail, which
    passes the last of them by `excess_mm` on average and has no upper limit.
    """

    p_dry: FloatArray
    wet_mm: FloatArray
    excess_mm: FloatArray

    MEAN_OF_TAIL: ClassVar[float] = 1 - TAIL / np.e
    """The wet level at which an exponential tail has its mean."""

    @classmethod
    def from_knots(cls, p_dry: FloatArray, depths_mm: FloatArray) -> Self:
        """Return the distributions with these wet quantiles, at `WET_LEVELS` and `MEAN_OF_TAIL`."""
        return cls(p_dry, depths_mm[:, :-1], depths_mm[:, -1] - depths_mm[:, -2])

    @classmethod
    def from_gamma(cls, p_dry: ArrayLike, mean_mm: ArrayLike, shape: ArrayLike) -> Self:
        """Return a hurdle gamma, with the wet depths' mean and shape (held to 0.1 to 1000)."""
        dry, mean, shape = np.broadcast_arrays(*map(np.atleast_1d, (p_dry, mean_mm, shape)))
        log_shapes, table = _gamma_table()
        place = np.interp(np.log(shape), log_shapes, np.arange(len(log_shapes)))
        below = np.minimum(place.astype(int), len(log_shapes) - 2)
        share = (place - below)[:, None]
        depths = mean[:, None] * ((1 - share) * table[below] + share * table[below + 1])
        return cls(dry.astype(float), depths[:, :-1], depths[:, -1])

    @classmethod
    def concatenate(cls, batches: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([batch.p_dry for batch in batches]),
            np.concatenate([batch.wet_mm for batch in batches]),
            np.concatenate([batch.excess_mm for batch in batches]),
        )

    @classmethod
    def blend(cls, parts: Sequence[Self], weights: ArrayLike) -> Self:
        """Average the chances of rain, and the wet quantiles by each part's share of that chance.

        A part's weight is one number, or one per row. The blend's mean is the parts' weighted mean.
        """
        shares = np.reshape(weights, (len(parts), -1)) * [1 - part.p_dry for part in parts]
        p_rain = shares.sum(axis=0)
        shares /= np.maximum(p_rain, 1e-300)
        wet_mm, excess_mm = np.zeros_like(parts[0].wet_mm), np.zeros_like(p_rain)
        for share, part in zip(shares, parts, strict=True):
            wet_mm += share[:, None] * part.wet_mm
            excess_mm += share * part.excess_mm
        return cls(np.clip(1 - p_rain, 0, 1), wet_mm, excess_mm)

    def __len__(self) -> int:
        return len(self.p_dry)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.p_dry[rows], self.wet_mm[rows], self.excess_mm[rows])

    def mean(self) -> FloatArray:
        body = np.trapezoid(self.wet_mm, dx=_SPACING, axis=1)
        return (1 - self.p_dry) * (body + TAIL * (self.wet_mm[:, -1] + self.excess_mm))

    def ppf(self, levels: ArrayLike) -> FloatArray:
        """Return quantiles, rows by levels. `levels` is one list for all rows, or a row each."""
        dry = self.p_dry[:, None]
        wet_levels = (np.atleast_2d(np.asarray(levels)) - dry) / np.maximum(1 - dry, 1e-300)
        return np.where(wet_levels > 0, self.wet_ppf(wet_levels), 0.0)

    def wet_ppf(self, levels: FloatArray) -> FloatArray:
        """Return the quantiles given that it rains, at `levels` (rows by any number)."""
        place = np.clip(levels, 0, 1 - TAIL) / _SPACING
        below = np.minimum(place.astype(int), _LAST - 1)
        place -= below
        flat = below + np.arange(0, self.wet_mm.size, _LAST + 1)[:, None]
        knots = self.wet_mm.ravel()
        low, high = knots[flat], knots[1:][flat]
        depths = place * (high - low)
        # In place, since fresh arrays of this size cost more than the sums.
        depths += low
        np.minimum(depths, high, out=depths)
        rows, columns = np.divmod(np.flatnonzero(levels > 1 - TAIL + 1e-12), levels.shape[1])
        beyond = np.maximum(1 - levels[rows, columns], 1e-16) / TAIL
        depths[rows, columns] += self._scale[rows] * (beyond**-TAIL_SHAPE - 1) / TAIL_SHAPE
        return depths

    def cdf(self, depth_mm: ArrayLike) -> FloatArray:
        """Return the chance of at most `depth_mm`: one depth for all rows, or one each."""
        depth = np.broadcast_to(np.asarray(depth_mm, float), len(self))
        chance = self.p_dry + (1 - self.p_dry) * self.wet_cdf(depth)
        return np.where(depth < 0, 0.0, chance)

    def at_least(self, depth_mm: ArrayLike) -> FloatArray:
        """Return the chance of `depth_mm` or more."""
        return 1 - self.cdf(np.asarray(depth_mm) - 1e-9)

    def wet_cdf(self, depth: FloatArray) -> FloatArray:
        """Return each row's chance of at most its `depth`, given that it rains."""
        passed = np.count_nonzero(self.wet_mm <= depth[:, None], axis=1)
        below, rows = np.clip(passed - 1, 0, _LAST - 1), np.arange(len(self))
        low, high = self.wet_mm[rows, below], self.wet_mm[rows, below + 1]
        width = np.maximum(high - low, 1e-300)
        body = (below + np.clip(depth - low, 0, width) / width) * _SPACING
        over = np.maximum(depth - self.wet_mm[:, -1], 0) / np.maximum(self._scale, 1e-12)
        tail = 1 - TAIL * (1 + TAIL_SHAPE * over) ** (-1 / TAIL_SHAPE)
        return np.where(passed > _LAST, tail, body)

    def crps(self, observed_mm: FloatArray) -> FloatArray:
        """Return the continuous ranked probability score in mm, exactly; NaN where unobserved.

        It is E|X - y| - E|X - X'| / 2, and both terms are integrals of the quantile function.
        """
        p_rain, top, mean = 1 - self.p_dry, self.wet_mm[:, -1], self.mean()
        level = self.wet_cdf(observed_mm)
        # The mean depth above y: segments cut off at y, then the tail's mean excess over y.
        over = np.maximum(self.wet_mm - observed_mm[:, None], 0)
        widths = np.clip(WET_LEVELS[1:] - level[:, None], 0, _SPACING)
        above = np.einsum("ij,ij->i", over[:, 1:] + over[:, :-1], widths) / 2
        past_top = np.maximum(observed_mm - top, 0)
        excess = over[:, -1] + self.excess_mm + past_top * TAIL_SHAPE / (1 - TAIL_SHAPE)
        above += np.minimum(1 - level, TAIL) * excess
        # The integral of level times depth, given that it rains.
        lows, highs = WET_LEVELS[:-1], WET_LEVELS[1:]
        moment = self.wet_mm[:, :-1] @ (2 * lows + highs) + self.wet_mm[:, 1:] @ (lows + 2 * highs)
        moment *= _SPACING / 6
        moment += TAIL * (top * (1 - TAIL / 2) + self.excess_mm)
        moment -= TAIL**2 * self._scale / (2 * (2 - TAIL_SHAPE))
        half_spread = (2 * self.p_dry - 1) * mean + 2 * p_rain**2 * moment
        return 2 * p_rain * above - (mean - observed_mm) - half_spread

    @property
    def _scale(self) -> FloatArray:
        return self.excess_mm * (1 - TAIL_SHAPE)


def thom_shape(log_gap: FloatArray) -> FloatArray:
    """Return Thom's estimate of a gamma's shape, from log(mean) - mean(log) of its values."""
    return (1 + np.sqrt(1 + 4 * log_gap / 3)) / (4 * log_gap)


@cache
def _gamma_table() -> tuple[FloatArray, FloatArray]:
    """Return log shapes and, for gammas of mean 1, their wet quantiles and then mean excess."""
    log_shapes = np.linspace(np.log(0.1), np.log(1000), 200)
    shapes = np.exp(log_shapes)[:, None]
    # A grid that began at 0 would stretch a narrow gamma's lowest segment far to the left.
    quantiles = special.gammaincinv(shapes, np.maximum(WET_LEVELS, _SPACING / 8))
    tail_mean = special.gammaincc(shapes + 1, quantiles[:, -1:]) / TAIL
    quantiles /= shapes
    return log_shapes, np.hstack([quantiles, tail_mean - quantiles[:, -1:]])
