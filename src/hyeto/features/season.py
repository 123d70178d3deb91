"""The annual cycle of any series, learnt from the training steps alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.record import Record


@dataclass(frozen=True)
class Seasons:
    """The time of year of each step, as a fraction, a slot (five days or a month) and waves."""

    fraction: FloatArray
    slot: IntArray
    slots: int
    waves: FloatArray

    @classmethod
    def of(cls, record: Record, ahead: int = 0) -> Self:
        """Describe the record's steps and `ahead` more."""
        dates = record.date_at(np.arange(len(record) + ahead))
        if record.step == "day":
            return cls.at((dates.day_of_year.to_numpy() - 0.5) / (365 + dates.is_leap_year), True)
        return cls.at((dates.month.to_numpy() - 0.5) / 12, False)

    @classmethod
    def at(cls, fraction: FloatArray, daily: bool) -> Self:
        """Describe steps of any calendar, given how far through its year each one lies."""
        slots, harmonics = (73, 3) if daily else (12, 6)
        angles = 2 * np.pi * fraction[:, None] * np.arange(1, harmonics + 1)
        pairs = np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(fraction), -1)
        waves = np.column_stack([np.ones(len(fraction)), pairs])
        return cls(fraction, (fraction * slots).astype(int), slots, waves)

    def mean(self, series: FloatArray, until: int, harmonics: int = 6) -> FloatArray:
        """Return the usual value at every step, of one series or of each column, up to `until`."""
        seen = series[: until + 1].reshape(len(series[: until + 1]), -1)
        waves = self.waves[:, : 1 + 2 * harmonics]
        count, past = waves.shape[1], waves[: len(seen)]
        known = ~np.isnan(seen)
        grams = np.repeat((past.T @ past)[None], seen.shape[1], axis=0)
        for column in np.flatnonzero(~known.all(axis=0)):
            grams[column] -= past[~known[:, column]].T @ past[~known[:, column]]
        # The penalty matters only where the data leave part of the year uncovered.
        grams += np.diag(((np.arange(count) + 1) // 2) ** 2 * self.slots / 100 + 1e-6)
        weights = np.linalg.solve(grams, (np.where(known, seen, 0).T @ past)[:, :, None])[:, :, 0]
        weights[~known.any(axis=0)] = np.nan
        return (waves @ weights.T).reshape(-1, *series.shape[1:])

    def anomaly(self, series: FloatArray, until: int) -> FloatArray:
        """Return the series less its usual value, in its own units."""
        return series - self.mean(series, until)[: len(series)]

    def standardise(self, anomaly: FloatArray, until: int) -> FloatArray:
        """Return an anomaly in units of the spread that is usual at its time of year."""
        size = self.mean(np.abs(anomaly), until, harmonics=2)
        seen = np.abs(anomaly[: until + 1])
        floor = 0.3 * np.nansum(seen, axis=0) / (np.count_nonzero(seen >= 0, axis=0) + 1e-9) + 1e-6
        return anomaly / np.maximum(size[: len(anomaly)], floor) / np.sqrt(np.pi / 2)


def months_apart(slots: int) -> FloatArray:
    """Return how far every slot of the year is from every other, the short way round."""
    apart = np.abs(np.subtract.outer(np.arange(slots), np.arange(slots)))
    return np.minimum(apart, slots - apart) * 12 / slots


def anomalies(record: Record) -> FloatArray:
    """Return a one-station record's rain less the usual rain for the time of year, in mm."""
    return Seasons.of(record).anomaly(record.values(), len(record) - 1)
