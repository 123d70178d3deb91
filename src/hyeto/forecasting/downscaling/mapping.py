"""Quantile delta mapping, the method of Cannon, Sobie and Murdock (2015)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.climate.calendars import Timeline

_TRACE_MM = 0.1
_TAIL = 0.99
_MOST_GAIN = 3
_CLIMATE_YEARS = 30
_FEWEST = 5


class Rain(NamedTuple):
    """One station's rain in mm per day, with each step's year and month. Gaps are left out."""

    rate: FloatArray
    year: IntArray
    month: IntArray

    @classmethod
    def of(cls, rate: FloatArray, timeline: Timeline) -> Self:
        known = ~np.isnan(rate)
        return cls(rate[known], timeline.year[known], timeline.month[known])

    def resampled(self, rng: np.random.Generator) -> Self:
        """Return as many whole years, drawn with replacement."""
        years, year = np.unique(self.year, return_inverse=True)
        times = rng.multinomial(len(years), np.full(len(years), 1 / len(years)))[year]
        return type(self)(
            self.rate.repeat(times), self.year.repeat(times), self.month.repeat(times)
        )


@dataclass
class QuantileMapping:
    """Gives a model's step the observed depth of its rank, times the model's change at that rank.

    Ranks and quantiles are those of the `window` months around the step's own.
    """

    window: Literal[1, 3, 5, 12] = 3

    def members(
        self, observed: Rain, baseline: Rain, run: Rain, count: int, seed: int
    ) -> FloatArray:
        """Return the run's corrected rates, steps by members.

        The first member is the mapping itself. Each other is learnt from resampled years, and so
        shows how much the mapping owes to the years that happened to be observed.
        """
        rng = np.random.default_rng(seed)
        levels = self._levels(run, len(np.unique(baseline.year)))
        depths = np.empty((len(levels), count))
        for member in range(count):
            pair = observed, baseline
            drawn = tuple(each.resampled(rng) for each in pair) if member else pair
            for month in np.unique(run.month):
                samples = [self._sample(*both, month) for both in zip(drawn, pair, strict=True)]
                rows = run.month == month
                depths[rows, member] = _mapped(run.rate[rows], levels[rows], *samples)
        # A gauge reads in tenths. Unrounded, its many days of just 0.1 or 1 mm would slip below.
        in_tenths = np.allclose(observed.rate, observed.rate.round(1))
        return depths.round(1) if in_tenths else depths

    def _near(self, months: IntArray, month: int) -> BoolArray:
        near = np.abs((np.arange(13) - month + 6) % 12 - 6) <= self.window // 2
        return near.take(months)

    def _sample(self, drawn: Rain, whole: Rain, month: int) -> FloatArray:
        for rain in drawn, whole:
            if len(sample := rain.rate.compress(self._near(rain.month, month))) >= _FEWEST:
                return np.sort(sample)
        raise InputError(
            f"Quantile mapping has too few training values around month {month}. Give a longer "
            "record and historical run, a later --test-from, or quantile-mapping(window=12)."
        )

    def _levels(self, run: Rain, baseline_years: int) -> FloatArray:
        """Return each step's rank in its own season and climate, from 0 to 1."""
        # Of a model's equally dry days, those beside rain become wet first, which keeps spells.
        beside = np.convolve(run.rate, [0.25, 1, 0, 1, 0.25])[2:-2]
        luck = np.random.default_rng(0).random(len(beside))
        order = np.argsort(np.lexsort([luck, beside, run.rate]))
        levels = np.empty(len(order))
        for own, climate in _climates(run.year, baseline_years):
            for month in np.unique(run.month[own]):
                peers = np.sort(order[climate & self._near(run.month, month)])
                rows = own & (run.month == month)
                levels[rows] = (np.searchsorted(peers, order[rows]) + 0.5) / len(peers)
        return levels


def _climates(year: IntArray, baseline_years: int) -> Iterator[tuple[BoolArray, BoolArray]]:
    """Yield steps, and those that they are ranked among: in a long run, the 30 years around."""
    if np.ptp(year) < max(_CLIMATE_YEARS + 10, baseline_years):
        whole = np.ones(len(year), bool)
        yield whole, whole
        return
    for decade in range(year[0], year[-1] + 1, 10):
        start = np.clip(decade - 10, year[0], year[-1] + 1 - _CLIMATE_YEARS)
        yield (year - decade) // 10 == 0, (year - start) // _CLIMATE_YEARS == 0


def _mapped(
    rate: FloatArray, levels: FloatArray, observed: FloatArray, baseline: FloatArray
) -> FloatArray:
    local, model = _quantiles(observed, levels), _quantiles(baseline, levels)
    # Where the baseline is all but dry, a drier step is no sign of a drier climate.
    change = np.where(model < _TRACE_MM, np.maximum(rate, _TRACE_MM), rate)
    change = change / np.maximum(model, _TRACE_MM)
    # A ratio to a quantile near zero means little, so the increase in mm is bounded as well.
    gain = _MOST_GAIN * max(observed.mean() / max(baseline.mean(), _TRACE_MM), 1)
    return np.minimum(local * change, local + gain * np.maximum(rate - model, 0))


def _quantiles(ordered: FloatArray, levels: FloatArray) -> FloatArray:
    """Return quantiles. The top 1% share their mean, so that no one storm sets a factor."""
    ranks = (np.arange(len(ordered)) + 0.5) / len(ordered)
    tail = ordered[int(_TAIL * len(ordered)) :].mean()
    return np.where(levels > _TAIL, tail, np.interp(levels, ranks, ordered))
