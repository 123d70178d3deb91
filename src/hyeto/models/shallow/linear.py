"""Least squares with a ridge, which the other learners' output layers use too."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import NonNegative
from hyeto.models.base import ScaledRegressor
from hyeto.models.shallow.memory import blocks, check_room

Ridge = NonNegative | Literal["auto"]
Expansion = Callable[[FloatArray], FloatArray]

_PENALTIES_PER_ROW = np.logspace(-10, 3, 53)


def ridge_fit(
    X: FloatArray, y: FloatArray, ridge: Ridge, expand: Expansion = np.asarray
) -> tuple[FloatArray, float]:
    """Return the w and b that minimise |y - expand(X) w - b|^2 + ridge |w|^2.

    "auto" takes the ridge under which the rows are likeliest. Directions that collinear terms
    leave undetermined get no weight. Only a block of rows is expanded at a time.
    """
    level = y.mean()
    y = y - level
    width = expand(X[:1]).shape[1]
    check_room(width**2, f"Least squares on {width:,} terms", "Use fewer inputs or a smaller model")
    gram, pull, mean = np.zeros((width, width)), np.zeros(width), np.zeros(width)
    for rows in blocks(len(y), width):
        terms = expand(X[rows])
        gram += terms.T @ terms
        pull += y[rows] @ terms
        mean += terms.sum(axis=0) / len(y)
    power, axes = np.linalg.eigh(gram - len(y) * np.outer(mean, mean))
    determined = power > 1e-13 * np.trace(gram)
    power, axes = power[determined], axes[:, determined]
    pull = pull @ axes
    if ridge == "auto":
        ridge = _likeliest_ridge(power, pull, y)
    weights = axes @ (pull / (power + ridge))
    return weights, float(level - mean @ weights)


def _likeliest_ridge(power: FloatArray, pull: FloatArray, y: FloatArray) -> float:
    """Maximise the marginal likelihood, which overfits noise less often than GCV does."""
    ridges = _PENALTIES_PER_ROW[:, None] * len(y)
    misfit = np.maximum(y @ y - (pull**2 / (power + ridges)).sum(axis=1), 1e-14)
    deviance = (len(y) - 1) * np.log(misfit) + np.log1p(power / ridges).sum(axis=1)
    return float(ridges[deviance.argmin(), 0])


@dataclass(repr=False, eq=False)
class Linear(ScaledRegressor):
    """Multiple linear regression on standardised inputs. `ridge=0` is plain least squares."""

    ridge: Ridge = "auto"

    def _fit(self, X: FloatArray, y: FloatArray) -> None:
        self.weights_, self.bias_ = ridge_fit(X, y, self.ridge)

    def _predict(self, X: FloatArray) -> FloatArray:
        return X @ self.weights_ + self.bias_
