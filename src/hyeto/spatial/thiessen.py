"""Thiessen weights: each gauge stands for the part of a basin that is nearest to it.

w[i] = area(Voronoi cell of gauge i within the basin) / area(basin), on a plane.
"""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.spatial import Delaunay

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.spatial.planes import areas_in

_SAME_SPOT_DECIMALS = 3  # A metre, since the plane is in km.
_MOST_REMEMBERED = 200_000
_MOST_TILE_VERTICES = 800
# Four far points close every cell, so one gauge, two, or gauges in a line are no special case.
_FRAME = np.array([[-1.0, -1.1], [1.2, -1.0], [1.0, 1.3], [-1.4, 1.0]])


class Thiessen:
    """The weights of any subset of some gauges in some basins. Gauges at a spot share its cell."""

    def __init__(self, gauges: FloatArray, basins: np.ndarray) -> None:
        self.basins = basins
        self._spots, self._spot_of = np.unique(
            gauges.round(_SAME_SPOT_DECIMALS), axis=0, return_inverse=True
        )
        self._areas = shapely.area(basins)
        bounds = shapely.total_bounds(basins).reshape(2, 2)
        self._centre, self._diameter = bounds.mean(axis=0), np.hypot(*np.ptp(bounds, axis=0))
        self._distances = np.hypot(*(self._spots - self._centre).T)
        tiles = [list(_tiles(basin)) for basin in basins]
        self._tree = shapely.STRtree([tile for own in tiles for tile in own])
        self._basin_of_tile = np.repeat(np.arange(len(basins)), list(map(len, tiles)))
        shapely.prepare(self._tree.geometries)
        self._tags = np.random.default_rng(0).integers(2**56, size=len(self._spots))
        self._shares: dict[tuple[int, int], FloatArray] = {}

    def within_reach(self, reporting: BoolArray) -> BoolArray:
        """Leave out gauges that are too far away to carry weight, along the last axis."""
        distances = np.broadcast_to(self._distances[self._spot_of], reporting.shape)
        nearest = distances.min(axis=-1, keepdims=True, where=reporting, initial=np.inf)
        return reporting & (distances <= nearest + self._diameter)

    def cells(self, reporting: BoolArray) -> np.ndarray:
        """Return the whole Voronoi cell of each gauge that reports."""
        mesh, _, vertices = self._triangulated(reporting)
        return self._cells(mesh, vertices)

    def weights(self, reporting: BoolArray) -> coo_array:
        """Return the weights on (gauge, basin), when at least one gauge reports."""
        reporting = self.within_reach(reporting)
        mesh, spots, vertices = self._triangulated(reporting)
        # A cell is fixed by its spot and its neighbours. A gap changes only the cells around it,
        # so most have been measured already, and the sum of the neighbours' random tags finds them.
        tags = np.append(self._tags[spots], np.zeros(len(_FRAME), dtype=np.int64))
        sums = np.zeros_like(tags)
        np.add.at(sums, mesh.simplices.ravel(), tags[mesh.simplices].sum(axis=1).repeat(3))
        keys = list(zip(spots[vertices].tolist(), sums[vertices].tolist(), strict=True))
        if len(self._shares) > _MOST_REMEMBERED:
            self._shares.clear()
        if new := [at for at, key in enumerate(keys) if key not in self._shares]:
            measured = self._measured(self._cells(mesh, vertices[new]))
            self._shares.update(zip((keys[at] for at in new), measured, strict=True))
        rows = [self._shares[key] for key in keys]
        basins, shares = np.concatenate(rows).T
        owners = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        shares = shares / np.bincount(vertices)[vertices[owners]]
        places = np.flatnonzero(reporting)[owners], basins.astype(int)
        return coo_array((shares, places), shape=(len(reporting), len(self.basins)))

    def _triangulated(self, reporting: BoolArray) -> tuple[Delaunay, IntArray, IntArray]:
        """Return the mesh of the reporting gauges, the spot at each vertex, and each's vertex."""
        spots, vertices = np.unique(self._spot_of[reporting], return_inverse=True)
        size = 4 * (self._distances[spots].max() + self._diameter)
        # Qhull, since GEOS can give overlapping cells to gauges on a regular grid.
        mesh = Delaunay(np.vstack([self._spots[spots] - self._centre, _FRAME * size]))
        for too_close, _, nearest in mesh.coplanar:
            vertices[vertices == too_close] = nearest
        return mesh, spots, vertices

    def _cells(self, mesh: Delaunay, vertices: IntArray) -> np.ndarray:
        """Return each vertex's cell, whose corners are the circumcentres of its triangles."""
        wanted, order = np.unique(vertices, return_inverse=True)
        cell_of = np.full(mesh.npoints, -1)
        cell_of[wanted] = np.arange(len(wanted))
        triangles, corners = np.nonzero(cell_of[mesh.simplices] >= 0)
        cells = cell_of[mesh.simplices[triangles, corners]]
        # Qhull lifts the points to a paraboloid, where a triangle's slope gives its circumcentre.
        normals = mesh.equations[triangles[cells.argsort()]]
        centres = self._centre - normals[:, :2] / (2 * mesh.paraboloid_scale * normals[:, 2:3])
        return shapely.convex_hull(shapely.linestrings(centres, indices=np.sort(cells)))[order]

    def _measured(self, cells: np.ndarray) -> list[FloatArray]:
        """Return, for each cell, a row of (basin, share of its area) for each basin it meets."""
        cell, tile = self._tree.query(cells)
        meets = shapely.intersects(self._tree.geometries[tile], cells[cell])
        cell, tile = cell[meets], tile[meets]
        parts, tiles = cells[cell], self._tree.geometries[tile]
        cut = ~shapely.contains_properly(tiles, parts)
        parts[cut] = shapely.intersection(parts[cut], tiles[cut])
        pairs, pair = np.unique(
            cell * len(self.basins) + self._basin_of_tile[tile], return_inverse=True
        )
        cell, basin = np.divmod(pairs, len(self.basins))
        rows = np.column_stack([basin, np.bincount(pair, shapely.area(parts)) / self._areas[basin]])
        return np.split(rows, cell.searchsorted(np.arange(1, len(cells))))


def _tiles(shape: shapely.Geometry) -> Iterator[shapely.Geometry]:
    """Halve a detailed outline until it is simple, so that a cell meets only the nearby parts."""
    west, south, east, north = shape.bounds
    width, height = east - west, north - south
    if shapely.get_num_coordinates(shape) <= _MOST_TILE_VERTICES or max(width, height) < 1:
        yield shape
        return
    if width > height:
        halves = shapely.box([west, west + width / 2], south, [west + width / 2, east], north)
    else:
        halves = shapely.box(west, [south, south + height / 2], east, [south + height / 2, north])
    for half in shapely.intersection(shape, halves):
        yield from _tiles(areas_in(half))
