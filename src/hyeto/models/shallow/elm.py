"""The extreme learning machine."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from scipy.special import expit

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count
from hyeto.models.memory import by_blocks
from hyeto.models.ridge import Expansion, Ridge, ridge_fit
from hyeto.models.settings import Seed
from hyeto.models.shallow.screening import ScreenedRegressor

_ACTIVATIONS: dict[str, Expansion] = {
    "sigmoid": expit,
    "tanh": np.tanh,
    "sine": np.sin,
    "radial": lambda z: np.exp(-(z**2)),
}


@dataclass(repr=False, eq=False)
class ExtremeLearningMachine(ScreenedRegressor):
    """A hidden layer of random, fixed weights under an output layer solved by ridge regression."""

    units: Annotated[int, Meta(ge=1, le=5000)] = 100
    activation: Literal["sigmoid", "tanh", "sine", "radial"] = "tanh"
    ridge: Ridge = "auto"
    inputs: Count | None = 12
    random_state: Seed = 0

    def _learn(self, X: FloatArray, y: FloatArray) -> None:
        rng = np.random.default_rng(self.random_state)
        # However many inputs there are, a unit's sum stays where its activation is not flat.
        spread = 0.7 / np.linalg.norm(self.stretch_)
        self.hidden_weights_ = rng.normal(0, spread, (X.shape[1], self.units))
        self.hidden_bias_ = rng.uniform(-1, 1, self.units)
        self.weights_, self.bias_ = ridge_fit(X, y, self.ridge, self._hidden)

    def _answer(self, X: FloatArray) -> FloatArray:
        return by_blocks(lambda x: self._hidden(x) @ self.weights_, X, self.units) + self.bias_

    def _hidden(self, X: FloatArray) -> FloatArray:
        return _ACTIVATIONS[self.activation](X @ self.hidden_weights_ + self.hidden_bias_)
