from itertools import islice

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from hyeto.models import trainers

rng = np.random.default_rng(0)
X, y = rng.normal(size=(60, 4)), rng.normal(size=60)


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
