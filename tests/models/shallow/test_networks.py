from itertools import islice

import numpy as np
import pytest
from scipy.optimize import approx_fprime, rosen, rosen_der

from hyeto.core.errors import FitError
from hyeto.models.catalog import ESTIMATORS
from hyeto.models.shallow import trainers
from hyeto.models.shallow.perceptron import Perceptron

rng = np.random.default_rng(0)
X, y = rng.normal(size=(60, 4)), rng.normal(size=60)
NETWORK = Perceptron(inputs=4, units=3)
POPULATION = rng.normal(size=(5, NETWORK.size))


def last(steps, most):
    return list(islice(steps, most))[-1]


def squares(weights):
    error = X @ weights - y
    return error @ error / 120, X.T @ error / 60


@pytest.mark.parametrize(
    ("train", "steps"),
    [
        (lambda start: trainers.momentum_descent(squares, start, 0.1, 0.9), 400),
        (lambda start: trainers.scaled_conjugate_gradient(squares, start), 25),
        (
            lambda start: trainers.levenberg_marquardt(
                lambda w: squares(w)[0], lambda w: (X.T @ X, X.T @ (X @ w - y)), start
            ),
            3,
        ),
    ],
    ids=["bp", "scg", "lm"],
)
def test_trainers_reach_the_least_squares_answer(train, steps):
    np.testing.assert_allclose(last(train(np.ones(4)), steps), np.linalg.lstsq(X, y)[0], atol=1e-6)


def test_conjugate_gradient_follows_rosenbrocks_valley():
    steps = trainers.scaled_conjugate_gradient(lambda w: (rosen(w), rosen_der(w)), np.r_[-1.2, 1])
    np.testing.assert_allclose(last(steps, 200), [1, 1], atol=1e-4)


def test_stopping_early_keeps_the_best_step_and_reads_no_further():
    errors = iter([5.0, 3.0, 4.0, 4.0, 1.0])
    assert trainers.stop_early(9.0, errors, float, epochs=10, patience=2) == 3
    assert list(errors) == [1]


def test_a_population_is_evaluated_like_each_of_its_members():
    expected = [
        np.tanh(X @ w[:12].reshape(3, 4).T + w[12:15]) @ w[15:18] + w[18] for w in POPULATION
    ]
    np.testing.assert_allclose(NETWORK.outputs(POPULATION, X), expected)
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
