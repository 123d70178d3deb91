"""Multiple linear regression."""

from dataclasses import dataclass

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.models.base import ScaledRegressor
from hyeto.models.ridge import Ridge, ridge_fit


@dataclass(repr=False, eq=False)
class Linear(ScaledRegressor):
    """Multiple linear regression on standardised inputs. `ridge=0` is plain least squares."""

    ridge: Ridge = "auto"

    def _fit(self, X: FloatArray, y: FloatArray) -> None:
        self.weights_, self.bias_ = ridge_fit(X, y, self.ridge)

    def _predict(self, X: FloatArray) -> FloatArray:
        return X @ self.weights_ + self.bias_


def with_ones(X: FloatArray) -> FloatArray:
    """Return X as (input + 1, row). The last is all ones, so that a product adds the constant."""
    return np.ascontiguousarray(np.vstack([X.T, np.ones(len(X))]))
