import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from hyeto.spatial.thiessen import Thiessen

SQUARE = shapely.box(0, 0, 10, 10)
ODD = shapely.union(SQUARE.difference(shapely.box(2, 2, 5, 6)), shapely.box(12, 0, 14, 3))


@pytest.mark.parametrize(
    ("gauges", "expected"),
    [
        ([(50, -70)], [1]),
        ([(2, 5), (4, 5)], [0.3, 0.7]),
        ([(1, 5), (3, 5), (9, 5), (40, 5)], [0.2, 0.4, 0.4, 0]),
        ([(2, 5), (2, 5), (4, 5)], [0.15, 0.15, 0.7]),
        ([(-4, 5), (8, 5)], [0.2, 0.8]),
        ([(x, y) for x in range(1, 10, 2) for y in range(1, 10, 2)], [0.04] * 25),
    ],
)
def test_weights_in_a_square(gauges, expected):
    thiessen = Thiessen(np.array(gauges, dtype=float), np.array([SQUARE]))
    weights = thiessen.weights(np.ones(len(gauges), bool))
    np.testing.assert_allclose(weights.toarray()[:, 0], expected)


def test_remembered_cells_in_detailed_basins_match_a_plain_loop():
    rng = np.random.default_rng(0)
    gauges = rng.uniform(-20, 120, (40, 2))
    gauges[1] = gauges[0] + 0.002
    gauges = gauges.round(3)
    ring = shapely.Point(50, 50).buffer(45, 600).difference(shapely.Point(40, 50).buffer(15, 300))
    basins = np.array([ring, shapely.box(60, 0, 130, 30)])
    thiessen = Thiessen(gauges, basins)
    for reporting in rng.random((20, len(gauges))) < 0.9:
        points, extent = shapely.multipoints(gauges[reporting]), shapely.box(-99, -99, 200, 200)
        cells = shapely.get_parts(shapely.voronoi_polygons(points, extend_to=extent, ordered=True))
        plain = shapely.area(shapely.intersection(cells[:, None], basins)) / shapely.area(basins)
        np.testing.assert_allclose(
            thiessen.weights(reporting).toarray()[reporting], plain, atol=1e-6
        )


def test_gauges_too_close_to_tell_apart_still_cover_the_basin():
    gauges = np.array([[5, 5], [5.001, 5], [5, 5.001], [5.001, 5.001], [5.002, 5], [9000, 0]])
    weights = Thiessen(gauges, np.array([shapely.box(0, 0, 9000, 10)])).weights(np.ones(6, bool))
    assert weights.sum() == pytest.approx(1, abs=1e-4)


@given(seed=st.integers(0, 10**6), count=st.integers(1, 30), on_a_grid=st.booleans())
def test_weights_are_the_shares_of_points_nearest_to_each_gauge(seed, count, on_a_grid):
    rng = np.random.default_rng(seed)
    gauges = rng.uniform(-10, 25, (count, 2))
    gauges = np.unique((gauges / 4).round() * 4 + 0.013 if on_a_grid else gauges, axis=0)
    points = np.mgrid[0.05:14:0.1, 0.025:10:0.05].reshape(2, -1).T
    points = points[shapely.contains_xy(ODD, *points.T)]
    distances = np.linalg.norm(points[:, None] - gauges, axis=2)
    thiessen = Thiessen(gauges, np.array([ODD]))
    for reporting in rng.random((4, len(gauges))) < 0.7:
        reporting[0] = True
        nearest = np.where(reporting, distances, np.inf).argmin(axis=1)
        weights = thiessen.weights(thiessen.within_reach(reporting)).toarray()[:, 0]
        assert weights.sum() == pytest.approx(1)
        shares = np.bincount(nearest, minlength=len(gauges)) / len(points)
        np.testing.assert_allclose(weights, shares, atol=0.008)
