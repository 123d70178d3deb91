"""What the columns of guidance hold: rain or other weather, single fields or members."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.days import DAY_S
from hyeto.records.tables.names import fold, role
from hyeto.records.tables.units import MM, unit_in

LEVELS = np.arange(1, 20) / 20
_MEMBER = re.compile(
    r"(?i)(.*?)[ _.-]*(?:member|mem|mbr|ensemble|ens|realization)[ _.#-]*(\d+)(.*)"
)
_NUMBERED = re.compile(r"(.*?)[ _.-]*(\d+)(\D*)")
_NOT_RAIN = r"\b(prob\w*|chance|pop|anom\w*|spread|sd|std|cape|hours|code|index)\b"
_FEWEST_TO_JUDGE = 20


def plain_name(column: str) -> str:
    """Return a column's name without the unit in brackets."""
    return re.sub(r"\s*[(\[].*[)\]]$", "", column) or column


def group_members(columns: Mapping[str, FloatArray]) -> dict[str, list[str]]:
    """Return each field's columns: one, or the members of an ensemble."""
    field_of = {}
    numbered: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for column in columns:
        name = field_of[column] = plain_name(column)
        if found := _MEMBER.fullmatch(name):
            field_of[column] = (found[1] + found[3]).strip("_ ") or "ensemble"
        elif found := _NUMBERED.fullmatch(name):
            numbered[(found[1] + found[3]).strip("_ ") or "ensemble"][column] = int(found[2])
    for name, numbers in numbered.items():
        # Members are counted one by one, and pressure levels or heights are not.
        taken = set(numbers.values())
        counted = [column for column, n in numbers.items() if {n - 1, n + 1} & taken]
        if len(counted) > 2 and _exchangeable(name, [columns[column] for column in counted]):
            field_of |= dict.fromkeys(counted, name)
    fields = defaultdict(list)
    for column, name in field_of.items():
        fields[name].append(column)
    return fields


def _exchangeable(name: str, columns: list[FloatArray]) -> bool:
    """Say whether columns could be members, and not soil layers or principal components."""
    if re.fullmatch(r"pcs?|eof|mode|lag|lead|day|x|f|field|var|predictor|feature", fold(name)):
        return False
    values = np.column_stack(columns)
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < _FEWEST_TO_JUDGE:
        return True
    return bool(np.ptp(values.mean(axis=0)) <= (0.5 + 6 / len(values) ** 0.5) * values.std())


def mm_per_unit(
    name: str, label: str, values: FloatArray, seconds: IntArray | int, usual_mm_a_day: float
) -> FloatArray | float | None:
    """Return what turns a field into mm per row, or None if it is not known to be rain.

    A field whose name says nothing, such as `hres`, is rain if it is never negative, often near
    zero unless it is monthly, and within a factor of four of the gauge's mean.
    """
    unit = unit_in(label)
    known = values[np.isfinite(values)]
    bracketed = re.search(r"[(\[]", label)
    if role(name) == "weather" or re.search(_NOT_RAIN, fold(name)) or (bracketed and not unit):
        return None
    factor = (unit or MM).mm_in(seconds)
    known = known * np.mean(factor)
    if np.mean(known < -0.1) > 0.01:
        return None
    if role(name) == "rain" or (role(name) == "rain code" and name.lower() != "p"):
        return factor
    days = np.mean(seconds) / DAY_S
    if len(known) < _FEWEST_TO_JUDGE:
        return factor if known.mean() / days < 100 and known.max() < 400 * max(days, 1) else None
    low, high = np.quantile(known, [0.05, 0.99])
    alike = 0.25 < known.mean() / days / max(usual_mm_a_day, 0.01) < 4
    return factor if alike and (days > 1 or low <= 0.15 * high) else None


def member_quantiles(members: FloatArray) -> FloatArray:
    """Return NumPy's default quantiles of each row's members, skipping those that are absent."""
    ordered = np.sort(members, axis=1)
    place = np.maximum(np.isfinite(members).sum(axis=1, keepdims=True) - 1, 0) * LEVELS
    low, high = (
        np.take_along_axis(ordered, side(place).astype(int), axis=1) for side in (np.floor, np.ceil)
    )
    return low + (high - low) * (place % 1)


def is_target(values: FloatArray, rain: FloatArray) -> bool:
    """Say whether a field is the rain that fell, perhaps rescaled, rounded or put in classes."""
    known = np.isfinite(values) & np.isfinite(rain)
    values, rain = values[known], rain[known]
    if len(np.unique(rain)) < 8 or np.count_nonzero(values != np.median(values)) < 5:
        return False
    if abs(np.corrcoef(values, rain)[0, 1]) > 0.9995:
        return True
    steps = np.diff(values[np.argsort(rain, kind="stable")])
    return len(rain) >= _FEWEST_TO_JUDGE and bool((steps >= 0).all() or (steps <= 0).all())
