import numpy as np
import pytest
from scipy.optimize import approx_fprime

from hyeto.models.shallow.anfis import Anfis
from hyeto.models.shallow.fuzzy_sets import Premises

MEMBERSHIPS = ["gaussian", "triangular", "trapezoidal"]


def sinc_surface(rows, seed):
    X = np.random.default_rng(seed).uniform(-2, 2, (rows, 2))
    return X, np.sinc(X[:, 0]) * np.sinc(X[:, 1] / 2)


@pytest.mark.parametrize("membership", MEMBERSHIPS)
@pytest.mark.parametrize("training", ["hybrid", "least-squares", "gradient"])
def test_learns_a_known_surface(membership, training):
    model = Anfis(5, membership, training).fit(*sinc_surface(600, 0))
    assert model.rules_.lines.shape == (25, 3)
    assert model.score(*sinc_surface(600, 1)) > 0.9


@pytest.mark.parametrize("membership", MEMBERSHIPS)
def test_moving_the_sets_beats_least_squares_alone(membership):
    still, moved = (
        1 - Anfis(3, membership, how).fit(*sinc_surface(600, 0)).score(*sinc_surface(600, 1))
        for how in ("least-squares", "hybrid")
    )
    assert moved < 0.7 * still


@pytest.mark.parametrize(
    ("membership", "widths", "curve"),
    [
        ("gaussian", [0.5], lambda x: np.exp(-2 * x**2)),
        ("triangular", [2, 3], lambda x: np.interp(x, [-2, 0, 3], [0, 1, 0])),
        ("trapezoidal", [2, 3, 0.5], lambda x: np.interp(x, [-2.5, -0.5, 0.5, 3.5], [0, 1, 1, 0])),
    ],
)
def test_rules_fire_by_the_product_of_their_memberships(membership, widths, curve):
    shape = np.array([[[0, 1]] * 2, *(np.full((2, 2), np.log(width)) for width in widths)])
    rules = np.array([[0, 0], [0, 1], [1, 1]])
    X = np.random.default_rng(0).uniform(-1.5, 2.5, (50, 2))
    strength = np.array([curve(X - centres).prod(axis=1) for centres in rules])
    firing = Premises(membership, shape, rules).firing(X)
    np.testing.assert_allclose(firing, strength / strength.sum(axis=0), atol=1e-8)


@pytest.mark.parametrize("membership", MEMBERSHIPS)
def test_the_sets_gradient_agrees_with_differences(membership):
    X, _ = sinc_surface(40, 0)
    premises = Premises.grid(membership, X, 3)
    X, answers = 0.9 * X, np.random.default_rng(0).normal(size=(9, 40))
    firing = premises.firing(X)
    blame = firing * (answers - (firing * answers).sum(axis=0))
    expected = approx_fprime(
        premises.shape.ravel(), lambda shape: (premises.moved(shape).firing(X) * answers).sum()
    )
    np.testing.assert_allclose(premises.gradient(X, blame).ravel(), expected, atol=1e-4)


def test_a_row_that_no_rule_covers_gets_equal_weights():
    premises = Premises.grid("triangular", sinc_surface(40, 0)[0], 2)
    np.testing.assert_allclose(premises.firing(np.full((1, 2), 100.0)), 0.25)


def test_a_grid_too_large_becomes_clusters_and_says_so():
    X = np.random.default_rng(0).normal(size=(500, 8))
    model = Anfis(sets=5, premises=None).fit(X, X[:, 0] + np.abs(X[:, 1]))
    assert len(model.rules_.lines) == 8
    assert "8 clusters" in model.notes_[0]
    assert model.score(X, X[:, 0] + np.abs(X[:, 1])) > 0.8


def test_a_numpy_count_of_sets_does_not_overflow_the_size_of_the_grid():
    X = np.random.default_rng(0).normal(size=(50, 32))
    model = Anfis(np.int64(4), training="least-squares", premises=None, inputs=None)
    assert len(model.fit(X, X[:, 0]).rules_.lines) <= 8
