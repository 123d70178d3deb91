"""Regressions whose groups of coefficients each shrink as far as the evidence says."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from hyeto.core.arrays import FloatArray, IntArray

# Before any data, a group is expected to move the result by _PRIOR_SIZE, with the weight of
# _PRIOR_COUNT observed coefficients. Short records and far leads therefore stay near zero.
_PRIOR_SIZE, _PRIOR_COUNT = 0.02, 2


@dataclass
class Shrinkage:
    """Ridge regression with a penalty per group, set by MacKay's evidence updates."""

    groups: IntArray

    def __post_init__(self) -> None:
        self._sizes = np.maximum(np.bincount(self.groups), 1)
        self._penalty = np.full(len(self._sizes), 300.0)

    def logistic(self, X: FloatArray, y: FloatArray, offset: FloatArray) -> FloatArray:
        """Return the coefficients that adjust the log odds `offset` of a 0 or 1 outcome."""
        weights = np.zeros(X.shape[1], X.dtype)
        for _ in range(12):
            chance = expit(offset + X @ weights)
            scaled = X * np.sqrt(chance * (1 - chance) + 1e-6)[:, None]
            gram = (scaled.T @ scaled).astype(float)
            slope = (y.astype(X.dtype) - chance) @ X
            step = self._solve(gram, gram @ weights + slope, rounds=2)[0] - weights
            weights += step
            if step @ gram @ step < 2e-3 * len(y):
                break
        return weights

    def linear(self, X: FloatArray, y: FloatArray) -> tuple[FloatArray, float]:
        """Return the coefficients for y of about unit variance, and the variance left over."""
        gram, moment = (X.T @ X).astype(float), y.astype(X.dtype) @ X
        variance = 1.0
        for _ in range(3):
            weights, parameters = self._solve(gram / variance, moment / variance, rounds=2)
            squares = y @ y - 2 * weights @ moment + weights @ gram @ weights
            variance = max((squares + 1) / (len(y) - parameters + 1), 1e-3)
        return weights.astype(X.dtype), variance

    def _solve(self, gram: FloatArray, moment: FloatArray, rounds: int) -> tuple[FloatArray, float]:
        """Update the penalties; return the coefficients and how many the data determine."""
        # Single precision can leave the Gram matrix of like columns a little short of definite.
        floor = 1e-5 * np.diag(gram)
        for remaining in range(rounds, -1, -1):
            penalty = self._penalty[self.groups] + floor
            root, _ = lapack.dpotrf(gram + np.diag(penalty), lower=True)
            weights, _ = lapack.dpotrs(root, moment, lower=True)
            if remaining:
                inverse, _ = lapack.dtrtri(root, lower=True)
                determined = 1 - penalty * np.einsum("ij,ij->j", inverse, inverse)
                expected = _PRIOR_COUNT * _PRIOR_SIZE**2 / self._sizes
                squares = np.bincount(self.groups, weights**2) + expected
                self._penalty = (np.bincount(self.groups, determined) + _PRIOR_COUNT) / squares
        return weights, determined.sum()
