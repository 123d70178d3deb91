"""NetCDF files and xarray objects, as the CF conventions describe their times, places and units."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records.errors import damaged
from hyeto.records.tables.names import role

NETCDF = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")


@contextmanager
def opened_netcdf(file: Path | bytes, source: str) -> Iterator[xr.Dataset]:
    """Open a file whose values are read as they are asked for. Its times are left as numbers."""
    import netCDF4

    path, memory = ("record.nc", file) if isinstance(file, bytes) else (file, None)
    try:
        with netCDF4.Dataset(path, memory=memory) as raw:
            store = xr.backends.NetCDF4DataStore(raw)
            yield xr.open_dataset(store, decode_times=False, decode_timedelta=False, cache=False)
    except (OSError, RuntimeError) as cause:
        raise damaged(source, cause) from None


def as_dataset(data: xr.Dataset | xr.DataArray, name: str) -> xr.Dataset:
    """Return a Dataset; `name` is for an array that has none."""
    return data.to_dataset(name=data.name or name) if isinstance(data, xr.DataArray) else data


def stated_units(variable: xr.DataArray) -> str:
    # ERA5's monthly means say "m", and are the mean of a day.
    daily_mean = variable.attrs.get("GRIB_stepType") in ("avgad", "avgas")
    return str(variable.attrs.get("units", "")) + "/day" * daily_mean


def is_rain(variable: xr.DataArray) -> bool:
    described = variable.attrs.get("standard_name") or variable.attrs.get("long_name", "")
    return "rain" in (role(str(variable.name)), role(str(described)))


def time_variable(data: xr.Dataset, source: str) -> str:
    for name in [*data.coords, *data.data_vars]:
        variable = data.variables[name]
        dated = variable.dtype.kind == "M" or " since " in str(variable.attrs.get("units"))
        if variable.ndim == 1 and (dated or name in ("time", "date")):
            return str(name)
    raise InputError(f"{source}: there is no time coordinate. Add one, named 'time'.")


def decoded_times(data: xr.Dataset, time: str, source: str) -> np.ndarray:
    """Return dates, as cftime's where the calendar is a model's own."""
    variable = data.variables[time]
    if (bounds := variable.attrs.get("bounds")) in data.variables:
        # A total may be stamped at either end of its day or month; the middle is never wrong.
        edges = data.variables[bounds].to_numpy()
        variable = xr.Variable(
            variable.dims, edges[:, 0] + (edges[:, 1] - edges[:, 0]) / 2, variable.attrs
        )
    units, values = str(variable.attrs.get("units", "")), variable.to_numpy()
    try:
        if units.startswith("months since"):
            return np.datetime64(pd.Timestamp(units[13:]), "M") + np.floor(values).astype(int)
        values = xr.coders.CFDatetimeCoder(time_unit="s").decode(variable).to_numpy()
    except (ValueError, OverflowError):
        raise InputError(f"{source}: times in {units!r} cannot be read. Use CF units.") from None
    return values


def cell_degrees(data: xr.Dataset) -> tuple[xr.DataArray, ...]:
    """Return the true latitude and longitude of every cell, if the file gives them."""

    def named(kind: str) -> list[xr.DataArray]:
        return [
            data[name].reset_coords(drop=True)
            for name, variable in data.variables.items()
            if variable.attrs.get("standard_name", role(str(name).removeprefix("nav_"))) == kind
            and not str(name).endswith(("bnds", "bounds"))
        ][:1]

    if len(axes := named("latitude") + named("longitude")) == 2:
        return xr.broadcast(*axes)
    mappings = [v.attrs for v in data.variables.values() if "grid_north_pole_latitude" in v.attrs]
    if mappings and len(axes := named("grid_latitude") + named("grid_longitude")) == 2:
        import pyproj

        rotated = pyproj.CRS.from_cf(mappings[0])
        undo = pyproj.Transformer.from_crs(rotated, rotated.source_crs, always_xy=True)
        north, east = xr.broadcast(*axes)
        true_east, true_north = undo.transform(east.to_numpy(), north.to_numpy())
        return north.copy(data=true_north), east.copy(data=true_east)
    return ()
