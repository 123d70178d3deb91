"""Consecutive days on a climate model's calendar, or consecutive months on any."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.days import first_days, month_lengths, months_of
from hyeto.records.record import Record

_COMMON = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_MONTH_STARTS = {
    name: np.cumsum([0, *lengths])
    for name, lengths in {
        "noleap": _COMMON,
        "all_leap": (31, 29, *_COMMON[2:]),
        "360_day": (30,) * 12,
        "month": (1,) * 12,
    }.items()
}


def step_number(calendar: str, year: IntArray, month: IntArray, day: IntArray | int) -> IntArray:
    """Count the steps from 1970. A calendar is standard, noleap, all_leap, 360_day or month."""
    if calendar == "standard":
        return first_days((year - 1970) * 12 + month - 1) + day - 1
    starts = _MONTH_STARTS[calendar]
    return (year - 1970) * starts[-1] + starts[month - 1] + (day - 1) * (calendar != "month")


@dataclass(frozen=True)
class Timeline:
    """`size` steps, from the one whose `step_number` is `first`."""

    calendar: str
    first: int
    size: int

    @classmethod
    def of_record(cls, record: Record) -> Self:
        calendar = "standard" if record.step == "day" else "month"
        return cls(calendar, -record.step_at(record.dates[0].replace(1970, 1, 1)), len(record))

    @classmethod
    def spanning(cls, calendar: str, numbers: IntArray) -> Self:
        return cls(calendar, int(numbers.min()), int(np.ptp(numbers)) + 1)

    @property
    def daily(self) -> bool:
        return self.calendar != "month"

    @property
    def numbers(self) -> IntArray:
        return self.first + np.arange(self.size)

    @cached_property
    def parts(self) -> tuple[IntArray, IntArray, IntArray]:
        """Each step's year, month and day."""
        if self.calendar == "standard":
            months = months_of(self.numbers)
            return months // 12 + 1970, months % 12 + 1, self.numbers - first_days(months) + 1
        starts = _MONTH_STARTS[self.calendar]
        years, within = np.divmod(self.numbers, starts[-1])
        month = np.searchsorted(starts, within, side="right")
        return years + 1970, month, within - starts[month - 1] + 1

    @property
    def year(self) -> IntArray:
        return self.parts[0]

    @property
    def month(self) -> IntArray:
        return self.parts[1]

    @property
    def years(self) -> str:
        return f"{self.year[0]}-{self.year[-1]}"

    @property
    def fraction(self) -> FloatArray:
        """How far through its year the middle of each step lies."""
        january = np.ones(self.size, int)
        start, end = (step_number(self.calendar, self.year + n, january, 1) for n in (0, 1))
        return (self.numbers - start + 0.5) / (end - start)

    @property
    def days(self) -> IntArray:
        """The days in each step; a month has those of the real one."""
        if self.daily:
            return np.ones(self.size, int)
        return month_lengths(self.numbers)

    @property
    def labels(self) -> list[str]:
        """ISO dates, as text because 30 February is among them in some calendars."""
        return [f"{y:04d}-{m:02d}-{d:02d}" for y, m, d in np.transpose(self.parts).tolist()]

    def rows_between(self, first: tuple[int, int, int], last: tuple[int, int, int]) -> slice:
        """Return the steps from one year, month and day to another, both included."""
        order = np.array([10_000, 100, 1])
        keys = order @ self.parts
        return slice(*np.searchsorted(keys, [order @ first, order @ last + 1]).tolist())

    def __getitem__(self, rows: slice) -> Self:
        start, stop, _ = rows.indices(self.size)
        return replace(self, first=self.first + start, size=max(stop - start, 0))
