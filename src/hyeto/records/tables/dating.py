"""When each row was measured: the columns that say so, and the rows that have no date."""

import re

import numpy as np
import pandas as pd

from hyeto.core.arrays import BoolArray, FloatArray
from hyeto.records import limits
from hyeto.records.days import DAY_S, first_days, months_of
from hyeto.records.errors import NoTableError
from hyeto.records.options import ReadOptions
from hyeto.records.tables.cells import Kind, read_numbers
from hyeto.records.tables.dates import Dates, in_centuries, read_dates, with_clock
from hyeto.records.tables.dialects import matching
from hyeto.records.tables.layouts import VALUE
from hyeto.records.tables.matching import closest
from hyeto.records.tables.names import MONTHS, TIME_ROLES, fold, role
from hyeto.records.tables.spellings import CLOCK, YEAR, looks_like_date, utc_offset
from hyeto.records.tables.table import Table, quoted

_SUMMARY = r"(?i)tota|sum|som|mean|med|moy|mittel|gemid|av[eg]|normal|max|min|a[nm]n?ual|^#"
_SAMPLE = 40
_FEWEST_MONTHS = 6


def date_rows(
    table: Table, options: ReadOptions, notes: list[str]
) -> tuple[Table, Dates, list[str]]:
    """Return the rows that have a date, their dates, and the columns that gave them."""
    if not len(table):
        raise table.error("there are no rows of data. Export the record again.")
    column, parts = _date_column(table, options), _part_columns(table)
    # A year, a month and a day leave no doubt, so only a time of day makes the column better.
    in_parts = {"year", "month", "day"} <= parts.keys()
    asked = options.date or options.date_format
    if column and (asked or not in_parts or _sample(table, column).str.contains(CLOCK).any()):
        dates, used = read_dates(table, column, options.date_format, notes), [column]
        lacks_day = dates.monthly or VALUE in table.names
        if "day" in parts and lacks_day and not _has_a_row_a_month(table, dates):
            dates, used = dates.with_day(_part(table, parts["day"])), [column, parts["day"]]
    else:
        parts = parts if "year" in parts else _parts_by_values(table)
        dates, used = _from_parts(table, parts, notes)
    dates, clocks = _with_time(dates, table, used)
    _check_undated(table, dates, used, notes)
    dated = np.isfinite(dates.days)
    if not dated.all():
        table, dates = table.where(dated), dates.take(dated)
    return table, dates, used + clocks


def real_rows(
    table: Table, options: ReadOptions, notes: list[str]
) -> tuple[Table, Dates, list[str]]:
    """Return the same for the dates that exist, which must lie within the limits."""
    table, dates, used = date_rows(table, options, notes)
    table, dates = table.where(~dates.unreal), dates.take(~dates.unreal)
    check_span(table, dates.days, used[0])
    return table, dates, used


def check_span(table: Table, days: FloatArray, column: str) -> None:
    """Refuse a date so far from the others that it would stretch the calendar over centuries."""
    low, high = first_days((np.array([limits.FIRST_YEAR, limits.LAST_YEAR + 1]) - 1970) * 12)
    stray = (days < low) | (days >= high)
    why = f"is not between {limits.FIRST_YEAR} and {limits.LAST_YEAR}"
    if not stray.any() and np.ptp(days) > limits.STRAY_YEARS * 365 and len(days) > 6:
        ends = np.partition(days, [2, -3])[[2, -3]]
        stray = np.maximum(ends[0] - days, days - ends[1]) > limits.STRAY_YEARS * 365
        why = f"is more than {limits.STRAY_YEARS} years from the rest"
    if not stray.any():
        stray, why = _out_of_place(days), "is far from the dates above and below it"
    if stray.any():
        row = int(stray.argmax())
        date = str(table.frame[column].iloc[row]).removesuffix(" 00:00:00")
        raise table.error(f"the date '{date}' {why}. Correct or delete it.", row)


def _out_of_place(days: FloatArray) -> BoolArray:
    """Mark a mistyped year: a lone first or last date, written between two neighbouring ones."""
    stray = np.zeros(len(days), dtype=bool)
    for row in (days.argmin(), days.argmax()):
        if 0 < row < len(days) - 1 and 0 < abs(days[row + 1] - days[row - 1]) <= 62:
            stray[row] = np.count_nonzero((days > days[row] - 100) & (days < days[row] + 100)) == 1
    return stray


