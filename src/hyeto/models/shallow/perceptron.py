"""A network of one tanh layer and a linear output, as a function of one flat weight vector."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from hyeto.core.arrays import FloatArray
from hyeto.models.memory import CACHED_CELLS, blocks, by_blocks

Units = Annotated[int, Meta(ge=1, le=2000)]


class _Weights(NamedTuple):
    """The parts of a weight vector, in its order. `inner` is (unit, input)."""

    inner: FloatArray
    inner_bias: FloatArray
    outer: FloatArray
    outer_bias: FloatArray

    def hidden(self, X: FloatArray) -> FloatArray:
        """Return (unit, row)."""
        sums = self.inner @ X.T
        sums += self.inner_bias[:, None]
        return np.tanh(sums, out=sums)

    def output(self, hidden: FloatArray) -> FloatArray:
        return self.outer @ hidden + self.outer_bias


@dataclass(frozen=True)
class Perceptron:
    """The shape of the network. Its methods take the weights, so that a trainer can try any."""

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
        net = self._unpack(weights)
        return by_blocks(lambda x: net.output(net.hidden(x)), X, self.units)

    def population_outputs(self, agents: FloatArray, columns: FloatArray) -> FloatArray:
        """Return (agent, row), given a row of weights per agent and `with_ones(X)`.

        With the biases inside the product, and few enough agents at a time to stay in the
        processor's cache, it takes a quarter less time than one product for all.
        """
        nets, rows = self._unpack(agents), columns.shape[1]
        first = np.concatenate([nets.inner, nets.inner_bias[..., None]], axis=2)
        outputs = np.empty((len(agents), 1, rows), agents.dtype)
        together = max(CACHED_CELLS // (self.units * rows), 1)
        for start in range(0, len(agents), together):
            some = slice(start, start + together)
            sums = first[some] @ columns
            outputs[some] = nets.outer[some, None] @ np.tanh(sums, out=sums)
        return outputs[:, 0] + nets.outer_bias

    def gradient(
        self, weights: FloatArray, X: FloatArray, y: FloatArray
    ) -> tuple[float, FloatArray]:
        """Return half the sum of squared errors, and its gradient."""
        net = self._unpack(weights)
        loss, gradient = 0.0, np.zeros(self.size)
        for rows in blocks(len(X), self.units):
            hidden = net.hidden(X[rows])
            error = net.output(hidden) - y[rows]
            blame = (1 - hidden**2) * error
            by_inner = net.outer[:, None] * (blame @ X[rows])
            by_inner_bias = net.outer * blame.sum(axis=1)
            loss += float(error @ error) / 2
            gradient += np.hstack([by_inner.ravel(), by_inner_bias, hidden @ error, error.sum()])
        return loss, gradient

    def normal_equations(
        self, weights: FloatArray, X: FloatArray, y: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return J'J and J'e, where J is the Jacobian of the errors e."""
        net = self._unpack(weights)
        curvature, gradient = np.zeros((self.size, self.size)), np.zeros(self.size)
        for rows in blocks(len(X), self.size):
            hidden = net.hidden(X[rows])
            slope = net.outer[:, None] * (1 - hidden**2)
            by_inner = (slope[:, None] * X[rows].T.copy()).reshape(-1, hidden.shape[1])
            jacobian = np.vstack([by_inner, slope, hidden, np.ones(hidden.shape[1])])
            curvature += jacobian @ jacobian.T
            gradient += jacobian @ (net.output(hidden) - y[rows])
        return curvature, gradient

    def _unpack(self, weights: FloatArray) -> _Weights:
        """Return views of one weight vector's parts, or of each in a stack of them."""
        edge = self.units * self.inputs
        return _Weights(
            weights[..., :edge].reshape(*weights.shape[:-1], self.units, self.inputs),
            weights[..., edge : edge + self.units],
            weights[..., edge + self.units : -1],
            weights[..., -1:],
        )
