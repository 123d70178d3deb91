import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LinearRegression

from hyeto.models.catalog import ESTIMATORS
from hyeto.models.shallow.screening import strongest_inputs

build = ESTIMATORS.build


def surface(rows, seed=0):
    X = np.random.default_rng(seed).uniform(-2, 2, (rows, 2))
    return X, np.sin(1.5 * X[:, 0]) + 0.3 * X[:, 0] * X[:, 1]


def standard(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def test_linear_without_a_ridge_is_least_squares():
    X, y = surface(100)
    expected = LinearRegression().fit(X, y).predict(X)
    np.testing.assert_allclose(build("linear", ridge=0).fit(X, y).predict(X), expected)


def test_the_automatic_ridge_leaves_an_exact_law_alone():
    X, _ = surface(50)
    y = X @ [2, -1] + 5
    np.testing.assert_allclose(build("linear").fit(X, y).predict(X), y, atol=1e-6)


def test_screening_finds_straight_and_u_shaped_effects_and_skips_a_copy():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 30))
    X[:, 9] = X[:, 4]
    y = 2 * X[:, 4] + X[:, 17] ** 2 + 0.5 * X[:, 21] + rng.normal(size=2000)
    assert strongest_inputs(standard(X), standard(y), 3)[0].tolist() == [4, 17, 21]


@pytest.mark.parametrize(
    ("metric", "power"), [("euclidean", 2), ("manhattan", 1), ("minkowski", 3)]
)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_knn_averages_the_nearest_scaled_rows(metric, power, weights):
    (X, y), (new, _) = surface(200), surface(20, seed=1)
    distances = cdist(new / X.std(axis=0), X / X.std(axis=0), "minkowski", p=power)
    nearest = distances.argsort(axis=1)[:, :7]
    pull = np.take_along_axis(distances, nearest, axis=1) ** (-1.0 * (weights == "distance"))
    model = build("knn", k=7, metric=metric, weights=weights).fit(X, y)
    np.testing.assert_allclose(model.predict(new), np.average(y[nearest], axis=1, weights=pull))


@pytest.mark.parametrize("name", ["tree", "rf", "xgboost"])
def test_trees_find_a_step(name):
    X, _ = surface(600)
    y = 10.0 * ((X[:, 0] > 0.5) & (X[:, 1] < 0))
    assert build(name).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.7


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "sine", "radial"])
def test_elm_learns_a_surface_with_each_activation(activation):
    model = build("elm", units=35, activation=activation).fit(*surface(400))
    assert model.score(*surface(400, seed=1)) > 0.98


def test_lssvm_solves_the_dual_system():
    (X, y), (new, _) = surface(120), surface(30, seed=1)
    model = build("lssvm", gamma=10.0, width=0.4).fit(X, y)

    def kernel(rows):
        squares = cdist(rows / X.std(axis=0), X / X.std(axis=0), "sqeuclidean")
        return np.exp(-squares / (2 * model.sd_**2))

    system = np.block([[0, np.ones(120)], [np.ones((120, 1)), kernel(X) + np.eye(120) / 10]])
    bias, *alpha = np.linalg.solve(system, np.append(0, y))
    np.testing.assert_allclose(model.predict(new), kernel(new) @ alpha + bias, atol=1e-5)


def test_lssvm_takes_the_fixed_size_form_on_many_rows():
    model = build("lssvm", centres=50).fit(*surface(100_000))
    assert len(model.alpha_) == 50
    assert model.score(*surface(400, seed=1)) > 0.99


def test_a_forest_learns_more_from_a_long_record():
    (X, y), new = surface(60_000), surface(1000, seed=1)
    fixed, growing = (build("rf", trees=10, **s).fit(X, y).score(*new) for s in ({"rows": 600}, {}))
    assert 1 - growing < (1 - fixed) / 2