def _sample(table: Table, name: str) -> pd.Series:
    cells = table.frame[name].iloc[: _SAMPLE * 10].dropna().astype("str")
    return cells[cells != ""].iloc[:_SAMPLE]


def _date_column(table: Table, options: ReadOptions) -> str | None:
    if options.date:
        return table.column(options.date, "--date")
    named = matching(table.dialect.date, table.names) + table.with_role("date")
    if named and (rain := closest(options.rain, table.names)):
        # Of tables side by side, each has its own dates.
        left = table.names[: table.names.index(rain)]
        named = matching(rf"{re.escape(named[0])} \(\d+\)", left)[::-1] + named
    for name in named + table.with_role(*TIME_ROLES):
        sample = _sample(table, name)
        counts = sample.str.fullmatch(r"-?\d{5,}([.,]\d+)?").mean() > 0.5
        if counts or _are_dates(sample) or (options.date_format and name in named):
            return name
    if "year" in _part_columns(table):
        return None
    others = table.with_role("identifier", "other", "hour")[:12]
    dated = [name for name in others if _are_dates(_sample(table, name))]
    return next(iter(dated + named), None)


def _are_dates(sample: pd.Series) -> bool:
    return sum(map(looks_like_date, sample.tolist())) > len(sample) / 2


def _part_columns(table: Table) -> dict[str, str]:
    parts: dict[str, str] = {}
    for name in table.with_role(*TIME_ROLES):
        if role(name) != "date":
            parts.setdefault(role(name), name)
    for name in table.with_role("date") if "month" in parts else ():
        if _sample(table, name).str.fullmatch(r"\d\d?").mean() > 0.5:
            parts.setdefault("day", name)
    return parts


def _parts_by_values(table: Table) -> dict[str, str]:
    """Return the year, month and day that stand side by side under names that are not known."""
    for at, year in enumerate(table.names[:-2]):
        if _sample(table, year).str.fullmatch(YEAR).mean() > 0.9:
            month, day = table.names[at + 1 : at + 3]
            months, days = (set(pd.Series(_part(table, name)).dropna()) for name in (month, day))
            if months == set(range(1, 13)):
                daily = set(range(1, 29)) <= days <= set(range(1, 32)) and table.names[at + 3 :]
                return {"year": year, "month": month} | ({"day": day} if daily else {})
    return {}


def _part(table: Table, name: str) -> FloatArray:
    cells = table.frame[name]
    if role(name) != "month" or cells.dtype != "str":
        numbers = read_numbers(cells)
        return np.where(numbers.kinds == Kind.NUMBER, numbers.values, np.nan)
    codes, spellings = cells.factorize()
    words = (fold(text.removesuffix(".0")) for text in spellings.tolist())
    return np.array([int(w) if w.isdigit() else MONTHS.get(w, np.nan) for w in words], float)[codes]


def _from_parts(table: Table, parts: dict[str, str], notes: list[str]) -> tuple[Dates, list[str]]:
    if "year" not in parts or len(parts) < 2:
        raise NoTableError(
            f"{table.source}: no date column among {quoted(table.names)}. Name the date "
            "column with --date, or give year, month and day columns."
        )

    def carried(part: str) -> FloatArray:
        # People write a year or month once, on its first row.
        values = pd.Series(_part(table, parts[part]))
        blank = (table.frame[parts[part]].astype("str").fillna("") == "").to_numpy()
        return values.where(~blank, values.ffill()).to_numpy()

    by_months = VALUE in table.names and "day" not in parts and table.frame.index.has_duplicates
    year = _part(table, parts["year"]) if by_months else carried("year")
    year = in_centuries(year, table, notes)
    if "month" in parts and "day" in parts:
        month = carried("month")
        if not _has_a_row_a_month(table, Dates.of_parts(year, month, None)):
            dates = Dates.of_parts(year, month, _part(table, parts["day"]))
            return dates, [parts["year"], parts["month"], parts["day"]]
    elif count := parts.get("day of year") or parts.get("day"):
        return Dates.of_year_and_day(year, _part(table, count)), [parts["year"], count]
    return Dates.of_parts(year, _part(table, parts["month"]), None), [parts["year"], parts["month"]]


