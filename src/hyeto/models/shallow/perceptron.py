"""A network of one tanh layer and a linear output, as a function of one flat weight vector."""

from dataclasses import dataclass

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.models.shallow.memory import blocks


@dataclass(frozen=True)
class Perceptron:
    """The weights run: each unit's input weights, their biases, output weights, output bias."""

    inputs: int
    units: int

    @property
    def size(self) -> int:
        return self.units * (self.inputs + 2) + 1

    def start(self, rng: np.random.Generator) -> FloatArray:
        """Return random weights under which no unit is saturated and the output is near zero."""
        spreads = [0.7 / np.sqrt(self.inputs), 0.5, 0.1 / np.sqrt(self.units), 0.0]
        counts = [self.units * self.inputs, self.units, self.units, 1]
        return rng.normal(size=self.size) * np.repeat(spreads, counts)

    def outputs(self, weights: FloatArray, X: FloatArray) -> FloatArray:
        """Return (rows,) for one weight vector, or (members, rows) for a population of them."""
        *_, outer, bias = self._unpack(weights)
        parts = [
            outer[..., None, :] @ self._hidden(weights, X[rows])
            for rows in blocks(len(X), outer.size)
        ]
        return np.concatenate(parts, axis=-1)[..., 0, :] + bias

    def gradient(
        self, weights: FloatArray, X: FloatArray, y: FloatArray
    ) -> tuple[float, FloatArray]:
        """Return half the sum of squared errors, and its gradient."""
        *_, outer, bias = self._unpack(weights)
        loss, gradient = 0.0, np.zeros(self.size)
        for rows in blocks(len(X), self.units):
            hidden = self._hidden(weights, X[rows])
            error = outer @ hidden + bias - y[rows]
            blame = (1 - hidden**2) * error
            inner = outer[:, None] * (blame @ X[rows])
            parts = [inner.ravel(), outer * blame.sum(axis=1), hidden @ error, [error.sum()]]
            loss, gradient = loss + float(error @ error) / 2, gradient + np.concatenate(parts)
        return loss, gradient

    def normal_equations(
        self, weights: FloatArray, X: FloatArray, y: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return J'J and J'e, where J is the Jacobian of the errors e."""
        *_, outer, bias = self._unpack(weights)
        curvature, gradient = np.zeros((self.size, self.size)), np.zeros(self.size)
        for rows in blocks(len(X), self.size):
            hidden = self._hidden(weights, X[rows])
            slope = outer[:, None] * (1 - hidden**2)
            inner = (slope[:, None] * X[rows].T.copy()).reshape(-1, hidden.shape[1])
            jacobian = np.vstack([inner, slope, hidden, np.ones(hidden.shape[1])])
            curvature += jacobian @ jacobian.T
            gradient += jacobian @ (outer @ hidden + bias - y[rows])
        return curvature, gradient

    def _hidden(self, weights: FloatArray, X: FloatArray) -> FloatArray:
        inner, biases, *_ = self._unpack(weights)
        sums = (inner.reshape(-1, self.inputs) @ X.T).reshape(*biases.shape, len(X))
        sums += biases[..., None]
        return np.tanh(sums, out=sums)

    def _unpack(self, weights: FloatArray) -> list[FloatArray]:
        return np.split(weights, self.units * (self.inputs + np.arange(3)), axis=-1)
