"""An equal-area plane around a place, on which the date line is a line like any other."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyproj
import shapely

from hyeto.core.arrays import FloatArray

_EARTH = pyproj.Geod(ellps="WGS84")
_LONGEST_EDGE_DEGREES = 0.05


def near(longitude: FloatArray, centre: float) -> FloatArray:
    """Return the same meridians, counted to within 180 degrees of another."""
    return longitude - 360 * np.round((longitude - centre) / 360)


def mean_longitude(longitude: FloatArray) -> float:
    return float(np.angle(np.exp(1j * np.radians(longitude)).sum(), deg=True))


def unbroken(shapes: Any, centre: float) -> Any:
    """Return shapes in degrees whose longitudes do not jump at the date line."""
    return shapely.transform(shapes, lambda xy: np.c_[near(xy[:, 0], centre), xy[:, 1]])


def split_at_date_line(shape: shapely.Geometry) -> shapely.Geometry:
    """Return an unbroken shape with its longitudes between -180 and 180, as GeoJSON has them."""
    if shape.is_empty or max(-shape.bounds[0], shape.bounds[2]) <= 180:
        return shape
    turns = (
        shapely.transform(shape, lambda xy, by=by: xy + np.array([by, 0])) for by in (-360, 0, 360)
    )
    return areas_in(
        shapely.intersection(shapely.make_valid(list(turns)), shapely.box(-180, -90, 180, 90))
    )


def areas_in(shapes: Any) -> shapely.Geometry:
    """Return the union of the polygons among some shapes, mended where they cross themselves."""
    parts = shapely.get_parts(shapely.get_parts(shapes))
    parts = parts[shapely.get_type_id(parts) == shapely.GeometryType.POLYGON]
    return shapely.union_all(shapely.make_valid(parts, method="structure", keep_collapsed=False))


@dataclass(frozen=True)
class Plane:
    """Lambert's azimuthal equal-area projection of WGS 84, in km from its centre."""

    latitude: float
    longitude: float

    @classmethod
    def around(cls, shapes: Any) -> Self:
        east, north = shapely.get_coordinates(shapes).T
        centre = mean_longitude(east)
        east = near(east, centre)
        return cls((north.min() + north.max()) / 2, (east.min() + east.max()) / 2)

    @cached_property
    def _projection(self) -> pyproj.Proj:
        centre = f"+lat_0={self.latitude} +lon_0={self.longitude}"
        return pyproj.Proj(f"+proj=laea +ellps=WGS84 +units=km {centre}")

    def points(self, latitude: FloatArray, longitude: FloatArray) -> FloatArray:
        """Return a row of x and y for each position."""
        return np.column_stack(self._projection(longitude, latitude))

    def distance_km(self, latitude: FloatArray, longitude: FloatArray) -> FloatArray:
        """Return the distance from the centre, along the ground."""
        east, north = (np.full(len(latitude), at) for at in (self.longitude, self.latitude))
        return _EARTH.inv(east, north, longitude, latitude)[2] / 1000

    def flat(self, shape: shapely.Geometry) -> shapely.Geometry:
        """Return an unbroken shape on the plane. An edge is straight in degrees, so it bends."""
        dense = shapely.segmentize(shape, _LONGEST_EDGE_DEGREES)
        return areas_in(shapely.transform(dense, lambda xy: self.points(xy[:, 1], xy[:, 0])))

    def in_degrees(self, shapes: Any) -> Any:
        """Return shapes on the plane as unbroken ones in degrees."""

        def back(xy: FloatArray) -> FloatArray:
            return np.column_stack(self._projection(xy[:, 0], xy[:, 1], inverse=True))

        return unbroken(shapely.transform(shapely.segmentize(shapes, 5), back), self.longitude)
