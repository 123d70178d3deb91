"""Least squares with a ridge, which the other learners' output layers use too."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import NonNegative
from hyeto.models.base import ScaledRegressor

Ridge = NonNegative | Literal["auto"]

_PENALTIES_PER_ROW = np.logspace(-10, 3, 53)


def ridge_fit(terms: FloatArray, y: FloatArray, ridge: Ridge) -> tuple[FloatArray, float]:
    """Return the w and b that minimise |y - terms w - b|^2 + ridge |w|^2.

    "auto" takes the ridge with the least generalised cross-validation error. Directions that
    collinear terms leave undetermined get no weight.
    """
    mean, level = terms.mean(axis=0), y.mean()
    terms, y = terms - mean, y - level
    power, axes = np.linalg.eigh(terms.T @ terms)
    determined = power > 1e-12 * power[-1]
    power, axes = power[determined], axes[:, determined]
    pull = axes.T @ (terms.T @ y)
    if ridge == "auto":
        ridge = _best_ridge(power, pull, y)
    weights = axes @ (pull / (power + ridge))
    return weights, float(level - mean @ weights)


def _best_ridge(power: FloatArray, pull: FloatArray, y: FloatArray) -> float:
    ridges = _PENALTIES_PER_ROW * len(y)
    kept = power / (power + ridges[:, None])
    squares = np.maximum(y @ y - (kept * (2 - kept)) @ (pull**2 / power), 0)
    # Plain GCV at times picks no ridge at all on few rows; dearer degrees of freedom cure that.
    spare = len(y) - 1 - 1.4 * kept.sum(axis=1)
    usable = spare > 0
    if not usable.any():
        return float(ridges[-1])
    return float(ridges[usable][np.argmin(squares[usable] / spare[usable] ** 2)])


@dataclass(repr=False, eq=False)
class Linear(ScaledRegressor):
    """Multiple linear regression on standardised inputs. `ridge=0` is plain least squares."""

    ridge: Ridge = "auto"

    def _fit(self, X: FloatArray, y: FloatArray) -> None:
        self.weights_, self.bias_ = ridge_fit(X, y, self.ridge)

    def _predict(self, X: FloatArray) -> FloatArray:
        return X @ self.weights_ + self.bias_
