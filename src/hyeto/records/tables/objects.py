"""pandas and xarray objects to tables."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.cf import decoded_times, is_rain, stated_units, time_variable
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


def dataset_table(data: xr.Dataset, source: str, stem: str) -> Table:
    """Return the variables on the rain's dimensions; each place along the others is a station."""
    time = time_variable(data, source)
    along = data[time].dims[0]
    timed = [str(name) for name in data.data_vars if along in data[name].dims]
    timed = [name for name in timed if name not in (time, data[time].attrs.get("bounds"))]
    if not timed:
        raise InputError(f"{source}: no variable runs along {time!r}. Give a file that has rain.")
    rain = [RAIN] if RAIN in timed else [name for name in timed if is_rain(data[name])]
    likeliest = (rain or [name for name in timed if role(name) == "rain code"] or timed)[0]
    across = {dim: data.sizes[dim] for dim in data[likeliest].dims if dim != along}
    shape = across | {along: data.sizes[along]}
    names = [name for name in timed if set(data[name].dims) == set(shape)]
    limits.check_values(source, math.prod(shape.values()) * len(names))

    places = _places(data, across)
    frame = places.loc[places.index.repeat(shape[along])].reset_index(drop=True)
    times = decoded_times(data, time, source)
    frame["date"] = np.tile(times if times.dtype.kind == "M" else times.astype(str), len(places))
    for name in names:
        frame[name] = _plain(pd.Series(data[name].transpose(*shape).to_numpy().ravel()))
    frame.index += 1
    dialect = Dialect(
        "netcdf",
        rain=(re.escape(rain[0]),) if len(rain) == 1 else (),
        utc=" since " in str(data[time].attrs.get("units") or data[time].encoding.get("units")),
    )
    units = {name: stated_units(data[name]) for name in names}
    return Table(source, stem, frame, units=units, known_dialect=dialect, row_word="value")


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
