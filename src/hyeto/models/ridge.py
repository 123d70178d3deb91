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
# A row this many standard deviations from the mean is a storm.
_STORM = 4.0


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
        storms = np.abs(y) > _STORM * y.std()
        terms = expand(X[storms]) if storms.any() else np.empty((0, width))
        ridge = _likeliest_ridge(power, pull, y, y[storms], (terms - mean) @ axes)
    weights = axes @ (pull / (power + ridge))
    return weights, float(level - mean @ weights)


def _likeliest_ridge(
    power: FloatArray, pull: FloatArray, y: FloatArray, storms: FloatArray, terms: FloatArray
) -> float:
    """Maximise the marginal likelihood, which overfits noise less often than GCV does.

    One storm can hold a third of a short record's variance, and the likelihood would then favour
    a ridge weak enough to fit that day alone. So each of the `storms`, whose `terms` are given
    along the axes, counts with the error that it would have if it were left out.
    """
    ridges = _PENALTIES_PER_ROW[:, None] * len(y)
    inverse = 1 / (power + ridges)
    misfit = np.maximum(y @ y - inverse @ pull**2, 1e-14)
    errors, leverages = storms - (inverse * pull) @ terms.T, inverse @ terms.T**2
    left_out = (errors / np.maximum(1 - leverages, 1e-9)) ** 2
    # Where the other rows say less about a storm than it does itself, a near miss is luck.
    left_out = np.where(leverages > 0.5, np.maximum(left_out, storms**2), left_out)
    misfit += (left_out - errors**2).sum(axis=1)
    deviance = (len(y) - 1) * np.log(misfit) + np.log1p(power / ridges).sum(axis=1)
    return float(ridges[deviance.argmin(), 0])