def _has_a_row_a_month(table: Table, dates: Dates) -> bool:
    """Say whether each station has one row for month after month, so that "Days" is a count."""
    dated = np.isfinite(dates.days)
    months = months_of(dates.days[dated])
    steps = np.diff(np.sort(pd.unique(months)))
    if len(steps) + 1 < _FEWEST_MONTHS or np.median(steps) > 1:
        return False
    rows = table.frame[table.with_role("station")][dated].assign(month=months)
    return bool(rows.duplicated().mean() < 0.1)


def _with_time(dates: Dates, table: Table, used: list[str]) -> tuple[Dates, list[str]]:
    """Add the time of day from a column of its own, and the offset that a header states."""
    clocks = [
        name
        for name in table.with_role("hour", "date")
        if name not in used
        and _sample(table, name).str.fullmatch(rf"\d{{1,4}}(\.0| UTC)?|{CLOCK}.*").mean() > 0.5
    ][:1]
    if clocks and not np.nan_to_num(dates.seconds).any():
        dates = with_clock(dates, table.frame[clocks[0]])
        for name in table.with_role("minute")[:1]:
            dates = dates._replace(seconds=dates.seconds + 60 * np.nan_to_num(_part(table, name)))
    offset = utc_offset(" ".join(f"{name} {table.units.get(name, '')}" for name in used + clocks))
    if stated := table.fact("utc_offset_seconds", r"-?\d+"):
        offset = int(stated)
        if np.isfinite(dates.offsets).any():  # Unix times, of the place's own days and hours.
            local = dates.days * DAY_S + dates.seconds - dates.offsets + offset
            dates = Dates.of_seconds(local)
    elif offset is None and table.dialect.utc:
        offset = 0
    if offset is not None:
        dates = dates._replace(offsets=np.where(np.isnan(dates.offsets), offset, dates.offsets))
    return dates, clocks


def _check_undated(table: Table, dates: Dates, used: list[str], notes: list[str]) -> None:
    """Let titles, totals and footnotes pass, but not a reading whose date is mistyped."""
    undated = np.flatnonzero(np.isnan(dates.days))
    if not len(undated):
        return
    rows = table.frame.iloc[undated].astype("str").fillna("")
    date = rows[used[0]].str.cat(rows[used[1:]], sep=" ").str.strip() if used[1:] else rows[used[0]]
    if len(undated) == len(table):
        raise _not_a_date(table, date.iloc[0], 0)

    readings = _are_readings(rows, used)
    attempted = np.logical_and.reduce([rows[name].str.match(r"\d") for name in used])
    inside = undated < np.flatnonzero(np.isfinite(dates.days))[-1]
    # Under the table stand totals and footnotes, so a mistyped date must look like one there.
    shaped = date.str.fullmatch(r"\d+\W+\w+\W+\d+.*").to_numpy() & (len(used) == 1)
    if (mistyped := readings & attempted & (inside | shaped)).any():
        raise _not_a_date(table, date.iloc[mistyped.argmax()], undated[mistyped.argmax()])

    misplaced_names = sum(cells.isin(set(table.names) - {name}) for name, cells in rows.items())
    if VALUE not in table.names and np.any(misplaced_names >= 2):
        row = undated[np.argmax(misplaced_names >= 2)]
        raise table.error("a second header has its columns in another order. Split the file.", row)
    if (lost := readings & inside & ~rows.index.duplicated()).any():
        place = table.place(undated[lost.argmax()])
        notes.append(f"{place}: rows with values but no date were skipped, {lost.sum()} in all.")


def _are_readings(rows: pd.DataFrame, used: list[str]) -> BoolArray:
    """Say which rows hold a number, and are not labelled as a total, a mean or a comment."""
    has_number, is_summary = np.zeros((2, len(rows)), dtype=bool)
    for name, cells in rows.items():
        is_summary |= cells.str.contains(_SUMMARY).to_numpy()
        if name not in used:
            has_number |= cells.str.fullmatch(r"[\d.,]*\d").to_numpy()
    return has_number & ~is_summary


def _not_a_date(table: Table, text: str, row: int) -> Exception:
    return table.error(
        f"{text[:40]!r} cannot be read as a date. Correct it, or give the form of the dates with "
        "--date-format, such as %d%m%Y.",
        row,
    )
