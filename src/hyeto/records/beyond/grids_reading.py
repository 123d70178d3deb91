"""Grids from CPT files, NetCDF files and xarray objects."""

import math
from typing import Any

import numpy as np
import xarray as xr

from hyeto.core.arrays import IntArray
from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.beyond.cpt import is_cpt, read_cpt
from hyeto.records.beyond.grids import UNDATED, Grid
from hyeto.records.cf import (
    NETCDF,
    as_dataset,
    cell_degrees,
    decoded_times,
    is_rain,
    opened_netcdf,
    stated_units,
    time_variable,
)
from hyeto.records.days import (
    first_days,
    month_ends,
    month_starts,
    months_of,
)
from hyeto.records.decoding import as_utf8
from hyeto.records.sources import path_of
from hyeto.records.tables.files import file_bytes, file_stem

# The names of IRI's Data Library and PyCPT, of Copernicus, and of others.
_STARTS = ("S", "forecast_reference_time", "init", "init_time", "issued")
_LEADS = ("L", "forecastMonth", "lead", "lead_time", "leadtime")
_MEMBERS = ("M", "number", "member", "realization", "ensemble", "ens")


def cpt_grids(source: Any) -> list[Grid]:
    """Return the fields of a CPT file, or none if the source is something else."""
    path = path_of(source)
    if not (path and is_cpt(file_bytes(path, 200))):
        return []
    return read_cpt(as_utf8(file_bytes(path), str(path), None, []), str(path), file_stem(path))


def open_grids(source: Any) -> list[Grid]:
    """Return the fields of a CPT file or a map in NetCDF or xarray, or none for anything else."""
    if isinstance(source, xr.Dataset | xr.DataArray):
        return _dataset_grids(as_dataset(source, "field"), "The xarray object", "")
    if (path := path_of(source)) and file_bytes(path, 8).startswith(NETCDF):
        with opened_netcdf(path, str(path)) as data:
            return _dataset_grids(data, str(path), path.stem)
    return cpt_grids(source)


def _dataset_grids(data: xr.Dataset, source: str, stem: str) -> list[Grid]:
    if {"Y", "X"} <= set(data.dims) and not cell_degrees(data):
        data = data.rename(Y="latitude", X="longitude")
    degrees = cell_degrees(data)
    if not degrees or degrees[0].ndim != 2:
        return []
    times = xr.broadcast(*_times(data, source))
    along, across = times[0].dims, degrees[0].dims
    first, last, started = (np.asarray(each.transpose(*along).data).ravel() for each in times)
    positions = np.column_stack([np.asarray(axis.data).ravel() for axis in degrees])
    grids = []
    for name, variable in data.data_vars.items():
        if {*along, *across} <= set(variable.dims) and variable.dtype.kind in "fiu":
            limits.check_values(source, math.prod(variable.shape))
            others = [dim for dim in variable.dims if dim not in (*along, *across)]
            if odd := [dim for dim in others if dim not in _MEMBERS and variable.sizes[dim] > 1]:
                raise InputError(
                    f"{source}: {name!r} also runs along {odd[0]!r}, which is not a time, a lead "
                    "or a member. Keep one value of it."
                )
            mean = variable.mean(others) if others else variable
            values = np.asarray(mean.transpose(*along, *across).data, float).reshape(len(first), -1)
            label = "rain" if is_rain(variable) else str(name)
            units = stated_units(variable)
            grid = Grid(
                source, stem or label, label, units, first, last, started, values, positions
            )
            grids.append(Grid.joined([grid]))
    if not grids:
        raise InputError(f"{source}: no variable is a map at several times. Give another file.")
    return grids


def _times(data: xr.Dataset, source: str) -> list[xr.DataArray]:
    """Return the first day, the last day and the run's start. Days are merged into months."""

    def dated(name: str) -> xr.DataArray:
        return xr.DataArray(_days(data, name, source), dims=data[name].dims)

    def whole_months(first: xr.DataArray, last: xr.DataArray) -> list[xr.DataArray]:
        return [
            first.copy(data=month_starts(first.data)),
            last.copy(data=month_ends(last.data)),
        ]

    start = next((name for name in _STARTS if name in data.variables), None)
    if lead := next((name for name in _LEADS if name in data.dims), None):
        started = dated(start or time_variable(data, source))
        if not str(data[lead].attrs.get("units", "1")).startswith(("month", "1")):
            raise InputError(f"{source}: the leads in {lead!r} are not in months. Convert them.")
        # Copernicus calls the month in which a run starts 1, and the others call it 0 or 0.5.
        ahead = np.floor(data[lead].data).astype(int) - (lead == "forecastMonth")
        months = started.copy(data=months_of(started.data)) + xr.DataArray(ahead, dims=lead)
        first = months.copy(data=first_days(months.data))
        return [*whole_months(first, first), started]
    started = dated(start) if start else xr.DataArray(UNDATED)
    if {"Ti", "Tf"} <= set(data.variables):
        return [*whole_months(dated("Ti"), dated("Tf") - 1), started]
    time = time_variable(data.drop_vars([start] if start else []), source)
    if (bounds := data[time].attrs.get("bounds")) in data.variables:
        attrs = {key: value for key, value in data[time].attrs.items() if key != "bounds"}
        opens, closes = ((data[time].dims, edge, attrs) for edge in data[bounds].data.T)
        data = data.assign(opens=opens, closes=closes)
        return [*whole_months(dated("opens"), dated("closes") - 1), started]
    return [*whole_months(dated(time), dated(time)), started]


def _days(data: xr.Dataset, name: str, source: str) -> IntArray:
    times = np.asarray(decoded_times(data, name, source))
    if times.dtype.kind == "O":  # A model's own calendar, which may have a 30 February.
        months = [(time.year - 1970) * 12 + time.month - 1 for time in times.ravel()]
        days = first_days(np.array(months)) + [min(time.day, 28) - 1 for time in times.ravel()]
        return days.reshape(times.shape)
    if times.dtype.kind != "M" or np.isnat(times).any():
        raise InputError(f"{source}: {name!r} does not hold dates. Give it CF units.")
    return times.astype("datetime64[D]").astype(np.int64)
