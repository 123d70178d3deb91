"""A run of whole months that comes once a year. Months are counted from January 1970."""

import calendar
import re
from typing import NamedTuple, Self

import numpy as np

from hyeto.core.arrays import IntArray
from hyeto.core.errors import InputError
from hyeto.records.tables.names import MONTHS, fold

_INITIALS = "JFMAMJJASOND" * 2


class Season(NamedTuple):
    """`first` is 0 for January. A season's year is that of its first month."""

    first: int
    length: int

    @classmethod
    def of_initials(cls, text: str) -> Self | None:
        """Return the season of initials such as NDJ; any two or more in a row name only one."""
        initials = text.strip().upper()
        known = initials in _INITIALS and 2 <= len(initials) <= 12
        return cls(_INITIALS.index(initials), len(initials)) if known else None

    @classmethod
    def parse(cls, text: object) -> Self:
        """Return the season written as OND, Oct-Dec, 10-12, October or 10."""
        words = [word for word in fold(str(text).lower()).split() if word != "to"]
        ends = [
            int(word) if re.fullmatch(r"\d\d?", word) else MONTHS.get(word, 0) for word in words
        ]
        if len(ends) in (1, 2) and all(1 <= month <= 12 for month in ends):
            return cls(ends[0] - 1, (ends[-1] - ends[0]) % 12 + 1)
        if season := cls.of_initials(str(text)):
            return season
        raise InputError(
            f"Cannot read --season {str(text)[:40]!r}. Give the initials of months in a row, such "
            "as OND or DJF, or a month or two, such as Jul or Nov-Mar."
        )

    def __str__(self) -> str:
        if self.length == 1:
            return calendar.month_abbr[self.first + 1]
        return _INITIALS[self.first : self.first + self.length]

    @property
    def last(self) -> int:
        return (self.first + self.length - 1) % 12

    def starts(self, years: IntArray) -> IntArray:
        return (years - 1970) * 12 + self.first

    def year_after(self, month: int) -> int:
        """Return the year of the first season that starts after a month."""
        return 1970 + (month - self.first) // 12 + 1

    def in_words(self, year: int | None = None) -> str:
        """Return such as "November 2020 to January 2021"."""
        first, last = (calendar.month_name[month + 1] for month in (self.first, self.last))
        if year is not None:
            crosses = self.last < self.first
            first, last = f"{first} {year}" if crosses else first, f"{last} {year + crosses}"
        return last if self.length == 1 else f"{first} to {last}"


def month_dates(months: IntArray) -> np.ndarray:
    """Return the first day of each month."""
    return np.asarray(months).astype("datetime64[M]").astype("datetime64[s]")
