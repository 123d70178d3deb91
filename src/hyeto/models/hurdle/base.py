"""What the hurdle models share: a logistic chance of rain and a normal score for its depth."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit, ndtr, ndtri

from hyeto.core.arrays import FloatArray
from hyeto.distribution import WET_LEVELS, Distribution
from hyeto.models.method import Method
from hyeto.models.scale import Scale

_SCORES = ndtri(np.append(np.maximum(WET_LEVELS, 0.002), Distribution.MEAN_OF_TAIL))
# A power of 0.5 would only undo the way that gaps narrow a column's spread.
_THINNING = 1.2


@dataclass(repr=False, eq=False)
class HurdleModel(Method, ABC):
    """Models y that is 0 when dry and, with nothing to go on, a unit exponential when wet.

    `roles` labels each column of X. Those labelled `odds`, one per column of y, hold the usual
    log odds of rain, which the model only adjusts. `shares` says in how many of the rows each
    column is known. A thin one counts for less, as it rests on fewer cases than it seems to.
    """

    roles: tuple[str, ...] | None = None
    shares: tuple[float, ...] | None = None

    least_spread: ClassVar[float] = 0
    """Inputs that vary by much less than this are not scaled up to matter."""
    shares_leads: ClassVar[bool] = True
    gives_distribution: ClassVar[bool] = True

    def fit(self, X: FloatArray, y: FloatArray) -> Self:
        depth = np.asarray(y, float).reshape(len(X), -1)
        self.leads_ = depth.shape[1]
        roles = np.array(self.roles or ["state"] * X.shape[1])
        self.is_odds_ = roles == "odds"
        self.roles_ = roles[~self.is_odds_]
        shares = np.maximum(self.shares or np.ones(len(roles)), 1e-3)[~self.is_odds_]
        scale = Scale.of(X[:, ~self.is_odds_])
        self.scale_ = Scale(
            scale.mean, np.hypot(scale.spread, self.least_spread) / shares**_THINNING
        )
        score = np.where(depth > 0, -ndtri(np.exp(-np.clip(depth, 1e-6, 30))), np.nan)
        self._fit(*self._split(X), np.sign(depth), score)
        return self

    def predict_distribution(self, X: FloatArray) -> list[Distribution]:
        distributions = []
        for log_odds, mean, spread in zip(*self._predict(*self._split(X)), strict=True):
            scores = np.clip(mean[:, None] + spread[:, None] * _SCORES, -6, 6)
            depth = -np.log(ndtr(-scores))
            p_dry = expit(-log_odds.astype(float))
            distributions.append(Distribution.from_knots(p_dry, depth))
        return distributions

    def completed(self, X: FloatArray) -> FloatArray:
        """Return X with the training mean in place of NaN."""
        means = np.zeros(X.shape[1])
        means[~self.is_odds_] = self.scale_.mean
        return np.where(np.isnan(X), means, X)

    def _split(self, X: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the standardised inputs, held to four deviations, and the usual log odds."""
        inputs = X.compress(~self.is_odds_, axis=1)
        inputs -= self.scale_.mean
        inputs /= self.scale_.spread
        inputs = inputs.clip(-4, 4, out=inputs).astype(np.float32, order="C", copy=False)
        odds = X[:, self.is_odds_] if self.is_odds_.any() else np.zeros((len(X), self.leads_))
        return inputs, odds.astype(np.float32)

    @abstractmethod
    def _fit(self, X: FloatArray, odds: FloatArray, wet: FloatArray, score: FloatArray) -> None:
        """Learn from `wet` (0 or 1) and the wet rows' `score`: rows by leads, NaN if unknown."""

    @abstractmethod
    def _predict(self, X: FloatArray, odds: FloatArray) -> FloatArray:
        """Return the log odds of rain and the score's mean and spread, as 3 by leads by rows."""
