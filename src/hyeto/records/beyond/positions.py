"""Where a record's stations are, from a table of names, latitudes and longitudes."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.errors import NoTableError
from hyeto.records.record import Record, on_grid
from hyeto.records.sources import path_of, paths_of
from hyeto.records.tables.cells import Kind, without_codes
from hyeto.records.tables.degrees import read_degrees
from hyeto.records.tables.files import file_tables
from hyeto.records.tables.matching import by_name
from hyeto.records.tables.names import fold
from hyeto.records.tables.objects import frame_table
from hyeto.records.tables.table import Table, quoted, unescaped

_NEEDED = "Give a table with the columns station, latitude and longitude, in degrees."
_AXES = {"latitude": r"lat|latitude?|y", "longitude": r"lon|long|lng|longitude?|x"}


def positions_of(record: Record) -> tuple[FloatArray, FloatArray]:
    """Return the latitude and longitude of each station in degrees, NaN where unknown."""
    if "latitude" not in record.data.coords:
        return np.full(len(record.stations), np.nan), np.full(len(record.stations), np.nan)
    return record.data["latitude"].data, record.data["longitude"].data


def with_positions(record: Record, source: Any) -> Record:
    """Return a record with the positions in a file or DataFrame, which replace its own."""
    table = _table(source, record.encoding)
    columns = [_axis_column(table, axis) for axis in _AXES]
    given = np.column_stack([_degrees(table, column) for column in columns])
    rows = _rows(table, record.stations, columns, given)
    places = np.where(rows[:, None] >= 0, given[rows], np.nan)
    _check_places(table, record.stations, places, rows)
    unknown = np.isnan(places).any(axis=1)
    places[unknown] = np.column_stack(positions_of(record))[unknown]
    notes = record.notes
    if without := np.array(record.stations)[np.isnan(places[:, 0])].tolist():
        notes += (f"{table.source} has no position for {quoted(without)}.",)
    north, east = places.T
    data = record.data.assign_coords(latitude=on_grid(north), longitude=on_grid(east))
    return replace(record, data=data, notes=notes, sources=record.sources + paths_of([source]))


def _table(source: Any, encoding: str | None) -> Table:
    if isinstance(source, pd.DataFrame):
        return frame_table(source, "The table of stations", "stations")
    if not (path := path_of(source)):
        raise InputError(f"A {type(source).__name__} cannot be read as stations. {_NEEDED}")
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. {_NEEDED}")
    try:
        return file_tables(path, encoding, [])[0]
    except NoTableError:
        raise InputError(f"{path}: no table of positions was found. {_NEEDED}") from None


def _axis_column(table: Table, axis: str) -> str:
    spelt = [name for name in table.names if re.search(rf"\b({_AXES[axis]})\b", fold(name))]
    # X and Y are often in metres, so they come last.
    spelt.sort(key=lambda name: len(fold(name).split()[0]) == 1)
    if columns := table.with_role(axis) + spelt:
        return columns[0]
    raise table.error(f"there is no {axis} among the columns {quoted(table.names)}. {_NEEDED}")


def _degrees(table: Table, column: str) -> FloatArray:
    cells = table.frame[column]
    degrees = read_degrees(cells)
    if (unreadable := degrees.kinds == Kind.TEXT).any():
        row = int(unreadable.argmax())
        raise table.error(f"{str(cells.iloc[row])[:40]!r} is not in degrees. Correct it.", row)
    return np.where(np.abs(degrees.values) > 360, without_codes(degrees.values), degrees.values)


def _rows(table: Table, stations: list[str], axes: list[str], places: FloatArray) -> IntArray:
    """Return each station's row, by the column that names most of them."""
    best = np.full(len(stations), -1)
    for column in table.with_role("station") + [name for name in table.names if name not in axes]:
        cells = table.frame[column].astype("str").fillna("").str.removesuffix(".0").map(unescaped)
        codes, names = cells.factorize()
        found = by_name(stations, names.tolist())
        if np.count_nonzero(found >= 0) > np.count_nonzero(best >= 0):
            first = np.unique(codes, return_index=True)[1]
            moved = (np.abs(places - places[first[codes]]) > 0.01).any(axis=1)
            best = np.where(found >= 0, first[found], -1)
            conflicts = cells[moved & np.isin(codes, found)]
    if (best < 0).all():
        if len(stations) == len(table) == 1:
            return np.zeros(1, dtype=int)
        raise table.error(f"none of the stations {quoted(stations, 5)} is in it. Name them alike.")
    if len(conflicts):
        row = table.frame.index.get_loc(conflicts.index[0])
        raise table.error(f"{conflicts.iloc[0]!r} is given a second position. Keep one.", row)
    return best


def _check_places(table: Table, stations: list[str], places: FloatArray, rows: IntArray) -> None:
    outside = (np.abs(places) > [90, 360]).any(axis=1)
    for at in np.flatnonzero(outside | _look_swapped(places))[:1]:
        north, east = places[at]
        swapped = abs(east) <= 90 and abs(north) <= 360
        remedy = "They look swapped: exchange them." if swapped else "Give them in degrees."
        raise table.error(
            f"{stations[at]!r} is at latitude {north:g} and longitude {east:g}. {remedy}", rows[at]
        )


def _look_swapped(places: FloatArray) -> np.ndarray:
    """Say which stations lie far from the rest, and among them once their numbers are exchanged."""
    known = places[np.isfinite(places).all(axis=1)]
    if len(known) < 3:
        return np.zeros(len(places), dtype=bool)
    centre = np.median(known, axis=0)
    reach = max(3 * np.median(np.hypot(*(known - centre).T)), 0.5)
    away, exchanged = (np.hypot(*(each - centre).T) for each in (places, places[:, ::-1]))
    return (exchanged <= np.maximum(reach, away / 10)) & (away > 5 * reach)
