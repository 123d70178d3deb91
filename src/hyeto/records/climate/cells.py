"""Which cell of a grid, or which of a file's places, stands for each station."""

import numpy as np
import xarray as xr

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.beyond.matching import EARTH_RADIUS_KM, on_sphere
from hyeto.records.beyond.positions import positions_of
from hyeto.records.cf import cell_degrees
from hyeto.records.record import Record
from hyeto.records.tables.matching import by_name
from hyeto.records.tables.table import quoted

# How far a station may be from a place whose cell's size the file does not show.
_REACH_KM = 300


def find_cells(data: xr.Dataset, record: Record, source: str) -> dict[str, IntArray]:
    """Return each station's index along every dimension of space."""
    for variable in data.variables.values():
        if variable.ndim == 1 and variable.dtype.kind in "OSU":
            found = by_name(record.stations, variable.to_numpy().astype(str).tolist())
            if (found >= 0).all():
                return {str(variable.dims[0]): found}
    if not (grid := cell_degrees(data)):
        return {}
    dims, shape = [str(dim) for dim in grid[0].dims], grid[0].shape
    cells = on_sphere(np.column_stack([axis.to_numpy().ravel() for axis in grid]))
    is_grid = len(shape) == 2
    places = []
    for station, *position in zip(record.stations, *positions_of(record), strict=True):
        if np.isnan(position).any():
            if len(cells) > 1:
                raise InputError(
                    f"{source} has many places, and the position of {quoted([station])} is not "
                    "known. Give its latitude and longitude with --stations FILE."
                )
            places.append(0)
            continue
        distance_km = EARTH_RADIUS_KM * np.linalg.norm(
            cells - on_sphere(np.array([position])), axis=1
        )
        nearest = int(np.nanargmin(distance_km))
        reach_km = _reach_km(cells.reshape(*shape, 3), nearest) if is_grid else _REACH_KM
        if distance_km[nearest] > reach_km:
            raise InputError(
                f"{source}: {station!r}, at {position[0]:g}°N {position[1]:g}°E, "
                f"is outside the grid, {distance_km[nearest]:,.0f} km from the nearest cell. "
                "Check its position, or give a file that covers it."
            )
        places.append(nearest)
    return dict(zip(dims, np.unravel_index(places, shape), strict=True)) if dims else {}


def _reach_km(cells: FloatArray, nearest: int) -> float:
    """Return the distance from a cell's centre to its corner, with a little to spare."""
    row, column = divmod(nearest, cells.shape[1])
    sides = []
    for line, at in (cells[:, column], row), (cells[row], column):
        beside = line[max(at - 1, 0) : at + 2]
        side_km = EARTH_RADIUS_KM * np.linalg.norm(beside - line[at], axis=1).max()
        sides.append(side_km if len(line) > 1 else _REACH_KM)
    return 0.55 * float(np.linalg.norm(sides))
