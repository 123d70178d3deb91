"""pandas and xarray objects to tables."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.record import RAIN
from hyeto.records.tables.dialects import Dialect
from hyeto.records.tables.names import role
from hyeto.records.tables.table import Table, distinct, unescaped


def series_table(series: pd.Series) -> Table:
    """Return a Series as one gauge's rain. Its name is the gauge's, unless it says what it is."""
    name = "" if series.name is None else str(series.name)
    if role(name) in ("rain", "rain code", "value", "weather"):
        return frame_table(series.to_frame(name), "The Series", "gauge")
    table = frame_table(series.to_frame("rain"), "The Series", "gauge")
    return replace(table, above=[["station", name]])


def frame_table(frame: pd.DataFrame, source: str, stem: str) -> Table:
    """Return a DataFrame as a table; an index that is more than row numbers becomes columns."""
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame]
    frame = frame.set_axis(distinct(unescaped(str(name)).strip() for name in names), axis=1)
    columns = dict(frame.reset_index(drop=True).items())
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        dated = isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)
        name = str(index.name or ("date" if dated else f"index {level}"))
        if name not in columns and (index.name or not pd.api.types.is_numeric_dtype(index)):
            columns = {name: pd.Series(index)} | columns
    plain = pd.DataFrame({name: _plain(cells) for name, cells in columns.items()}, copy=False)
    return Table(source, stem, plain.set_axis(pd.RangeIndex(1, len(plain) + 1)), row_word="row")


def _plain(cells: pd.Series) -> pd.Series:
    """Leave numbers and dates as they are, and make the rest text, as a file would have it."""
    if cells.dtype.kind in "iuf" or pd.api.types.is_datetime64_any_dtype(cells):
        return cells
    return cells.astype("str").fillna("").str.strip()


def dataset_table(data: xr.Dataset | xr.DataArray, source: str, stem: str) -> Table:
    """Return the variables on the rain's dimensions; each place along the others is a station."""
    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name=data.name or "rain")
    time = time_variable(data, source)
    along = data[time].dims[0]
    timed = [str(name) for name in data.data_vars if along in data[name].dims and name != time]
    timed = [name for name in timed if name != data[time].attrs.get("bounds")]
    if not timed:
        raise InputError(f"{source}: no variable runs along {time!r}. Give a file that has rain.")
    rain = [name for name in timed if name == RAIN] or [
        name for name in timed if is_rain(data[name])
    ]
    coded = [name for name in timed if role(name) == "rain code"]
    across = [dim for dim in data[[*rain, *coded, *timed][0]].dims if dim != along]
    shape = {dim: data.sizes[dim] for dim in [*across, along]}
    names = [name for name in timed if set(data[name].dims) == set(shape)]
    limits.check_values(source, math.prod(shape.values()) * len(names))
    places = _places(data, {dim: shape[dim] for dim in across})
    frame = places.loc[places.index.repeat(shape[along])].reset_index(drop=True)
    times = decoded_times(data, time, source)
    frame["date"] = np.tile(times if times.dtype.kind == "M" else times.astype(str), len(places))
    for name in names:
        frame[name] = _plain(pd.Series(data[name].transpose(*shape).to_numpy().ravel()))
    dialect = Dialect(
        "netcdf",
        rain=(re.escape(rain[0]),) if len(rain) == 1 else (),
        utc=" since " in str(data[time].attrs.get("units") or data[time].encoding.get("units")),
    )
    units = {name: stated_units(data[name]) for name in names}
    rows = pd.RangeIndex(1, len(frame) + 1)
    return Table(source, stem, frame.set_axis(rows), (), units, dialect, row_word="value")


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


def _places(data: xr.Dataset, shape: dict) -> pd.DataFrame:
    """Return a row for each station, with its name and position where they are given."""
    places = pd.DataFrame(index=range(math.prod(shape.values())))
    fixed = {str(name): v for name, v in data.variables.items() if set(v.dims) <= set(shape)}
    for name, variable in sorted(fixed.items(), key=lambda item: "cf_role" not in item[1].attrs):
        values = variable.set_dims(shape).to_numpy().ravel()
        kind = "station" if "cf_role" in variable.attrs else role(name)
        if kind in ("latitude", "longitude"):
            places[kind] = values
        elif kind == "station" or (variable.ndim and values.dtype.kind in "OSU"):
            text = np.char.decode(values, errors="replace") if values.dtype.kind == "S" else values
            places["station name" if "station" in places else "station"] = _plain(
                pd.Series(text).astype("str")
            )
    if len(places) > 1 and "station" not in places:
        labels = places.astype(str).agg(" ".join, axis=1) if places.shape[1] else places.index
        places["station"] = distinct(map(str, labels))
    return places
