"""The least-squares support vector machine."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from scipy.spatial.distance import cdist, pdist

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count, Positive
from hyeto.models.memory import by_blocks
from hyeto.models.ridge import ridge_fit
from hyeto.models.settings import Seed
from hyeto.models.shallow.screening import ScreenedRegressor

Centres = Annotated[int, Meta(ge=1, le=4000)]
Gamma = Positive | Literal["auto"]
Width = Annotated[float, Meta(ge=1e-3, le=1e3)]


@dataclass(repr=False, eq=False)
class LSSVM(ScreenedRegressor):
    """y = b + sum of alpha_i exp(-|x - x_i|^2 / (2 sd^2)), with `gamma` the price of errors.

    sd is `width` times the median distance between rows. Up to `centres` rows the solution is
    exact. Beyond that, the x_i are a random `centres` of them and all rows still count in the
    error: the fixed-size, or Nystrom, form, whose cost is linear in the rows.
    """

    gamma: Gamma = "auto"
    width: Width = 1.5
    centres: Centres = 200
    inputs: Count | None = 12
    random_state: Seed = 0

    def _learn(self, X: FloatArray, y: FloatArray) -> None:
        order = np.random.default_rng(self.random_state).permutation(len(X))
        self.centres_ = X[order[: self.centres]]
        distances = pdist(X[order[:300]])
        apart = distances[distances > 0]
        self.sd_ = self.width * (float(np.median(apart)) if apart.size else 1.0)
        # In these coordinates the machine's penalty, alpha' K alpha, is an ordinary ridge.
        power, axes = np.linalg.eigh(self._kernel(self.centres_))
        kept = power > 1e-11 * power[-1]
        whiten = axes[:, kept] / np.sqrt(power[kept])
        ridge = self.gamma if self.gamma == "auto" else 1 / self.gamma
        weights, self.bias_ = ridge_fit(X, y, ridge, lambda x: self._kernel(x) @ whiten)
        self.alpha_ = whiten @ weights

    def _answer(self, X: FloatArray) -> FloatArray:
        return by_blocks(lambda x: self._kernel(x) @ self.alpha_, X, len(self.alpha_)) + self.bias_

    def _kernel(self, X: FloatArray) -> FloatArray:
        return np.exp(cdist(X, self.centres_, "sqeuclidean") * (-0.5 / self.sd_**2))
