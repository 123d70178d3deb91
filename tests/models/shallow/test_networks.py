import numpy as np
import pytest
from scipy.optimize import approx_fprime

from hyeto.core.errors import FitError
from hyeto.models.catalog import ESTIMATORS
from hyeto.models.shallow.linear import with_ones
from hyeto.models.shallow.perceptron import Perceptron

rng = np.random.default_rng(0)
X, y = rng.normal(size=(60, 4)), rng.normal(size=60)
NETWORK = Perceptron(inputs=4, units=3)
POPULATION = rng.normal(size=(5, NETWORK.size))


def test_a_population_is_evaluated_like_each_of_its_members():
    expected = [
        np.tanh(X @ w[:12].reshape(3, 4).T + w[12:15]) @ w[15:18] + w[18] for w in POPULATION
    ]
    np.testing.assert_allclose(NETWORK.population_outputs(POPULATION, with_ones(X)), expected)
    np.testing.assert_allclose(NETWORK.outputs(POPULATION[0], X), expected[0])


def test_gradient_and_normal_equations_agree_with_differences():
    weights = POPULATION[0]
    jacobian = approx_fprime(weights, lambda w: NETWORK.outputs(w, X))
    error = NETWORK.outputs(weights, X) - y
    curvature, gradient = NETWORK.normal_equations(weights, X, y)
    np.testing.assert_allclose(curvature, jacobian.T @ jacobian, atol=1e-4)
    np.testing.assert_allclose(gradient, jacobian.T @ error, atol=1e-4)
    np.testing.assert_allclose(NETWORK.gradient(weights, X, y)[1], gradient)


@pytest.mark.parametrize("name", ["bp-nn", "scg-nn", "lm-nn"])
def test_networks_learn_what_no_line_can(name):
    X = np.random.default_rng(0).uniform(-1, 1, (1500, 2))
    y = X[:, 0] * X[:, 1] + 0.3 * X[:, 0]
    assert ESTIMATORS.build(name).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.9


def test_a_diverging_descent_says_so():
    with pytest.raises(FitError, match="Lower the rate"):
        ESTIMATORS.build("bp-nn", rate=50).fit(X, y)
