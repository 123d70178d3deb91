"""One station's rain with its calendar, as the checks need it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.records.record import Record


class Flag(NamedTuple):
    """What a check says about the steps `first` to `last`, both included."""

    first: int
    last: int
    text: str


@dataclass(frozen=True)
class Gauge:
    """`month` numbers each step's month from the first January; `lengths` are steps per month."""

    rain: FloatArray
    step: str
    month: IntArray
    lengths: IntArray
    first_year: int
    first_weekday: int

    @classmethod
    def on_calendar_of(cls, record: Record) -> Self:
        """Return a gauge with no rain yet, whose months fill whole calendar years."""
        first, last = record.dates[0], record.dates[-1]
        january = np.datetime64(f"{first.year:04}-01")
        month = (record.dates.to_numpy().astype("datetime64[M]") - january).astype(int)
        starts = january + np.arange(12 * (last.year - first.year + 1) + 1)
        lengths = np.diff(starts.astype("datetime64[D]") if record.step == "day" else starts)
        return cls(
            np.empty(0), record.step, month, lengths.astype(int), first.year, first.weekday()
        )

    def holding(self, rain: FloatArray) -> Self:
        return replace(self, rain=np.ascontiguousarray(rain, float))

    def by_month(self, values: FloatArray | BoolArray) -> FloatArray:
        """Return the sum of a value per step, on (year, calendar month)."""
        return np.bincount(self.month, values, len(self.lengths)).astype(float).reshape(-1, 12)

    @cached_property
    def totals(self) -> FloatArray:
        """Rain on (year, calendar month); NaN where a month is incomplete."""
        whole = self.by_month(np.ones(len(self.rain))) == self.lengths.reshape(-1, 12)
        return np.where(whole, self.by_month(self.rain), np.nan)

    def steps_of(self, first_month: int, last_month: int) -> tuple[int, int]:
        """Return the first and last step of a span of months."""
        start, stop = np.searchsorted(self.month, [first_month, last_month + 1])
        return int(start), int(stop) - 1

    def span(self, steps: int) -> str:
        return f"{steps:,} {self.step}{'' if steps == 1 else 's'}"


def runs(mask: BoolArray, at_least: int = 1) -> list[tuple[int, int]]:
    """Return the start and stop of each run of True, the stop being just past its end."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return edges[edges[:, 1] - edges[:, 0] >= at_least].tolist()
