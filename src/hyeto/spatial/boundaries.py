"""Basins' outlines from GeoJSON, a Shapefile or a GeoPackage, in any stated projection."""

import json
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyproj
import shapely
from shapely.geometry import shape

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.tables.files import file_stem
from hyeto.records.tables.names import fold
from hyeto.records.tables.stations import clean_name
from hyeto.records.tables.table import quoted
from hyeto.spatial.planes import areas_in, mean_longitude, unbroken

_FORMATS = "Give GeoJSON, a Shapefile or a GeoPackage with polygons."
_SHAPEFILE, _GEOPACKAGE, _ZIP = b"\x00\x00\x27\x0a", b"SQLite format 3", b"PK\x03\x04"
_NAME = r"(sub ?)?(basin|catchment|watershed|cuenca|bacia|bassin)( name)?|name|nom|nome|nombre|naam"
_WORLD = "OGC:CRS84"


class Layer(NamedTuple):
    """Shapes as they are stored, a row of attributes for each, and their projection if stated."""

    shapes: np.ndarray
    attributes: pd.DataFrame
    crs: Any


class Boundaries(NamedTuple):
    """Each basin's outline in degrees of WGS 84, unbroken at the date line."""

    outlines: dict[str, shapely.Geometry]
    source: str
    notes: list[str]
    paths: tuple[Path, ...]


def read_boundaries(source: Any) -> Boundaries:
    """Return the basins in a file, a GeoJSON mapping, a shapely shape or a GeoDataFrame.

    Each polygon is a basin, and those that share a name are the parts of one.
    """
    notes: list[str] = []
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        place, stem, paths = str(path), file_stem(path), (path,)
        layer = _file_layer(path, notes)
    else:
        place, stem, paths = "The boundary", "basin", ()  # type: ignore[assignment]
        layer = _json_layer(getattr(source, "__geo_interface__", source), place)
        layer = layer._replace(crs=getattr(source, "crs", layer.crs))
    shapes = shapely.force_2d(layer.shapes)
    drawn = shapely.get_dimensions(shapes) == 2
    drawn &= ~shapely.is_empty(shapes)
    if not drawn.any():
        raise InputError(f"{place}: it holds no polygon. {_FORMATS}")
    if not drawn.all():
        notes.append(f"{place}: {np.sum(~drawn)} of its shapes are not polygons, and were skipped.")
    names = _names(layer.attributes[drawn], stem)
    shapes = _in_degrees(shapes[drawn], layer.crs, place)
    outlines = {}
    for name in dict.fromkeys(names):
        parts = shapes[names == name]
        parts = unbroken(parts, mean_longitude(shapely.get_coordinates(parts)[:, 0]))
        outlines[name] = areas_in(parts)
        if not outlines[name].area:
            raise InputError(f"{place}: {name!r} encloses no area. Redraw it.")
        if not shapely.is_valid(shapely.get_parts(parts)).all():
            notes.append(f"{place}: the outline of {name!r} crosses itself, and was mended.")
    return Boundaries(outlines, place, notes, paths)


