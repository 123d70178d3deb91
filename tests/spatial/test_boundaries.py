import json
import zipfile

import numpy as np
import pyogrio.raw
import pyproj
import pytest
import shapely
from shapely.geometry import mapping

import hyeto
from hyeto.spatial.boundaries import read_boundaries

RING = shapely.box(-3, 42, -2, 43).difference(shapely.box(-2.8, 42.2, -2.6, 42.5))
ISLAND, OTHER = shapely.box(-1.8, 42, -1.6, 42.1), shapely.box(-3, 41, -2, 42)


def write(path, crs, stated=True):
    project = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform
    shapes = shapely.segmentize([RING, OTHER, ISLAND], 0.02)
    shapes = shapely.to_wkb(shapely.transform(shapes, project, interleaved=False))
    columns = [np.array([7.5, 8.5, 9.5]), np.array(["Ñaña", "Low", "Ñaña"], dtype=object)]
    layer = {"geometry_type": "Polygon", "crs": f"EPSG:{crs}"}
    pyogrio.raw.write(path, shapes, columns, ["area", "NAME"], **layer)
    if not stated:
        path.with_suffix(".prj").unlink()
    return path


@pytest.mark.parametrize("ending", ["geojson", "shp", "gpkg"])
@pytest.mark.parametrize("crs", [4326, 23030, 3035])
def test_formats_and_projections_give_the_same_basins(tmp_path, ending, crs):
    outlines = read_boundaries(write(tmp_path / f"basins.{ending}", crs)).outlines
    assert list(outlines) == ["Ñaña", "Low"]
    assert shapely.symmetric_difference(outlines["Ñaña"], shapely.union(RING, ISLAND)).area < 1e-4


def test_a_zipped_shapefile(tmp_path):
    write(tmp_path / "basins.shp", 3035)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in tmp_path.glob("basins.*"):
            archive.write(path, f"folder/{path.name}")
    assert list(read_boundaries(tmp_path / "all.zip").outlines) == ["Ñaña", "Low"]


def test_metres_with_no_projection_are_refused(tmp_path):
    with pytest.raises(hyeto.InputError, match="states no projection"):
        read_boundaries(write(tmp_path / "basins.shp", 23030, stated=False))


def test_a_lone_outline_takes_the_files_name_and_is_mended(tmp_path):
    bow = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    (tmp_path / "valley.json").write_text(json.dumps(mapping(bow)))
    boundaries = read_boundaries(tmp_path / "valley.json")
    assert boundaries.outlines["valley"].area == pytest.approx(2)
    assert "mended" in boundaries.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cannot be read as a boundary"),
        ("[1, 2]", "not valid GeoJSON"),
        ('{"type": "FeatureCollection", "features": []}', "no polygon"),
        (json.dumps(mapping(shapely.Point(1, 2))), "no polygon"),
        (json.dumps(mapping(shapely.Polygon([(0, 0), (1, 1), (2, 2)]))), "no area"),
        (json.dumps(mapping(shapely.box(1, 103, 2, 104))), "swapped"),
        (json.dumps(mapping(OTHER) | {"crs": {"properties": {"name": "Mars"}}}), "not known"),
    ],
)
def test_bad_boundaries_are_refused(tmp_path, text, message):
    (tmp_path / "bad.geojson").write_text(text)
    with pytest.raises(hyeto.InputError, match=f"bad.geojson: .*{message}"):
        read_boundaries(tmp_path / "bad.geojson")
