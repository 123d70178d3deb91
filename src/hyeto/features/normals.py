"""What rain is usual at each time of year, and rain measured against that.

Models of the distribution work on a standard scale, on which a dry step is 0 and the wet steps
of every season follow a unit exponential. A model that learns nothing there forecasts the usual
rain, however sharp the seasons are.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit, ndtri

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.distribution import WET_LEVELS, Distribution
from hyeto.distribution.distribution import TAIL, thom_shape
from hyeto.features.cycle import smooth_cycle
from hyeto.features.drift import drift, month_of
from hyeto.features.season import Seasons, months_apart

_GAMMA_WORTH = 200  # In wet values.
_GAMMA_FITS = 0.2  # The usual limit of the mean log ratio of its `_BODY` to the record's.
_BODY = (WET_LEVELS > 0.5) & (WET_LEVELS < 0.9)
_NOMINAL_MM = 0.1  # The wet depth assumed where it has never rained.


@dataclass(frozen=True)
class Normals:
    """A smooth climatology per slot of the year, and how the recent years depart from it.

    `drift[origin, month]` scales the wet depths of forecasts issued at that step for that calendar
    month, and depends on no later rain.
    Methods take the `steps` forecast and the `origins` they are forecast from.
    """

    usual: Distribution
    slot: IntArray
    drift: FloatArray

    @classmethod
    def fit(cls, totals: FloatArray, length: int, seasons: Seasons, until: int) -> Self:
        """Learn from the totals over `length` steps, each dated by its first, known at `until`."""
        steps = np.flatnonzero(~np.isnan(totals[: max(until + 2 - length, 0)]))
        # Wet spells, and totals that overlap, make the steps fewer than they seem.
        overlap = length * (1.5 if seasons.slots > 12 else 1.0)
        usual = _by_slot(totals[steps], seasons.slot[steps], seasons.slots, overlap)
        return cls(usual, seasons.slot, drift(totals, length, usual.mean(), seasons, until))

    def mean_mm(self, steps: IntArray, origins: IntArray) -> FloatArray:
        return self.usual.mean()[self.slot[steps]] * self._drift(steps, origins)

    def p_dry(self, steps: IntArray) -> FloatArray:
        return self.usual.p_dry[self.slot[steps]]

    def log_odds(self, steps: IntArray) -> FloatArray:
        """Return the usual log odds of rain, short of certainty."""
        return logit(np.clip(1 - self.p_dry(steps), 1e-4, 1 - 1e-4))

    def standard(self, steps: IntArray) -> Distribution:
        """Return the usual rain itself, on the standard scale."""
        exponential = np.tile(-np.log1p(-WET_LEVELS), (len(steps), 1))
        return Distribution(self.p_dry(steps), exponential, np.ones(len(steps)))

    def to_standard(self, depth_mm: FloatArray, steps: IntArray, origins: IntArray) -> FloatArray:
        """Return depths on the standard scale; zeros and gaps stay as they are."""
        standard, wet = depth_mm.copy(), depth_mm > 0
        usual, depth = (
            self.usual[self.slot[steps[wet]]],
            depth_mm[wet] / self._drift(steps, origins)[wet],
        )
        level = (usual.wet_cdf(depth * (1 - 1e-6)) + usual.wet_cdf(depth * (1 + 1e-6))) / 2
        standard[wet] = -np.log1p(-np.clip(level, 0.003, 0.9995))
        return standard

    def to_mm(self, standard: Distribution, steps: IntArray, origins: IntArray) -> Distribution:
        """Return distributions on the standard scale as distributions of depth."""
        # The tail's mean is carried over as that of two depths, one either side of it.
        tail = standard.wet_mm[:, -1:] + standard.excess_mm[:, None] * [0.586, 3.414]
        levels = -np.expm1(-np.minimum(np.hstack([standard.wet_mm, tail]), 15))
        depths = self.usual[self.slot[steps]].wet_ppf(levels) * self._drift(steps, origins)[:, None]
        excess_mm = depths[:, -2:] @ [0.8535, 0.1465] - depths[:, -3]
        return Distribution(standard.p_dry, depths[:, :-2], np.maximum(excess_mm, 1e-3))

    def from_mm(self, depths: Distribution, steps: IntArray, origins: IntArray) -> Distribution:
        """Return distributions of depth on the standard scale."""
        usual, drift = self.usual[self.slot[steps]], self._drift(steps, origins)
        knots = [*depths.wet_mm.T, depths.wet_mm[:, -1] + depths.excess_mm]
        levels = np.column_stack([usual.wet_cdf(knot / drift) for knot in knots])
        return Distribution.from_knots(depths.p_dry, -np.log1p(-np.minimum(levels, 1 - 1e-7)))

    def score(self, depth_mm: FloatArray, steps: IntArray, origins: IntArray) -> FloatArray:
        """Return each depth's normal score in its season; a dry step gets the dry steps' mean."""
        p_dry = np.clip(self.p_dry(steps), 1e-4, 1 - 1e-4)
        wet_level = -np.expm1(-self.to_standard(depth_mm, steps, origins))
        dry = -np.exp(-(ndtri(p_dry) ** 2) / 2) / np.sqrt(2 * np.pi) / p_dry
        return np.where(depth_mm == 0, dry, ndtri(p_dry + (1 - p_dry) * wet_level))

    def _drift(self, steps: IntArray, origins: IntArray) -> FloatArray:
        return self.drift[origins, month_of(self.slot[steps], len(self.usual))]


def _by_slot(depth_mm: FloatArray, slot: IntArray, slots: int, overlap: float) -> Distribution:
    wet = depth_mm > 0
    counts, wet_counts = np.bincount(slot, minlength=slots), np.bincount(slot[wet], minlength=slots)
    p_dry = 1 - smooth_cycle(wet_counts + 0.1 / slots, counts + 0.2 / slots, "chance", overlap)
    if np.count_nonzero(wet) < 3:
        mean_mm = depth_mm[wet].mean() if wet.any() else _NOMINAL_MM
        return Distribution.from_gamma(p_dry, mean_mm, 1)
    depth_mm, slot = depth_mm[wet], slot[wet]
    sums = np.bincount(slot, depth_mm, minlength=slots).astype(float)
    # Pearson's estimate, with one made-up exponential value for records of a value per slot.
    scatter = ((depth_mm * wet_counts[slot] / sums[slot] - 1) ** 2).sum() + 1
    dispersion = scatter / (len(depth_mm) - np.count_nonzero(wet_counts) + 1)
    mean_mm = smooth_cycle(sums, wet_counts.astype(float), "depth", dispersion * overlap)

    # A slot's shape is borrowed from those near it in the year and in wetness.
    unlike = np.subtract.outer(np.log(mean_mm), np.log(mean_mm))
    kinship = np.exp(-((months_apart(slots) / 1.5) ** 2 + (unlike / 0.4) ** 2) / 2) + 1e-3
    ratio = depth_mm / mean_mm[slot]
    order = np.argsort(ratio)
    ratio, slot = ratio[order], slot[order]
    quantiles, excess = np.empty((slots, len(WET_LEVELS))), np.empty(slots)
    for row, kin in enumerate(kinship):
        weight = kin[slot] / (kin @ wet_counts)
        quantiles[row] = np.interp(WET_LEVELS, np.cumsum(weight) - weight / 2, ratio)
        excess[row] = weight @ np.maximum(ratio - quantiles[row, -1], 0) / TAIL
    # The record's least depth belongs to some other season, and a short record has no tail.
    quantiles[:, 0] = np.maximum(quantiles[:, 0], 3 * quantiles[:, 1] - 2 * quantiles[:, 2])
    seen = Distribution(p_dry, quantiles, np.maximum(excess, 0.1 * quantiles[:, -1]))

    # The fewer values a slot has to go on, the more it leans on a gamma's shape.
    weights = kinship / (kinship @ wet_counts)[:, None]
    level = weights @ np.bincount(slot, ratio, minlength=slots)
    skew = np.log(level) - weights @ np.bincount(slot, np.log(ratio), minlength=slots)
    skew = np.maximum(skew, 1e-4)
    gamma = Distribution.from_gamma(p_dry, level, thom_shape(skew))
    # A desert's few floods pull a gamma far from the ordinary years, and it is then worth less.
    misfit = wet_counts @ np.log(gamma.wet_mm[:, _BODY] / seen.wet_mm[:, _BODY]).mean(axis=1)
    worth = _GAMMA_WORTH / max(abs(misfit) / len(ratio) / _GAMMA_FITS, 1) ** 2
    leaning = worth / (worth + 1 / (weights**2 @ wet_counts))
    shape = Distribution.blend([seen, gamma], [1 - leaning, leaning])
    return Distribution(p_dry, shape.wet_mm * mean_mm[:, None], shape.excess_mm * mean_mm)
