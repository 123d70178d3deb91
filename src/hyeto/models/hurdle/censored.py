"""Censored logistic regression, the usual way to calibrate a weather model's rain (EMOS)."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit, log_expit, logit

from hyeto.core.arrays import FloatArray
from hyeto.distribution import WET_LEVELS, Distribution
from hyeto.models.method import Method
from hyeto.models.scale import Scale

POWER = 2 / 3
# Ridge penalties on standardised columns, by role. Other columns are not read.
_CENTRE = {"guided rain": 8, "guidance": 10, "guided shape": 30, "season": 300}
_SPREAD = {"guided spread": 10, "guided rain": 200, "guided shape": 200, "season": 100}
_BY_SEASON = 300
_HALF_LIFE_ROWS = 900


@dataclass(repr=False, eq=False)
class CensoredRegression(Method):
    """Depth to the power 2/3 is logistic, and whatever falls below zero is dry.

    Its centre and log spread are both linear in the guidance, so a heavy forecast carries
    through without the flattening of a seasonal scale. It learns depths in mm.
    """

    roles: tuple[str, ...] = ()

    gives_distribution: ClassVar[bool] = True
    learns_mm: ClassVar[bool] = True

    def fit(self, X: FloatArray, depth: FloatArray) -> Self:
        from scipy.optimize import minimize

        self.scale_, self.unit_ = Scale.of(X), float(np.std(depth**POWER)) or 1.0
        (centre, spread), penalties = self._designs(X)
        target, wet, split = depth**POWER / self.unit_, depth > 0, centre.shape[1]

        # Weather models are upgraded every year or so, and their errors change with them.
        worth = 0.5 ** (np.arange(len(depth))[::-1] / _HALF_LIFE_ROWS)

        def loss(weights: FloatArray) -> tuple[float, FloatArray]:
            log_spread = np.clip(spread @ weights[split:], -8, 8)
            z = (target - centre @ weights[:split]) * np.exp(-log_spread)
            likelihood = log_expit(z) + wet * (log_expit(-z) - log_spread)
            slope = worth * (expit(z) * (1 + wet) - 1)
            gradient = np.r_[
                -(slope * np.exp(-log_spread)) @ centre, (worth * wet - slope * z) @ spread
            ]
            return weights**2 @ penalties / 2 - worth @ likelihood, gradient + penalties * weights

        self.weights_ = minimize(loss, 0 * penalties, jac=True, method="L-BFGS-B").x
        return self

    def predict_distribution(self, X: FloatArray) -> list[Distribution]:
        (centre, spread), _ = self._designs(X)
        middle = centre @ self.weights_[: centre.shape[1]]
        width = np.exp(np.clip(spread @ self.weights_[centre.shape[1] :], -8, 3))
        p_rain = np.clip(expit(middle / width), 1e-6, 1 - 1e-6)
        levels = 1 - p_rain[:, None] * (1 - np.append(WET_LEVELS, Distribution.MEAN_OF_TAIL))
        powered = np.maximum(middle[:, None] + width[:, None] * logit(levels), 0)
        return [Distribution.from_knots(1 - p_rain, (self.unit_ * powered) ** (1 / POWER))]

    def _designs(self, X: FloatArray) -> tuple[list[FloatArray], FloatArray]:
        """Return the centre's and the spread's inputs, and the penalty on each weight."""
        X, roles, ones = self.scale_.apply(X), np.array(self.roles), np.ones((len(X), 1))
        rain = X[:, roles == "guided rain"]
        seasonal = X[:, roles == "season"] * rain.sum(axis=1, keepdims=True) / max(rain.shape[1], 1)
        centre = np.hstack([X[:, np.isin(roles, list(_CENTRE))], seasonal, ones])
        spread = np.hstack([np.clip(X[:, np.isin(roles, list(_SPREAD))], -3, 3), ones])
        penalties = [_CENTRE[role] for role in roles if role in _CENTRE]
        penalties += [_BY_SEASON] * seasonal.shape[1] + [1]
        penalties += [_SPREAD[role] for role in roles if role in _SPREAD] + [1]
        return [centre, spread], np.array(penalties, float)
