"""Finding the header among title lines, export details and units rows."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from hyeto.records.tables.names import MONTHS, RAIN_ROLES, TIME_ROLES, fold, month_named, role
from hyeto.records.tables.spellings import YEAR, YEAR_ACROSS, looks_like_date
from hyeto.records.tables.table import distinct, unescaped
from hyeto.records.tables.units import unit_in

Row = Sequence[str]
HEAD_ROWS = 300
_ROWS_UNDER_HEADER = 12
_NARROW = {0xFF01 + code: 0x21 + code for code in range(94)}  # Full-width ASCII.
_ROWS_OF_A_TABLE = 60
_MISTYPED = r"\d{1,4}[-/.]\w{1,3}[-/.]\w{1,5}"


class Header(NamedTuple):
    """The column names and their units, the header's row, and the first row of data."""

    names: list[str]
    units: dict[str, str]
    row: int
    first: int


def header_by_names(rows: Sequence[Row]) -> Header | None:
    """Return the row that names a time column and has times under it."""
    ranked: list[tuple[tuple[int, ...], int, int]] = []
    stop = len(rows)
    for index, row in enumerate(rows):
        if index > stop:
            break
        if len(_filled(row)) < 2 or (_is_data(row) and not _has_years(row)):
            continue
        first = _first_data_row(rows, index)
        if first is not None:
            fits = len(_filled(row)) >= len(_filled(rows[first])) - 2
            # In order of weight; the last two prefer the row nearest its data, then the earlier.
            rank = (fits, names_rain(row), not _is_units(row), index - first, -index)
            ranked.append((rank, index, first))
            stop = first + _ROWS_OF_A_TABLE
    return _header(rows, *max(ranked)[1:]) if ranked else None


def header_by_dates(rows: Sequence[Row]) -> Header | None:
    """Return the row over the first run of dates, or made-up names where there is none."""
    filled = [index for index, row in enumerate(rows) if _filled(row)]
    columns = [_date_position(rows[index]) for index in filled]
    for length in (5, 2, 1):
        for at in range(len(filled) - length + 1):
            column, first = columns[at], filled[at]
            if column is None or len(set(columns[at : at + length])) > 1:
                continue
            over = [i for i in filled[max(at - 3, 0) : at] if _could_name(rows[i], rows[first])]
            if over:
                best = max(over, key=lambda i: (names_rain(rows[i]), not _is_units(rows[i]), i))
                return _header(rows, best, first)
            return Header(_made_up_names([rows[i] for i in filled[at:]]), {}, first, first)
    return None


def header_by_numbers(rows: Sequence[Row]) -> Header | None:
    """Return the first row of words that has a row of numbers under it."""
    for index, (row, below) in enumerate(pairwise(rows)):
        words, numbers = (
            [cell for cell in cells if re.match(r"-?\d", cell)] for cells in (row, below)
        )
        if len(_filled(row)) > 1 and len(below) == len(row) and len(numbers) > 1 and not words:
            return _header(rows, index, index + 1)
    return None


def header_by_positions(rows: Sequence[Row]) -> Header | None:
    """Return the row that names latitude and longitude, as over a list of stations."""
    for index, row in enumerate(rows[:_ROWS_UNDER_HEADER]):
        if {"latitude", "longitude"} <= set(map(role, row)):
            below = [at for at in range(index + 1, len(rows)) if _filled(rows[at])]
            if below and all(len(rows[at]) == len(row) for at in below):
                return _header(rows, index, below[0])
    return None


FINDERS = (header_by_names, header_by_positions, header_by_dates, header_by_numbers)


def names_rain(row: Row) -> bool:
    """Say whether a header has a column of rain, or a column for each month."""
    return _has_months(row) or any(role(cell) in RAIN_ROLES for cell in row)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def _has_months(row: Row) -> bool:
    return len({month_named(cell) for cell in row[:60]} - {None}) >= 3


def _has_years(row: Row) -> bool:
    """Say whether one year follows another across a row that starts with no number."""
    years = [int(cell[:4]) for cell in row[1:5] if re.fullmatch(YEAR_ACROSS, cell)]
    steps = {later - year for year, later in pairwise(years)}
    return steps in ({1}, {-1}) and not re.search(r"\d", row[0]) and fold(row[0]) not in MONTHS


