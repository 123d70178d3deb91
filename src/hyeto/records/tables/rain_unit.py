"""Which unit the rain is in, and whether values that state none can be millimetres."""

import re

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.records.days import HOUR_S
from hyeto.records.tables.cells import Numbers
from hyeto.records.tables.names import mentions_rain
from hyeto.records.tables.table import Table
from hyeto.records.tables.units import Unit, option_unit, unit_in

_ABOUT_UNITS = r"(?i)\b(units?|unidade?|unit[eé]|einheit|eenheid)\b"
# The size or height of the gauge, as in "a 5 inch gauge, 30 cm above the ground".
_LENGTH = r"(?i)(?<![\w.,/])(?!0[.,]0?1\D)\d{1,3}([.,]\d+)?[ -]?(mm|cm|in|inch(es)?)\b"
_MANY_WET = 100
# Very few gauges average more than these, and most records in tenths of a millimetre do.
_WET_DAY_MM, _MONTH_MM = 33, 400


def stated_unit(table: Table, name: str, numbers: Numbers, notes: list[str]) -> Unit | None:
    """Return the unit that the cells, the header, the dialect or the title gives a column."""
    dialect = table.dialect
    if len(numbers.units) > 1:
        raise table.error(f"the cells of {name!r} have different units. Convert them to one.")
    beside = [str(table.frame[column].iloc[0]) for column in table.with_role("unit")]
    spellings = [table.units.get(name, ""), name, *beside, dialect.unit or ""]
    if unit := next(filter(None, [*numbers.units, *map(unit_in, spellings)]), None):
        return unit
    if dialect.unit_if_whole and _written_whole(table.frame[name]):
        notes.append(f"{table.source}: whole numbers were taken as {dialect.unit_if_whole}.")
        return option_unit(dialect.unit_if_whole)
    unit = _unit_in_title(table.title, name)
    if unit and unit.mm < 1 and np.nansum(numbers.values % 1):
        return None  # Tenths are counted whole, so "to the nearest 0.1 mm" is no unit.
    if unit and unit.mm != 1:
        notes.append(f"{table.source}: the title gave the unit, {unit.name}. --units sets another.")
    return unit


def _written_whole(cells: pd.Series) -> bool:
    if cells.dtype.kind == "f":
        return False
    text = cells.astype("str")
    return bool(text.str.contains("[1-9]").any() and not text.str.contains("[.,]").any())


def _unit_in_title(title: str, column: str) -> Unit | None:
    lines = re.sub(_LENGTH, " ", title).splitlines()
    own = [line for line in lines if re.match(rf"\W*{re.escape(column)}\b", line)]
    about = [line for line in lines if mentions_rain(line) or re.search(_ABOUT_UNITS, line)]
    for chosen in (own, about):
        found = {unit_in(cell) for line in chosen for cell in line.split("\t")}
        # Metres in a title are the station's height, and mm/h is a storm's intensity.
        units = {unit for unit in found if unit and unit.mm < 1000}
        units = {unit for unit in units if chosen is own or unit.per_s != HOUR_S}
        if len(units) == 1:
            return units.pop()
    return None


def check_assumed_mm(rain: FloatArray, monthly: bool, source: str) -> None:
    """Refuse values in no stated unit that are probably not millimetres."""
    depths = rain[np.isfinite(rain)]
    wet = depths[depths > 0]
    if len(wet) < 10:
        return
    in_hundredths, in_tenths, whole = (
        np.isclose(wet, wet.round(places), rtol=1e-6, atol=0) for places in (2, 1, 0)
    )
    mean, many = wet.mean(), len(wet) >= _MANY_WET
    if monthly:
        small, tiny = mean < 12, many and mean < 5 and wet.max() < 25
        heavy = len(depths) >= 36 and depths.mean() > _MONTH_MM
    else:
        small, tiny = mean < 1, many and mean < 0.45 and wet.max() < 6
        # Evenly drawn numbers have no storms.
        heavy = many and mean > _WET_DAY_MM and wet.max() > 3 * mean
    average = f"a wet {'month' if monthly else 'day'} averages {mean:.4g}"

    if tiny and mean < 5e-4:
        unit, option = "a rate in kg m-2 s-1", "kg/m2/s"
    elif tiny or (small and in_hundredths.all() and in_tenths.mean() < 0.5):
        unit, option = ("inches", "in") if mean > 0.03 else ("metres", "m")
    elif heavy and whole.all():
        unit, option = "tenths of a millimetre", "0.1mm"
    else:
        return
    raise InputError(
        f"{source}: no unit is stated, and the rain looks like {unit}: {average}. "
        f"Pass --units {option}, or the true unit: --units mm, or --units cm."
    )
