"""Tables with months, days or years across, or a row per element, reshaped to a row per date."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from hyeto.records.options import ReadOptions
from hyeto.records.tables.cells import read_numbers
from hyeto.records.tables.matching import closest
from hyeto.records.tables.names import MONTHS, TIME_ROLES, fold, month_named, role
from hyeto.records.tables.spellings import YEAR, YEAR_ACROSS, spell_date
from hyeto.records.tables.table import Table, quoted

VALUE = "value"
_MAX_ELEMENTS = 100
_SHORT_MONTHS = "[JE] F M A M J J A S O N D|I II III IV V VI VII VIII IX X XI XII"


def as_long(table: Table, options: ReadOptions, notes: list[str]) -> Table:
    """Return the table with a row per date and a column per variable."""
    if not closest(options.rain, table.names):
        table = _unfold(table, notes)
    return _spread_elements(table, options)


def _unfold(table: Table, notes: list[str]) -> Table:
    parts = {role(name) for name in table.with_role(*TIME_ROLES)}
    months = _month_columns(table.names)
    if len(set(months.values())) >= 3 and not _has_full_dates(table):
        return _unfold_months(table, months, notes)
    if "day" not in parts and (days := _numbered(table, 31)) and _rows_are_months(table, days):
        return _melt(table, "day", days)
    if months := _numbered(table, 12):
        named = _with_rows_named(table, [name for name in table.names if name not in months])
        if named.with_role("year") and not named.with_role("date", "month", "day of year"):
            return _unfold_months(named, months, notes)
    years = {name: int(name[:4]) for name in table.names if re.fullmatch(YEAR_ACROSS, name)}
    if len(years) > 1 and "year" not in parts and not _has_full_dates(table):
        return _unfold_years(table, years)
    return table


def _month_columns(names: list[str]) -> dict[str, int]:
    """Return the month of each column that has one; among twelve, its place can tell."""
    months = {name: month for name in names if (month := month_named(name))}
    for at in range(len(names) - 11):
        placed = {name: month for month, name in enumerate(names[at : at + 12], start=1)}
        short = " ".join(name.split(" (")[0].upper() for name in placed)
        # Other languages share some names, with unknown ones between them.
        holes = len(months) > 2 and np.ptp(list(months.values())) >= len(months)
        if re.fullmatch(_SHORT_MONTHS, short) or (holes and months.items() <= placed.items()):
            return placed
    return months


def _has_full_dates(table: Table) -> bool:
    for name in table.with_role(*TIME_ROLES, "identifier"):
        cells = table.frame[name].iloc[:20].astype("str").fillna("")
        dated = [cell for cell in cells if re.search(YEAR, cell) and spell_date(cell[:10])]
        if len(dated) > len(cells) / 2:
            return True
    return False


def _numbered(table: Table, count: int) -> dict[str, int]:
    """Return the columns named alike but for the numbers 1 to `count`, as Day01 to Day31."""
    families: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for name in table.names:
        found = re.fullmatch(r"(\D*)(\d\d?)(?:st|nd|rd|th)?(\D*)", name)
        if found and role(f"{found[1]} {found[3]}") != "flag":
            families[found[1], found[3]][name] = int(found[2])
    whole = list(range(1, count + 1))
    return next((family for family in families.values() if sorted(family.values()) == whole), {})


def _rows_are_months(table: Table, days: dict[str, int]) -> bool:
    """Tell days from 31 numbered gauges: five months in twelve have no rain on the 31st."""
    if not _has_full_dates(table) or table.dialect.columns:
        return True
    first, last = (
        np.count_nonzero(read_numbers(table.frame[name]).values >= 0)
        for name, day in days.items()
        if day in (1, 31)
    )
    return bool(min(first, last) < 0.7 * max(first, last)) or role(next(iter(days))[:-1]) == "day"


def _unfold_months(table: Table, months: dict[str, int], notes: list[str]) -> Table:
    if len(months) > len(set(months.values())):
        raise table.error(f"months repeat in the columns {quoted(list(months))}. Keep one set.")
    table = _with_rows_named(table, [name for name in table.names if name not in months])
    if not table.with_role("year"):
        table = table.with_frame(table.frame.assign(year=_years_in_titles(table, months, notes)))
    long = _melt(table, "month", months)
    year = long.with_role("year")[0]
    order = list(months.values())
    if order in (sorted(order), sorted(order, reverse=True)):
        return long
    # A water year runs across New Year, and agencies differ on which end it is named after.
    starts = long.frame[year].astype("str").str.extract(r"^(\d{4}) ?[-/] ?\d{2,4}$")[0]
    if starts.isna().all():
        raise table.error(
            f"the months start with {next(iter(months))!r}, so a row spans two years. Name both in "
            f"the column {year!r}, as in 1990/91."
        )
    years = starts.astype(float) + (long.frame["month"].to_numpy() < order[0])
    return long.with_frame(long.frame.assign(**{year: years}))


def _with_rows_named(table: Table, others: list[str]) -> Table:
    """Name the column of years or of days beside the months, whatever its header says."""
    named = {role(name) for name in others}
    for name in others:
        text = table.frame[name].iloc[:28].astype("str").fillna("").str.removesuffix(".0")
        if "day" not in named and text.tolist()[:3] in (["1", "2", "3"], ["01", "02", "03"]):
            if role(name) == "date" or "year" not in named:
                above = [*table.above, [name]]
                frame = table.frame.rename(columns={name: "day"})
                return replace(table.with_frame(frame), above=above)
        elif not named & {"year", "day"} and text.str.fullmatch(rf"{YEAR}([-/]\d+)?").mean() > 0.5:
            return table.with_frame(table.frame.rename(columns={name: "year"}))
    return table


def _years_in_titles(table: Table, months: dict[str, int], notes: list[str]) -> pd.Series:
    """Return each row's year, for days down and months across under a title that gives it."""
    days = table.with_role("day")
    if not days:
        raise table.error("there is a column for each month but none of years. Name it 'Year'.")
    years = pd.Series(np.nan, index=table.frame.index)
    is_day = np.isin(read_numbers(table.frame[days[0]]).values, range(1, 32))
    for line, row in table.frame[~is_day].astype("str").fillna("").iterrows():
        # A row of totals may hold a number that looks like a year.
        if np.isfinite(read_numbers(row[list(months)]).values).sum() < 3:
            years[line] = _one_year([" ".join(row)])
    titles = [" ".join(row) for row in reversed(table.above)]
    first = _one_year([table.stem] if re.fullmatch(YEAR, table.stem) else [*titles, table.stem])
    if np.isnan(first):
        raise table.error(
            "days run down and months across, but no year is given. Add a title line with it."
        )
    notes.append(f"{table.source}: the year {first:.0f} was taken from the title or the name.")
    return years.ffill().fillna(first)