def _is_data(row: Row) -> bool:
    return any(looks_like_date(cell) or re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in row[:8])


def _is_units(row: Row) -> bool:
    return not names_rain(row) and any(len(cell) < 9 and unit_in(cell) for cell in row)


def _first_data_row(rows: Sequence[Row], header: int) -> int | None:
    roles = [role(cell) for cell in rows[header]]
    times = [column for column, kind in enumerate(roles) if kind in TIME_ROLES]
    across = _has_months(rows[header]) or _has_years(rows[header])
    if not times and not across:
        return None
    in_parts = across or any(roles[column] != "date" for column in times)
    below = [index for index in range(header + 1, len(rows)) if _filled(rows[index])]
    for index in below[:_ROWS_UNDER_HEADER]:
        row = rows[index]
        cells = [row[column] for column in times if column < len(row)] or _filled(row)[:1]
        if len(row) > 1 and any(_is_time(cell, in_parts) for cell in cells):
            # A column named mm may be the rain, and then earlier rows show by their dates alone.
            if (position := _date_position(row)) is None:
                return index
            return next(at for at in below if _date_position(rows[at]) == position)
    return None


def _is_time(cell: str, in_parts: bool) -> bool:
    if in_parts and (re.fullmatch(r"\d+([/-]\d+|\.0)?", cell) or fold(cell) in MONTHS):
        return True
    if in_parts and re.fullmatch(r"\d\d?\W\w{3}|\w{3}\W\d\d?", cell):
        return True
    # A mistyped date counts too, so that its row is reported and not skipped as part of the header.
    return looks_like_date(cell) or bool(re.fullmatch(rf"\d{{3,14}}([.,]\d+)?|{_MISTYPED}", cell))


def _date_position(row: Row) -> int | None:
    if len(row) < 2:
        return None
    position = next((at for at, cell in enumerate(row[:12]) if looks_like_date(cell)), None)
    return 0 if position is None and len(row) > 2 and re.fullmatch(YEAR, row[0]) else position


def _could_name(row: Row, data: Row) -> bool:
    wide = len(_filled(row)) >= len(_filled(data)) - 1 and any(row[1:])
    return wide and not _is_data(row) and len(_filled(row)) <= len(data)


def _made_up_names(rows: Sequence[Row]) -> list[str]:
    """Name the columns of a table that has no header; dates in parts are known by the width."""
    width = len(rows[0])
    names = [f"column {number}" for number in range(1, width + 1)]
    if not re.fullmatch(YEAR, rows[0][0]):
        return names
    if not all(row[1].isdigit() and int(row[1]) <= 12 for row in rows[:24] if len(row) == width):
        months = "year jan feb mar apr may jun jul aug sep oct nov dec annual"
        return months.split()[:width] if width in (13, 14) else names
    if width == 33:
        return ["year", "month", *map(str, range(1, 32))]
    parts = ["year", "month", "day"][: width - 1]
    return parts + names[len(parts) :]


def _header(rows: Sequence[Row], index: int, first: int) -> Header:
    names = [unescaped(" ".join(cell.translate(_NARROW).split())) for cell in rows[index]]
    names[0] = re.sub(r"^(#|//)\s*", "", names[0])
    data = rows[first]
    if len(data) == len(names) + 1 and role(names[0]) == "date" and looks_like_date(data[1]):
        names.insert(0, "")  # R leaves its column of row names out of the header.
    under = [row for row in rows[index + 1 : first] if len(row) > 1]
    units = [" ".join(_filled(cells)) for cells in zip_longest(*under, fillvalue="")]
    over = rows[index - 1] if index else ()
    if _is_units(names) and names_rain(over) and len(over) <= len(names):
        # Only the date is named on this row: the other names stand above their units.
        units = names
        tops = [""] * (len(names) - len(over)) + list(over)
        names = [
            top if top and role(name) != "date" else name
            for top, name in zip(tops, units, strict=True)
        ]
    for column, name in enumerate(names):
        # A header on two rows may have a column's name in either of them.
        if not name and column < len(over) and role(over[column]) in TIME_ROLES:
            names[column] = over[column]
        elif not name and column < len(units):
            names[column] = units[column]
    names = distinct(name or f"Unnamed: {column}" for column, name in enumerate(names))
    return Header(names, dict(zip(names, units, strict=False)), index, first)
