"""The reference forecast: what fell at this time of year in the training years."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.distribution import LEVELS, WET_LEVELS, Distribution
from hyeto.distribution.distribution import TAIL
from hyeto.features.history import MAX_LEAD, NO_TARGET, History, Target
from hyeto.forecasting.forecaster import Prediction

WINDOW_DAYS = 15
WIDENED_TO = {"day": 60, "month": 12}


@dataclass(frozen=True)
class Climatology:
    """NumPy's default quantiles of the rain within 15 days of the date, or in the same month.

    A window with under `fewest` values widens until it holds that many, and at least 60 days or
    12 months.
    """

    fewest: int = 1
    until: int = -1
    target: Target = NO_TARGET

    def fit(self, history: History, target: Target, until: int) -> Self:
        return replace(self, target=target, until=until)

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        place, usual, mean_mm = history.keep(self, lambda: self._tabulate(history))
        for lead in self.target.leads:
            rows = place[origins + lead]
            yield Prediction(usual[rows], mean_mm[rows])

    def _tabulate(self, history: History) -> tuple[IntArray, Distribution, FloatArray]:
        """Return each step's place in the year, and each place's distribution and mean."""
        dates = history.record.date_at(np.arange(len(history) + MAX_LEAD[history.record.step]))
        place: IntArray = (dates.day_of_year if history.daily else dates.month).to_numpy() - 1
        places, period, reach = (366, 365, WINDOW_DAYS) if history.daily else (12, 12, 0)
        totals = history.observed(np.arange(self.until + 1), self.target.length, self.until)
        order: IntArray = np.argsort(totals)[: np.count_nonzero(~np.isnan(totals))]
        depths, places_seen = totals[order], place[order]
        distances: IntArray = np.abs(np.subtract.outer(np.arange(places), np.arange(places)))
        distances, samples = np.minimum(distances, period - distances), []
        near = np.ascontiguousarray((distances <= reach)[places_seen].T)
        widened = max(self.fewest, WIDENED_TO[history.record.step])
        for apart, within in zip(distances, near, strict=True):
            sample = depths.compress(within)
            if len(sample) < self.fewest:
                needed = int(np.sort(apart[places_seen])[:widened][-1])
                sample = depths[apart[places_seen] <= needed]
            samples.append(sample)
        usual = Distribution(*map(np.array, zip(*map(_empirical, samples), strict=True)))
        return place, usual, np.array([sample.mean() for sample in samples])


@lru_cache(maxsize=256)
def _ranks(count: int) -> FloatArray:
    return np.linspace(0, 1, count)


def _empirical(sample: FloatArray) -> tuple[float, FloatArray, float]:
    """Return a sorted sample as a distribution whose reported quantiles are exactly NumPy's."""
    ranks = _ranks(len(sample))
    dry = int(np.count_nonzero(sample == 0))
    if dry == len(sample):
        return 1.0, np.zeros(len(WET_LEVELS)), 0.0
    p_dry = ranks[max(dry - 1, 0)]
    wet_mm = np.interp(p_dry + (1 - p_dry) * WET_LEVELS, ranks, sample)
    # The knots on both sides of a reported level take its value, so interpolation is exact.
    levels = LEVELS[p_dry < LEVELS]
    above = np.searchsorted(WET_LEVELS, (levels - p_dry) / (1 - p_dry))
    above = np.minimum(np.maximum(above, 1), len(WET_LEVELS) - 1)  # Quicker than clip on so few.
    wet_mm[above - 1] = wet_mm[above] = np.interp(levels, ranks, sample)
    excess_mm = np.maximum(sample[dry:] - wet_mm[-1], 0).mean() / TAIL
    return p_dry, wet_mm, max(excess_mm, 0.1 * wet_mm[-1])