def _one_year(texts: list[str]) -> float:
    for text in texts:
        found = set(re.findall(rf"(?<![\d.,/-]){YEAR}(?![\d/-]|[.,]\d| ?m\b)", text))
        if len(found) == 1:
            return float(found.pop())
    return np.nan


def _unfold_years(table: Table, years: dict[str, int]) -> Table:
    long = _melt(table, "year", years)
    if long.with_role("month", "day of year"):
        return long
    filled = (name for name in long.names if long.frame[name].iloc[0] != "")
    name = (long.with_role("date", "day") or [next(filled)])[0]
    cells = long.frame[name].astype("str").fillna("")
    if fold(cells.iloc[0]) in MONTHS:
        return long.with_frame(long.frame.rename(columns={name: "month"}))
    if {"1", "365"} <= set(cells):
        return long.with_frame(long.frame.rename(columns={name: "day of year"}))
    dated = (cells + " " + long.frame["year"].astype("str")).where(cells != "", "")
    return long.with_frame(long.frame.drop(columns=[name, "year"]).assign(date=dated))


def _melt(table: Table, part: str, across: dict[str, int]) -> Table:
    """Give each cell of the columns across its own row. Totals beside them are dropped."""
    frame, flag = table.frame, table.dialect.flag
    kept = [name for name in table.names if name not in across and _is_label(table, name)]
    rows = np.repeat(np.arange(len(frame)), len(across))
    cells = rows + np.tile(np.arange(len(across)) * len(frame), len(frame))

    def stacked(names: list[str]) -> pd.Series:
        columns = [frame[name] for name in names]
        if len({column.dtype for column in columns}) > 1:
            columns = [column.astype("str").fillna("") for column in columns]
        return pd.concat(columns).iloc[cells]

    long = frame[kept].iloc[rows].assign(**{part: np.tile(list(across.values()), len(frame))})
    long[VALUE] = stacked(list(across)).array
    if flag and set(flags := [flag.format(name) for name in across]) <= set(table.names):
        long[flag.format(VALUE)] = stacked(flags).array
    first = next(iter(across))
    return replace(table.with_frame(long), units={VALUE: table.units.get(first) or first})


def _is_label(table: Table, name: str) -> bool:
    if role(name) in (*TIME_ROLES, "station", "element", "unit", "latitude", "longitude"):
        return True
    if role(name) == "flag" or re.search(r"\d", name):
        return role(name) == "identifier"
    return role(name) == "identifier" or read_numbers(table.frame[name].iloc[:100]).are_text


def _spread_elements(table: Table, options: ReadOptions) -> Table:
    """Give each element its own column, which is empty on the rows of the others."""
    named, values = table.with_role("element"), table.with_role("value")
    if not named or len(values) != 1:
        return table
    frame = table.frame
    codes, elements = frame[named[0]].astype("str").fillna("").factorize()
    if len(elements) == 1 and (options.rain or role(elements[0]) != "weather"):
        return table.with_frame(frame.drop(columns=named[0]))
    if len(elements) > _MAX_ELEMENTS:
        raise table.error(f"{named[0]!r} has over {_MAX_ELEMENTS} elements. Keep the rain's rows.")
    blank = "" if frame[values[0]].dtype == "str" else np.nan
    columns, units = {}, {}
    for code, element in enumerate(elements):
        if element and not table.dialect.ignored([element]):
            columns[element] = frame[values[0]].where(codes == code, blank)
            stated = [
                frame[name].iloc[np.argmax(codes == code)] for name in table.with_role("unit")
            ]
            units[element] = str(stated[0]) if stated else table.units.get(values[0], values[0])
    spread = frame.drop(columns=[named[0], values[0]]).assign(**columns)
    return replace(table.with_frame(spread), units=table.units | units)
