"""Writing version 10 files of IRI's Climate Predictability Tool (CPT)."""

import re
from collections.abc import Iterable

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.records.beyond.positions import positions_of
from hyeto.records.beyond.seasons import Season, month_dates
from hyeto.records.record import Record

_NAMESPACE = "xmlns:cpt=http://iri.columbia.edu/CPT/v10/"
_MISSING = -1
_LONGEST_NAME = 16


def chances_text(record: Record, season: Season, year: int, chances: FloatArray) -> str:
    """Return the chances on (station, category), in percent as CPT's own forecasts are."""
    lines = [_NAMESPACE, "cpt:ncats=3"]
    for category, column in enumerate(chances.T, start=1):
        tags = f"cpt:C={category}, cpt:clim_prob=0.333333333333, "
        lines += _block(record, _period(season, year), 100 * column, tags, "probability (%)")
    return "\n".join([*lines, ""])


def totals_text(record: Record, season: Season, year: int, totals_mm: FloatArray) -> str:
    block = _block(record, _period(season, year), totals_mm, "", "mm")
    return "\n".join([_NAMESPACE, "cpt:nfields=1", *block, ""])


def is_grid(record: Record) -> bool:
    """Say whether a record came from a CPT grid, or its stations fill one."""
    north, east = positions_of(record)
    rows, columns = len(np.unique(north)), len(np.unique(east))
    filled = rows * columns == len(north) or record.data.attrs.get("layout") == "grid"
    return bool(filled and min(rows, columns) > 1 and np.isfinite(north + east).all())


def _period(season: Season, year: int) -> str:
    months = season.starts(np.array(year)) + np.array([0, season.length - 1])
    first, last = np.datetime_as_string(month_dates(months), "M").tolist()
    return first if first == last else f"{first}/{last.removeprefix(first[:5])}"


def _block(record: Record, period: str, values: FloatArray, tags: str, units: str) -> list[str]:
    north, east = positions_of(record)
    values, placed = np.nan_to_num(values, nan=_MISSING), np.isfinite(north + east).all()
    if is_grid(record):
        ys, rows = np.unique(north, return_inverse=True)
        xs, columns = np.unique(east, return_inverse=True)
        grid = np.full((len(ys), len(xs)), float(_MISSING))
        grid[rows, columns] = values
        shape = f"cpt:T={period}, cpt:nrow={len(ys)}, cpt:ncol={len(xs)}, cpt:row=Y, cpt:col=X"
        south_first = [_line(f"{y:z.8g}", row) for y, row in zip(ys, grid, strict=True)]
        lines = [_line("", xs), *reversed(south_first)]
    else:
        layout = "station" if placed else "index"
        shape = f"cpt:nrow=1, cpt:ncol={len(values)}, cpt:row=T, cpt:col={layout}"
        places = [_line("cpt:Y", north), _line("cpt:X", east)] if placed else []
        lines = ["\t".join(["", *_names(record.stations)]), *places, _line(period, values)]
    return [f"cpt:field=prcp, {tags}{shape}, cpt:units={units}, cpt:missing={_MISSING}", *lines]


def _line(head: str, values: Iterable[float]) -> str:
    return "\t".join([head, *(f"{value:z.8g}" for value in values)])


def _names(stations: list[str]) -> list[str]:
    """Return names that CPT can read: short, distinct, and each one word."""
    names = [re.sub(r"^-|[^\w.-]", "_", station)[:_LONGEST_NAME] for station in stations]
    if len(set(names)) == len(names):
        return names
    return [f"{number}_{name}"[:_LONGEST_NAME] for number, name in enumerate(names, start=1)]
