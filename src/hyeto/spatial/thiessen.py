"""Thiessen weights: each gauge stands for the part of a basin that is nearest to it.

w[i] = area(Voronoi cell of gauge i within the basin) / area(basin), on a plane.
"""

import numpy as np
import shapely
from scipy.spatial import Voronoi

from hyeto.core.arrays import BoolArray, FloatArray, IntArray

_SAME_SPOT_DECIMALS = 3  # A metre, since the plane is in km.
_MOST_REMEMBERED = 100_000
# Four far points close every cell, so one gauge, two, or gauges in a line are no special case.
_FRAME = np.array([[-1.0, -1.1], [1.2, -1.0], [1.0, 1.3], [-1.4, 1.0]])


class Thiessen:
    """The weights of any subset of some gauges in some basins. Gauges at a spot share its cell."""

    def __init__(self, gauges: FloatArray, basins: np.ndarray) -> None:
        self.basins = basins
        self._spots, self._spot_of = np.unique(
            gauges.round(_SAME_SPOT_DECIMALS), axis=0, return_inverse=True
        )
        self._areas, self._tree = shapely.area(basins), shapely.STRtree(basins)
        bounds = shapely.total_bounds(basins).reshape(2, 2)
        self._centre, self._diameter = bounds.mean(axis=0), np.hypot(*np.ptp(bounds, axis=0))
        self._distances = np.hypot(*(self._spots - self._centre).T)
        self._shares: dict[bytes, FloatArray] = {}

    def within_reach(self, reporting: BoolArray) -> BoolArray:
        """Leave out gauges that are too far away to carry weight, along the last axis."""
        distances = self._distances[self._spot_of]
        nearest = np.where(reporting, distances, np.inf).min(axis=-1, keepdims=True)
        return reporting & (distances <= nearest + self._diameter)

    def cells(self, reporting: BoolArray) -> tuple[np.ndarray, IntArray]:
        """Return the whole Voronoi cells of the reporting gauges, and which cell is each one's."""
        spots, spot_of = np.unique(self._spot_of[reporting], return_inverse=True)
        size = 2 ** np.ceil(np.log2(4 * (self._distances[spots].max() + self._diameter)))
        # Qhull, since GEOS can give overlapping cells to gauges on a regular grid.
        diagram = Voronoi(np.vstack([self._spots[spots] - self._centre, _FRAME * size]))
        regions, cell_of = np.unique(diagram.point_region[spot_of], return_inverse=True)
        corners = [diagram.regions[region] for region in regions]
        cell = np.repeat(np.arange(len(corners)), list(map(len, corners)))
        points = diagram.vertices[np.concatenate(corners)] + self._centre
        return shapely.convex_hull(shapely.linestrings(points, indices=cell)), cell_of

    def weights(self, reporting: BoolArray) -> FloatArray:
        """Return the weights on (gauge, basin), when at least one gauge reports."""
        reporting = self.within_reach(reporting)
        cells, cell_of = self.cells(reporting)
        if len(self._shares) > _MOST_REMEMBERED:
            self._shares.clear()
        # A gap changes only the cells around it, so most have been measured already.
        marks = np.c_[shapely.area(cells), shapely.length(cells), shapely.bounds(cells)]
        keys = [mark.tobytes() for mark in marks.round(6)]
        if new := [at for at, key in enumerate(keys) if key not in self._shares]:
            self._shares.update(
                zip((keys[at] for at in new), self._measured(cells[new]), strict=True)
            )
        shares = np.array([self._shares[key] for key in keys]) / np.bincount(cell_of)[:, None]
        weights = np.zeros((len(reporting), len(self.basins)))
        weights[reporting] = shares[cell_of]
        return weights

    def _measured(self, cells: np.ndarray) -> FloatArray:
        cell, basin = self._tree.query(cells)
        shares = np.zeros((len(cells), len(self.basins)))
        inside = shapely.intersection(cells[cell], self.basins[basin])
        shares[cell, basin] = shapely.area(inside) / self._areas[basin]
        return shares
