"""A result's tables as CF NetCDF and as GeoJSON."""

import math
import re
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records.beyond.positions import positions_of
from hyeto.records.record import Record
from hyeto.records.tables.table import distinct
from hyeto.spatial.planes import areas_in, split_at_date_line

_KEYS = ["basin", "station", "model", "against", "protocol", "run", "season", "year"]
_KEYS += ["issued", "lead", "member", "date"]
_MOST_CELLS_A_ROW = 20
# Past this, a table that repeats its basins on many rows has their centres, not their outlines.
_MOST_VERTICES = 1_000_000
_ATTRIBUTES = {
    "station": {"cf_role": "timeseries_id", "long_name": "station or basin"},
    "latitude": {"standard_name": "latitude", "units": "degrees_north"},
    "longitude": {"standard_name": "longitude", "units": "degrees_east"},
    "time": {
        "standard_name": "time",
        "long_name": "the date of the rain day, or the month's first",
    },
    "issued": {"standard_name": "forecast_reference_time"},
    "member": {"standard_name": "realization"},
    "lead": {"long_name": "days or months ahead"},
    r"(rain|observed|mean|point)_mm": {
        "standard_name": "lwe_thickness_of_precipitation_amount",
        "units": "mm",
    },
    r".*(?<!\d)mm|q\d\d|crps|rmse|mae": {"units": "mm"},
    r".*_km2": {"units": "km2"},
    r"p_.*|skill.*|weight|coverage|complete": {"units": "1"},
}


def geodata_files(
    tables: Mapping[str, pd.DataFrame],
    formats: Collection[str],
    record: Record | None,
    shapes: Mapping[str, pd.Series],
) -> dict[str, bytes]:
    """Return STEM.nc for each table, and STEM.geojson for those about stations or basins."""
    files: dict[str, bytes] = {}
    tables = {stem: table for stem, table in tables.items() if len(table)}
    if "netcdf" in formats:
        files |= {f"{stem}.nc": _netcdf(table, stem, record) for stem, table in tables.items()}
    if "geojson" in formats:
        if record is None or np.isnan(positions_of(record)[0]).all():
            raise InputError("GeoJSON needs the stations' positions. Add --stations FILE.")
        for stem, table in tables.items():
            if place := _place_column(table):
                geometries = shapes[stem] if stem in shapes else _geometries(table[place], record)
                files[f"{stem}.geojson"] = _geojson(table, geometries)
    return files


def _place_column(table: pd.DataFrame) -> str | None:
    return next((column for column in ("station", "basin") if column in table), None)


def _geometries(names: pd.Series, record: Record) -> pd.Series:
    north, east = positions_of(record)
    points = np.where(np.isfinite(north), shapely.points((east + 180) % 360 - 180, north), None)
    geometries = names.map(dict(zip(record.stations, points, strict=True)))
    if record.outlines:
        outlines = names.map(record.outlines)
        outlines = outlines.where(outlines.notna(), None)
        if names.is_unique or shapely.get_num_coordinates(outlines).sum() <= _MOST_VERTICES:
            return outlines
    return geometries.where(geometries.notna(), None)


def _geojson(table: pd.DataFrame, geometries: pd.Series) -> bytes:
    """Return a feature for each row, as RFC 7946 has them."""
    texts = {id(None): "null"}
    for shape in geometries:
        if id(shape) not in texts:
            whole = split_at_date_line(areas_in(shape)) if shape.area else shape
            whole = shapely.orient_polygons(shapely.set_precision(whole, 1e-6))
            texts[id(shape)] = shapely.to_geojson(whole)
    dates = {
        name: cells.dt.strftime("%Y-%m-%d")
        for name, cells in table.items()
        if cells.dtype.kind == "M"
    }
    rows = table.assign(**dates).to_json(orient="records", lines=True, double_precision=6)
    features = (
        f'{{"type":"Feature","properties":{row},"geometry":{texts[id(shape)]}}}'
        for row, shape in zip(rows.split("\n"), geometries, strict=False)
    )
    return ('{"type":"FeatureCollection","features":[\n' + ",\n".join(features) + "\n]}\n").encode()


