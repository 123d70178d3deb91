"""One column of dates, however they are written. The whole column decides what is ambiguous."""

import datetime
import re
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.records.days import DAY_S, first_days, months_of
from hyeto.records.limits import FIRST_YEAR, LAST_YEAR
from hyeto.records.tables.cells import read_numbers
from hyeto.records.tables.spellings import CLOCK, PACKED_TIME, spell_clock, spell_date
from hyeto.records.tables.table import Table

_LENGTHS_OF_MONTHS = 4
_EXCEL_EPOCH_S = -25569 * DAY_S


class Dates(NamedTuple):
    """Each row's date and time as written; NaN where a row has none.

    `days` count from 1970. `offsets` are the seconds by which the clock is ahead of UTC. A date
    that does not exist, such as 30 February, is `unreal` and stands at the end of its month.
    """

    days: FloatArray
    seconds: FloatArray
    offsets: FloatArray
    unreal: BoolArray
    monthly: bool = False

    @classmethod
    def of_days(cls, days: FloatArray) -> Self:
        seconds, offsets, unreal = (np.broadcast_to(x, len(days)) for x in (0.0, np.nan, False))
        return cls(days, seconds, offsets, unreal)

    @classmethod
    def of_seconds(cls, seconds: FloatArray) -> Self:
        days = seconds / DAY_S
        rest = np.floor(days, out=days) * -DAY_S
        rest += seconds
        return cls.of_days(days)._replace(seconds=rest) if rest.any() else cls.of_days(days)

    @classmethod
    def of_parts(cls, year: FloatArray, month: FloatArray, day: FloatArray | None) -> Self:
        valid = (np.abs(year) < 1e5) & np.isin(month, range(1, 13))
        if day is not None:
            valid &= np.isin(day, range(1, 32))
        months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
        # Long tables repeat their months, so each is looked up.
        earliest = months.min(initial=0)
        starts = first_days(np.arange(earliest, months.max(initial=0) + 2))
        first, length = starts[months - earliest], np.diff(starts)[months - earliest]
        days = first + (0 if day is None else np.minimum(day, length) - 1)
        dates = cls.of_days(np.where(valid, days, np.nan))
        return dates._replace(monthly=True) if day is None else dates._replace(unreal=day > length)

    @classmethod
    def of_year_and_day(cls, year: FloatArray, day: FloatArray) -> Self:
        first, following = (cls.of_parts(year + n, np.ones(len(year)), None).days for n in (0, 1))
        days = np.where((day >= 1) & (day <= 366), first + day - 1, np.nan)
        return cls.of_days(np.minimum(days, following - 1))._replace(unreal=days >= following)

    @property
    def wall(self) -> IntArray:
        """The seconds since 1970 on the clock as written."""
        wall = self.days * DAY_S
        wall += self.seconds
        return wall.astype(np.int64)

    def with_day(self, day: FloatArray) -> Self:
        """Set the day of the month, unless these dates already differ by more than month ends."""
        dated, months = np.isfinite(self.days), months_of(np.nan_to_num(self.days))
        if len(np.unique((self.days - first_days(months))[dated])) > _LENGTHS_OF_MONTHS:
            return self
        return self.of_parts(np.where(dated, months // 12 + 1970, np.nan), months % 12 + 1.0, day)

    def take(self, rows: IntArray | BoolArray | slice) -> Self:
        columns = self.days[rows], self.seconds[rows], self.offsets[rows], self.unreal[rows]
        return type(self)(*columns, self.monthly)


def read_dates(table: Table, column: str, date_format: str | None, notes: list[str]) -> Dates:
    """Return the dates in a column."""
    cells = table.frame[column]
    if pd.api.types.is_datetime64_any_dtype(cells):
        if not re.match(r"%Y-%d|YYYY-DD", date_format or ""):
            return _from_timestamps(pd.DatetimeIndex(cells))
        cells = cells.astype("str").fillna("")  # They only looked like ISO dates.
    if cells.dtype != "str":
        cells = cells.map("{:.15g}".format, na_action="ignore").astype("str").fillna("")
    order = _order_in(date_format or f"{column} {table.units.get(column, '')}")
    if date_format and not order:
        return _from_format(cells, _as_directives(date_format), table, notes)
    if re.match(PACKED_TIME, cells.iloc[0]):
        cells = cells.str.replace(PACKED_TIME, r"\1\2", regex=True)
    if not date_format and (dates := _from_iso(cells) or _from_count(cells, table, notes)):
        return dates
    return _from_spellings(cells, order, table, notes)


def with_clock(dates: Dates, cells: pd.Series) -> Dates:
    """Add times of day, written as 09:30, 9:30 pm, 0930 or 9."""
    codes, spellings = cells.astype("str").fillna("").str.removesuffix(".0").factorize()
    texts = spellings.tolist()
    if any(text.isdigit() and len(text) > 2 for text in texts):
        texts = [text.zfill(4) if text.isdigit() else text for text in texts]
    seconds, offsets = np.array([spell_clock(text) for text in texts]).T
    return dates._replace(seconds=np.nan_to_num(seconds)[codes], offsets=offsets[codes])


def in_centuries(years: FloatArray, table: Table, notes: list[str]) -> FloatArray:
    """Complete two-digit years: the latest is not in the future, and rows in order stay so."""
    short = years < 100
    if not short.any():
        return years
    this_year = datetime.date.today().year
    full = this_year - (this_year - years[short]) % 100
    unwrapped = np.unwrap(years[short], period=100)
    steps = np.diff(unwrapped)
    if (steps >= 0).all() or (steps <= 0).all():
        full = unwrapped - unwrapped.max() + full[unwrapped.argmax()]
    notes.append(f"{table.source}: two-digit years were read as starting in {full.min():.0f}.")
    years = years.copy()
    years[short] = full
    return years


def _from_timestamps(times: pd.DatetimeIndex) -> Dates:
    def seconds(index: pd.DatetimeIndex) -> FloatArray:
        whole = index if index.unit == "s" else index.round("s").as_unit("s")
        values = whole.asi8.astype(float)
        values[index.isna()] = np.nan
        return values

    wall = seconds(times.tz_localize(None) if times.tz else times)
    dates = Dates.of_seconds(wall)
    return dates._replace(offsets=wall - seconds(times.tz_convert(None))) if times.tz else dates


def _from_iso(cells: pd.Series) -> Dates | None:
    text = pa.array(cells)
    try:
        pc.cast(text[:1], pa.timestamp("s"))
        times = pc.cast(pc.if_else(pc.equal(text, ""), None, text), pa.timestamp("s"))
    except pa.ArrowInvalid:
        return None
    return Dates.of_seconds(np.asarray(pc.cast(times, pa.int64()), dtype=float))


def _from_count(cells: pd.Series, table: Table, notes: list[str]) -> Dates | None:
    """Read dates that are one number: packed digits, Unix time or a spreadsheet's day count."""
    if not re.fullmatch(r"-?\d+([.,]\d+)?", cells.iloc[0]):
        return None
    numbers = read_numbers(cells).values
    size = np.nanmedian(np.abs(numbers))

    def starts_with_year(digits: int) -> bool:
        return bool(FIRST_YEAR < size / 10 ** (digits - 4) < LAST_YEAR)

    for digits in filter(starts_with_year, (8, 10, 12, 14)):  # YYYYMMDD, then hh, mm and ss.
        date, clock = np.divmod(numbers * 10 ** (14 - digits), 1e6)
        dates = Dates.of_parts(date // 10000, date // 100 % 100, date % 100)
        if np.isfinite(dates.days).mean() > 0.7:
            seconds = clock // 10000 * 3600 + clock // 100 % 100 * 60 + clock % 100
            return dates._replace(seconds=seconds)
    if size > 1e8:  # Unix time, in seconds or in milliseconds.
        dates = Dates.of_seconds(numbers / (1000 if size > 1e11 else 1))
        return dates._replace(offsets=np.zeros(len(numbers)))
    # A year and its day, as in 19365, skip numbers that a count of days would pass through.
    # DSSAT's weather files are dated so, and mark their header with @.
    year, day = np.divmod(numbers, 1000)
    shown = len(pd.unique(numbers)) > 366 or table.names[0].startswith("@")
    if starts_with_year(7) or (size < 1e5 and shown and np.nanmax(day) <= 366):
        return Dates.of_year_and_day(in_centuries(year, table, notes), day)
    if LAST_YEAR < size < 1e5:
        return Dates.of_seconds(np.round(numbers * DAY_S) + _EXCEL_EPOCH_S)
    return None


def _order_in(text: str) -> str | None:
    """Return the order, such as "dmy", of a format or of a header such as "Date (dd/mm/yyyy)"."""
    part = r"(?:%([dmy])|([dmyaj])+)"
    found = re.search(rf"(?<![a-z%]){part}[-/.]{part}[-/.]{part}(?![a-z])", text.lower())
    order = "".join(filter(None, found.groups())) if found else ""
    order = order.replace("a", "y").replace("j", "y" if "d" in order else "d")
    return order if order in ("dmy", "mdy", "ymd") else None


def _as_directives(date_format: str) -> str:
    if "%" not in date_format:
        for letters, directive in {"yyyy": "%Y", "yy": "%y", "mm": "%m", "dd": "%d"}.items():
            date_format = re.sub(letters, directive, date_format, flags=re.IGNORECASE)
    return date_format


def _from_format(cells: pd.Series, date_format: str, table: Table, notes: list[str]) -> Dates:
    try:
        times = pd.to_datetime(cells, format=date_format, errors="coerce", utc="%z" in date_format)
    except (ValueError, re.error) as error:
        raise table.error(f"--date-format {date_format!r} cannot be used: {error}") from None
    dates = _from_timestamps(pd.DatetimeIndex(times))
    if "%y" not in date_format:
        return dates
    year, month, day = (
        getattr(times.dt, part).to_numpy(float) for part in ("year", "month", "day")
    )
    dated = Dates.of_parts(in_centuries(year % 100, table, notes), month, day)
    return dates._replace(days=dated.days, unreal=dated.unreal)


def _from_spellings(cells: pd.Series, order: str | None, table: Table, notes: list[str]) -> Dates:
    """Read each distinct date and each distinct time once: long tables repeat both."""
    cells, clocks = _split_clocks(cells)
    codes, spellings = cells.factorize()
    spelt = np.array([spell_date(text) or (np.nan,) * 4 for text in spellings.tolist()], float)
    numbers, unordered = spelt[:, :3], spelt[:, 3] == 0
    if unordered.any():
        first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
        order = order or _decide_order(numbers[unordered], first_rows[unordered], cells, table)
        numbers[unordered] = numbers[unordered][:, [order.index(part) for part in "ymd"]]
        if _were_swapped(numbers, spelt[:, 3] == 1):
            numbers[~unordered] = numbers[~unordered][:, [0, 2, 1]]
            notes.append(
                f"{table.source}: days and months that a spreadsheet had swapped were put back."
            )
    if (numbers[:, 0] < 100).any():
        # The same spelling may stand for dates a century apart.
        numbers, codes = numbers[codes], np.arange(len(codes))
    year, month, day = numbers.T
    monthly = np.count_nonzero(day == 0) > np.count_nonzero(day > 0)
    if monthly:
        year = np.where(day == 0, year, np.nan)
    dates = Dates.of_parts(in_centuries(year, table, notes), month, None if monthly else day)
    return dates.take(codes) if clocks is None else with_clock(dates.take(codes), clocks)


def _split_clocks(cells: pd.Series) -> tuple[pd.Series, pd.Series | None]:
    """Return the dates, and the times of day that follow them, if any do."""
    text = pa.array(cells)
    starts = np.asarray(pc.find_substring_regex(text, rf"[T\s,_-]+{CLOCK}"))
    if starts.max() < 0:
        return cells, None
    dates, clocks = text, pa.repeat(pa.scalar("", text.type), len(text))
    for start in np.flatnonzero(np.bincount(starts.clip(0, 40))[1:]) + 1:
        # Positions count bytes, so the cells are cut as bytes.
        here = starts == start
        raw = pc.if_else(here, text, "").cast(pa.large_binary())
        dates = pc.if_else(here, pc.binary_slice(raw, 0, start).cast(text.type), dates)
        clocks = pc.if_else(here, pc.binary_slice(raw, start, 99).cast(text.type), clocks)
    return pd.Series(dates, dtype="str"), pd.Series(pc.utf8_ltrim(clocks, "T \t,_-"), dtype="str")


def _were_swapped(numbers: FloatArray, converted: BoolArray) -> bool:
    """Say whether a spreadsheet took days up to the 12th for months, and left the rest as text."""
    if not converted.any() or (numbers[converted, 2] > 12).any():
        return False
    swapped = np.where(converted[:, None], numbers[:, [0, 2, 1]], numbers)
    runs = [np.abs(np.diff(Dates.of_parts(*parts.T).days)) == 1 for parts in (numbers, swapped)]
    return bool(runs[1].sum() > runs[0].sum() + 3)


def _decide_order(numbers: FloatArray, rows: IntArray, cells: pd.Series, table: Table) -> str:
    first, second, third = numbers.T
    short_years = (third < 100).all()
    if (
        short_years
        and (third <= 31).all()
        and _changes(third) > 2 * _changes(first) + 2 * _changes(second)
    ):
        return "ymd"
    day_first, month_first = first > 12, second > 12
    if day_first.any() and month_first.any():
        rare, usual = sorted([rows[day_first], rows[month_first]], key=len)
        raise table.error(
            f"{cells.iloc[rare[0]]!r} and {cells.iloc[usual[0]]!r} put the day and the month in "
            "different orders. Write all the dates one way.",
            rare[0],
        )
    if day_first.any() or month_first.any():
        return "dmy" if day_first.any() else "mdy"
    # Firsts of the month over several years cannot be the first days of each January.
    if len(set(third)) > 1 and (first == 1).all() != (second == 1).all():
        return "dmy" if (first == 1).all() else "mdy"
    if table.dialect.date_order:
        return table.dialect.date_order
    year = "%y" if short_years else "%Y"
    shown = int(np.argmax(first != second))
    raise table.error(
        f"{cells.iloc[rows[shown]]!r} could have the day or the month first, and no date in the "
        f"column settles it. Pass --date-format %d/%m/{year} or --date-format %m/%d/{year}.",
        rows[shown],
    )


def _changes(numbers: FloatArray) -> int:
    return int(np.count_nonzero(np.diff(numbers)))
