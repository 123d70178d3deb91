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
    np.testing.assert_allclose(thiessen.weights(np.ones(len(gauges), bool))[:, 0], expected)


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
        weights = thiessen.weights(thiessen.within_reach(reporting))[:, 0]
        assert weights.sum() == pytest.approx(1)
        shares = np.bincount(nearest, minlength=len(gauges)) / len(points)
        np.testing.assert_allclose(weights, shares, atol=0.008)
