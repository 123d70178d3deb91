"""Least squares with a ridge: the linear model, and the output layer of several others."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import NonNegative
from hyeto.models.memory import blocks, check_table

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
    check_table(width**2, f"Least squares on {width:,} terms", "Use fewer inputs or units")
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
