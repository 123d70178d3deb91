"""Fields in a table: a column per field, or a column of rain per station."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.beyond.fields import plain_name
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.days import (
    first_days,
    month_lengths,
    months_of,
)
from hyeto.records.options import ReadOptions
from hyeto.records.record import Record
from hyeto.records.tables.cells import Kind, read_numbers, without_codes
from hyeto.records.tables.dates import Dates
from hyeto.records.tables.dating import check_span, date_rows
from hyeto.records.tables.matching import by_name
from hyeto.records.tables.names import MEASURE_ROLES, RAIN_ROLES, TIME_ROLES, role
from hyeto.records.tables.stations import find_stations
from hyeto.records.tables.table import Table, quoted
from hyeto.records.tables.units import unit_in


def table_run(table: Table, record: Record, notes: list[str]) -> Run:
    """Return a table's fields. Without a station column, they serve every station."""
    table, dates, used = date_rows(table, ReadOptions(), notes)
    check_span(table, dates.days, used[0])
    places = None
    if table.with_role("station"):
        places = find_stations(table, dates, used, ReadOptions())
    codes = places.codes if places else np.zeros(len(table), int)
    calendar, parts = _calendar(table, dates, codes)
    labels = {*used, *table.with_role("station")}
    free = [name for name in table.names if name not in labels]
    stations = np.array(record.stations)

    named = by_name(record.stations, [plain_name(name) for name in table.names])
    if not places and (named >= 0).any():
        _check_found(table, stations[named < 0].tolist(), "column")
        columns = [table.names[at] for at in named]
        _note_left_out(table, free, columns, notes)
        rain = np.column_stack([_numbers(table, name) for name in columns])
        units = {MODEL_RAIN: _unit(table, columns[0])}
        return Run.of_rows(table.source, table.stem, calendar, parts, {MODEL_RAIN: rain}, units)

    own = np.zeros(len(stations), int)
    if places and (len(places.names) > 1 or len(stations) > 1):
        own = by_name(record.stations, places.names)
        _check_found(table, stations[own < 0].tolist(), "rows")
    # Each station's rows are moved up beside those of the same date and time.
    times = [*parts, dates.seconds]
    _, first, rows = np.unique(times, return_index=True, return_inverse=True, axis=1)
    fields, units, rain_column = {}, {}, MODEL_RAIN
    columns = [name for name in free if _is_field(table, name, codes)]
    _note_left_out(table, free, columns, notes)
    for name in columns:
        values, key = _numbers(table, name), plain_name(name)
        if _is_rain(key, values) and MODEL_RAIN not in fields:
            key, rain_column = MODEL_RAIN, name
        laid = np.full((len(first), codes.max() + 1), np.nan)
        laid[rows, codes] = values
        fields[key], units[key] = laid[:, own], _unit(table, name)
    when = [part[first] for part in parts]
    run = Run.of_rows(table.source, table.stem, calendar, when, fields, units)
    return replace(run, rain_column=rain_column)


def _is_field(table: Table, name: str, stations: IntArray) -> bool:
    """A name such as height or q850 may be a label's, but a label does not rise and fall."""
    numbers = read_numbers(table.frame[name])
    if not numbers.are_measured or role(name) in (*TIME_ROLES, "hour", "minute"):
        return False
    if name in table.with_role(*MEASURE_ROLES):
        return True
    changes = pd.Series(numbers.values).groupby(stations).diff().dropna()
    return bool(min((changes > 0).mean(), (changes < 0).mean()) > 0.1)


def _note_left_out(table: Table, names: list[str], kept: list[str], notes: list[str]) -> None:
    if others := [name for name in names if name not in kept]:
        notes.append(f"{table.source}: these columns were left out: {quoted(others)}.")


def _calendar(table: Table, dates: Dates, stations: IntArray) -> tuple[str, list[IntArray]]:
    """Tell the calendar by its Februaries, and return each row's year, month and day."""
    months = months_of(dates.days)
    year, month = months // 12 + 1970, months % 12 + 1
    # The date reader moves 29 and 30 February back to the last day that exists.
    past_end = pd.Series(dates.unreal).groupby([stations, dates.wall]).cumsum().to_numpy()
    day = (dates.days - first_days(months)).astype(int) + 1 + past_end * dates.unreal
    wrong = dates.unreal & ((month != 2) | (day > 30 - (day == 31).any()))
    repeated = pd.MultiIndex.from_arrays([stations, months, day, dates.seconds]).duplicated()
    if wrong.any():
        raise table.error("this date is in no model's calendar. Correct it.", int(wrong.argmax()))
    if repeated.any():
        raise table.error(
            "this date comes twice. Give each run a file of its own, and each station a name.",
            int(repeated.argmax()),
        )
    if dates.unreal.any():
        return "all_leap" if (day == 31).any() else "360_day", [year, month, day]
    leap_february = (month == 2) & (month_lengths(months) == 29)
    no_leap = 28 in day[leap_february] and 29 not in day[leap_february]
    return "noleap" if no_leap else "standard", [year, month, day]


def _numbers(table: Table, name: str) -> FloatArray:
    numbers = read_numbers(table.frame[name])
    if (text := numbers.kinds == Kind.TEXT).any():
        row = int(text.argmax())
        cell = str(table.frame[name].iloc[row])[:40]
        raise table.error(f"{name!r} is {cell!r}, which is not a number. Correct it.", row)
    return without_codes(numbers.values)


def _unit(table: Table, name: str) -> str:
    if stated := table.units.get(name) or "".join(re.findall(r"[(\[](.*)[)\]]$", name)):
        return stated
    return name if role(name) in RAIN_ROLES and unit_in(name) else ""


def _is_rain(name: str, values: FloatArray) -> bool:
    """Rain is named so, and has not been standardised. Alone, p and r are pressure and humidity."""
    named = role(name) in RAIN_ROLES and len(name) > 1
    return named and bool(np.mean(values < -0.1) < 0.01)


def _check_found(table: Table, absent: list[str], what: str) -> None:
    if absent:
        raise table.error(
            f"it has no {what} for {quoted(absent)}. Name the stations as the record does, or "
            "choose others with --station."
        )
