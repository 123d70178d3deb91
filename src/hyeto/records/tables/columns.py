"""Which columns hold rain, and which hold other weather."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.records.options import ReadOptions
from hyeto.records.tables.cells import Numbers, read_numbers
from hyeto.records.tables.dialects import matching
from hyeto.records.tables.names import MEASURE_ROLES, fold, mentions_rain, role
from hyeto.records.tables.running_totals import RUNNING
from hyeto.records.tables.table import Table, quoted
from hyeto.records.tables.units import MM, unit_in

_OTHER_TITLES = "temperat|sunshine|humidity|pressure|discharge|evapora"
_TAKEN = "was taken as the rain. --rain names another."
_RATE = r"\b(rate|intensi\w+)\b"


class Columns(NamedTuple):
    """The rain, in one column or in one for each gauge, and the other columns."""

    rain: dict[str, Numbers]
    others: dict[str, Numbers]


def sort_columns(
    table: Table, used: list[str], daily: bool, options: ReadOptions, notes: list[str]
) -> Columns:
    """Choose the rain among the columns that the dates and stations have not `used`."""

    @cache
    def numbers(name: str) -> Numbers:
        return read_numbers(table.frame[name], options.missing)

    free = [name for name in table.with_role(*MEASURE_ROLES) if name not in used]
    # Beside a date column, "mm" is the rain and not the month.
    in_mm = [name for name in matching("mm", table.names) if name not in used]
    declared = [name for known in table.dialect.rain for name in matching(known, table.names)]
    if options.rain:
        rain = [table.column(options.rain, "--rain")]
    elif declared:
        rain = declared[:1]
    else:
        named = [name for name in table.with_role("rain") if name in free]
        named = [name for name in named if not numbers(name).are_yes_no]
        rain = [name for name in named if numbers(name).are_measured] or named[:1]
        for derived in (_RATE, RUNNING):
            rain = [name for name in rain if not re.search(derived, fold(name))] or rain
        if len(rain) > 1:
            raise table.error(
                f"the columns {quoted(rain)} are all named as rain. Choose one with --rain. To "
                "read them as a network, head each with its gauge's name alone, as in 'Kew (mm)'."
            )
        if not rain:
            measured = {name: numbers(name) for name in free + in_mm if not numbers(name).are_text}
            rain = _unnamed_rain(table, measured, daily, notes)
    others = [name for name in free if name not in rain] if len(rain) == 1 else []
    return Columns({name: numbers(name) for name in rain}, {name: numbers(name) for name in others})


def _unnamed_rain(
    table: Table, columns: dict[str, Numbers], daily: bool, notes: list[str]
) -> list[str]:
    """Return the one column that must be the rain, or the columns of a network's gauges."""
    filled = [name for name, numbers in columns.items() if numbers.are_measured]
    like_rain = [name for name in filled if _like_rain(columns[name].values, daily)]
    if re.search(_OTHER_TITLES, fold(table.title)) and not mentions_rain(table.title):
        like_rain = [name for name in like_rain if name not in table.with_role("value")]
    weather = [name for name in table.with_role("weather") if name in filled]
    gauges = len(filled) > 2 and like_rain == filled and not weather
    for names in (table.with_role("rain code"), [*table.with_role("value"), "mm"]):
        hinted = [name for name in names if name in like_rain]
        if len(hinted) == 1 and not (gauges and hinted[0][-1].isdigit()):
            if gauges:
                notes.append(f"{table.source}: {hinted[0]!r} {_TAKEN}")
            return hinted
    if filled and 2 * len(weather) < len(filled) and len(like_rain) >= 0.9 * len(filled):
        return filled
    in_mm = [name for name in like_rain if name not in weather and unit_in(name) == MM]
    if len(in_mm) == 1 and role(in_mm[0]) == "other" and not mentions_rain(in_mm[0]):
        notes.append(f"{table.source}: {in_mm[0]!r} {_TAKEN}")
        return in_mm
    if not filled and len(columns) == 1:
        return list(columns)
    raise table.error(
        f"none of the columns {quoted(table.names)} is named as rain or looks like it. "
        "Name the rain column with --rain."
    )


def _like_rain(values: FloatArray, daily: bool) -> bool:
    """Rain is never negative, but for a few codes, and some days are dry or nearly so."""
    depths = values[values >= 0]
    if len(np.unique(values[values < -0.01])) > 4:
        return False
    if len(depths) < (30 if daily else 24):
        return True
    low, high = np.quantile(depths, [0.05, 0.95])
    return bool(low <= (0.1 if daily else 0.5) * high)