def _file_layer(path: Path, notes: list[str]) -> Layer:
    """GDAL is given only these formats: it would follow others to any file or address they name."""
    try:
        limits.check_size(str(path), path.stat().st_size, "the file")
        content = path.read_bytes()
        if content.startswith((_SHAPEFILE, _GEOPACKAGE)):
            return _gdal_layer(str(path.resolve()), path, notes)
        if content.startswith(_ZIP):
            return _gdal_layer(_zipped_shapefile(path), path, notes)
        return _json_layer(json.loads(content), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {_FORMATS}") from None
    except (json.JSONDecodeError, UnicodeError, RecursionError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: it cannot be read as a boundary ({error}). {_FORMATS}") from None


def _zipped_shapefile(path: Path) -> str:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_size(str(path), unpacked, "unpacked, the file")
        names = [name for name in archive.namelist() if name.lower().endswith(".shp")]
        names = [name for name in names if archive.open(name).read(4) == _SHAPEFILE]
    if len(names) != 1:
        raise InputError(f"{path}: it holds {len(names)} Shapefiles. Unpack it, and give one.")
    return f"/vsizip/{path.resolve()}/{names[0]}"


def _gdal_layer(address: str, path: Path, notes: list[str]) -> Layer:
    import pyogrio

    try:
        layers = pyogrio.list_layers(address)
        names = [name for name, kind in layers if re.search("Polygon|Unknown|Surface", kind or "")]
        about, _, shapes, columns = pyogrio.raw.read(address, layer=next(iter(names), 0))
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(
            f"{path}: it cannot be opened ({str(error).split(';')[0][:120]}). A Shapefile needs "
            "its .shx, .dbf and .prj beside it."
        ) from None
    if len(names) > 1:
        notes.append(f"{path}: of the layers {quoted(names)}, only the first was read.")
    shapes = shapely.from_wkb([] if shapes is None else shapes, on_invalid="fix")
    attributes = dict(zip(about["fields"], columns, strict=True))
    return Layer(shapes, pd.DataFrame(attributes, index=range(len(shapes))), about["crs"])


def _json_layer(document: Any, place: str) -> Layer:
    try:
        features = document.get("features", [document])
        geometries = (feature.get("geometry", feature) for feature in features)
        shapes = np.array([geometry and shape(geometry) for geometry in geometries], dtype=object)
        rows = [{**(f.get("properties") or {}), "feature id": f.get("id")} for f in features]
        stated: Mapping[str, Any] = (document.get("crs") or {}).get("properties", {})
    except (AttributeError, KeyError, TypeError, ValueError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{place}: it is not valid GeoJSON ({error}). {_FORMATS}") from None
    return Layer(shapes, pd.DataFrame(rows), stated.get("name") or stated.get("code"))


def _names(attributes: pd.DataFrame, stem: str) -> np.ndarray:
    """Return the attribute that is called a name, or else one that tells the shapes apart."""

    def rank(column: str) -> tuple[bool, ...]:
        words = fold(column)
        named = bool(re.fullmatch(_NAME, words)), "name" in words
        return cells[column].is_unique and any(named), *named, attributes[column].dtype.kind == "O"

    cells = {
        column: values.astype("str").fillna("").str.removesuffix(".0").map(clean_name)
        for column, values in attributes.items()
    }
    usable = [column for column, values in cells.items() if (values != "").any()]
    labels = [column for column in usable if any(rank(column)[:3])] or [
        column
        for column in usable
        if len(attributes) > 1
        and cells[column].is_unique
        and (rank(column)[3] or re.search(r"(id|code|no)$", fold(column)))
    ]
    names = cells[max(labels, key=rank)].tolist() if labels else [""] * len(attributes)
    if names == [""]:
        return np.array([stem])
    return np.array([name or f"{stem} {number}" for number, name in enumerate(names, start=1)])


def _in_degrees(shapes: np.ndarray, stated: Any, place: str) -> np.ndarray:
    try:
        crs = pyproj.CRS.from_user_input(stated or _WORLD)
        if crs.is_engineering or crs.name.startswith("Undefined"):
            crs, stated = pyproj.CRS(_WORLD), None
        to_degrees = pyproj.Transformer.from_crs(crs, _WORLD, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(
            f"{place}: its projection {str(stated)[:60]!r} is not known. Export it in EPSG:4326."
        ) from None
    if not np.isfinite(stored := shapely.get_coordinates(shapes)).all():
        raise InputError(f"{place}: some of its coordinates are not numbers. Export it again.")
    if crs.is_projected:
        # An edge is straight in the file's own projection.
        shapes = shapely.segmentize(shapes, np.maximum(shapely.length(shapes) / 400, 1e-9))
    shapes = shapely.transform(shapes, to_degrees.transform, interleaved=False)
    if (np.abs(shapely.get_coordinates(shapes)) <= [360, 90]).all():
        return shapes
    if (np.abs(stored) <= [90, 360]).all():
        cause = "its latitudes and longitudes look swapped. Write the longitude first."
    elif stated:
        cause = f"its coordinates do not fit its projection, {crs.name}. State the right one."
    else:
        cause = "it is not in degrees and states no projection. Add the .prj file, or a crs."
    raise InputError(f"{place}: {cause}")