def _netcdf(table: pd.DataFrame, stem: str, record: Record | None) -> bytes:
    data = _dataset(table)
    place = "basin" if "basin" in data.dims and "station" not in data.dims else "station"
    if record and place in data.variables and data[place].isin(record.stations).all():
        at = pd.Index(record.stations).get_indexer(data[place].to_numpy())
        for axis, degrees in zip(("latitude", "longitude"), positions_of(record), strict=True):
            if np.isfinite(degrees).any() and axis not in data and data[place].ndim == 1:
                data.coords[axis] = (data[place].dims, degrees[at])
    for name, variable in data.variables.items():
        known = (attrs for key, attrs in _ATTRIBUTES.items() if re.fullmatch(key, str(name)))
        variable.attrs = {"long_name": str(name).replace("_", " ")} | next(known, {})
        if variable.dtype.kind == "M":
            variable.encoding = {"units": "days since 1970-01-01", "dtype": "float64"}
        if name in data.dims:
            variable.encoding["_FillValue"] = None
        elif variable.dtype.kind == "f":
            variable.encoding = {"zlib": True, "complevel": 1}
    if {"coverage", "rain_mm"} <= set(data):
        data = data.set_coords("coverage")  # It qualifies the rain, and is not weather.
    data.attrs = {"Conventions": "CF-1.8", "title": stem, "source": "hyeto"}
    if set(data.dims) == {"station", "time"} and "latitude" in data.coords:
        data.attrs["featureType"] = "timeSeries"
    elif "station" in data.variables:
        del data["station"].attrs["cf_role"]
    with tempfile.TemporaryDirectory() as folder:
        data.to_netcdf(path := Path(folder, "table.nc"), engine="netcdf4")
        return path.read_bytes()


def _dataset(table: pd.DataFrame) -> xr.Dataset:
    """Return a table with its keys as dimensions, or along `row` where they make no full grid."""
    names = (re.sub(r"^\W|[/\x00-\x1f]", "_", str(name)).strip() or "_" for name in table)
    table = table.set_axis(distinct(names), axis=1)
    keys = [key for key in _KEYS if key in table]
    follows = "date" in keys and {"issued", "lead"} <= set(keys)
    keys = keys[:-1] if follows else keys
    codes = {key: table[key].factorize(sort=table[key].dtype.kind != "O") for key in keys}
    shape = [len(labels) for _, labels in codes.values()]
    gridded = keys and not table.duplicated(keys).any() and table[keys].notna().all(axis=None)
    if not gridded or math.prod(shape) > _MOST_CELLS_A_ROW * max(len(table), 10_000):
        data = xr.Dataset({name: ("row", _plain(cells)) for name, cells in table.items()})
    else:
        cells = np.ravel_multi_index([at for at, _ in codes.values()], shape)
        whole = table.drop(columns=keys).set_axis(cells).reindex(range(math.prod(shape)))
        data = xr.Dataset(
            {name: (keys, _plain(column).reshape(shape)) for name, column in whole.items()},
            {key: _plain(pd.Series(labels)) for key, (_, labels) in codes.items()},
        )
        if follows:
            data["date"] = data["date"].max([key for key in keys if key not in ("issued", "lead")])
    return (
        data.rename(date="time").set_coords("time")
        if "date" in data.variables and "time" not in data
        else data
    )


def _plain(cells: pd.Series) -> np.ndarray:
    """Return what NetCDF can hold: numbers, dates or text."""
    if cells.dtype.kind == "M":
        return cells.to_numpy()
    if cells.dtype.kind in "iu" and cells.notna().all():
        return cells.to_numpy(dtype=np.int32 if cells.abs().max() < 2**31 else float)
    if cells.dtype.kind in "iufb" or pd.api.types.infer_dtype(cells) == "boolean":
        return cells.to_numpy(dtype=float, na_value=np.nan)
    return cells.astype("str").fillna("").to_numpy(dtype=object)
