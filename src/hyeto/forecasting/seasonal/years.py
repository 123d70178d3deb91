"""One year's season at every station, forecast from the years before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.distribution import Distribution
from hyeto.forecasting.seasonal.candidates import Signal, candidates
from hyeto.forecasting.seasonal.normals import TERCILES, climatology, normal_scores, shifted
from hyeto.forecasting.seasonal.regression import FEWEST_YEARS, Shift, averaged

TOO_DRY, TOO_SHORT = "too dry", "too few years"
_LEAST_LIMITS_MM = (2, 5)
_LEAST_SHARE_OF_THE_STANDARD = 0.8


class Base(NamedTuple):
    """The years that define what is normal. Unless `stated`, it yields to a record without them."""

    first: int = 1991
    last: int = 2020
    stated: bool = False

    @classmethod
    def parse(cls, base: object) -> Self:
        if base is None:
            return cls()
        years = [int(year) for year in re.findall(r"\d+", str(base)[:100])]
        if len(years) != 2 or years[0] < 1000 or years[1] - years[0] + 1 < FEWEST_YEARS:
            raise InputError(
                f"Cannot use --base {base}. Give {FEWEST_YEARS} years or more, as in 1991-2020."
            )
        return cls(years[0], years[1], stated=True)

    def among(self, years: IntArray, year: int) -> BoolArray:
        """Pick from earlier years: the base if it ended before `year`, or else the latest."""
        own, length = (years >= self.first) & (years <= self.last), self.last - self.first + 1
        covered = self.stated or own.sum() >= _LEAST_SHARE_OF_THE_STANDARD * length
        return own if self.last < year and covered else np.arange(len(years), 0, -1) <= length


@dataclass(frozen=True, eq=False)
class Outlook:
    """One year at every station. `weights` has a column for each regression that was tried."""

    year: int
    usual: Distribution
    base: tuple[int, int]
    base_years: IntArray
    shift: Shift
    weights: pd.DataFrame

    @classmethod
    def of(
        cls, years: IntArray, earlier: FloatArray, signals: Sequence[Signal], base: Base
    ) -> Self:
        """Forecast the year after those in `earlier`, which is on (year, station)."""
        year, scores = int(years[len(earlier)]), normal_scores(earlier)
        tried = candidates(signals, scores)
        shift, weights = averaged(tried, scores.T)
        rows = np.flatnonzero(np.isfinite(earlier).any(axis=1))
        rows = rows[base.among(years[rows], year)]
        span = (int(years[rows[0]]), int(years[rows[-1]])) if len(rows) else (base.first, base.last)
        normal = earlier[rows] if len(rows) else np.full((1, earlier.shape[1]), np.nan)
        named = pd.DataFrame(weights, columns=[each.name for each in tried])
        return cls(year, climatology(normal), span, np.isfinite(normal).sum(axis=0), shift, named)

    @cached_property
    def forecast(self) -> Distribution:
        return shifted(self.usual, self.shift)

    @cached_property
    def limits(self) -> FloatArray:
        return self.usual.ppf(TERCILES)

    @cached_property
    def masks(self) -> np.ndarray:
        """Why a station has no terciles, or "" if it has."""
        dry = (self.limits < _LEAST_LIMITS_MM).any(axis=1)
        return np.select([self.base_years < FEWEST_YEARS, dry], [TOO_SHORT, TOO_DRY], "")

    @cached_property
    def chances(self) -> FloatArray:
        """The chances of below, near and above normal, on (station, 3)."""
        under = np.column_stack([self.forecast.cdf(limit) for limit in self.limits.T])
        return np.where(self.masks[:, None] == "", np.diff(under, prepend=0, append=1), np.nan)

    def as_usual(self, stations: BoolArray) -> Self:
        """Return the outlook with climatology at some stations."""
        mean, spread = self.shift
        shift = Shift(np.where(stations, 0, mean), np.where(stations, 1, spread))
        return replace(self, shift=shift, weights=self.weights.mul(~stations, axis=0))
