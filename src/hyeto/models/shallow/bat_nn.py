"""The one-hidden-layer network, with its weights found by an optimizer that needs no gradient."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count, NonNegative
from hyeto.core.spec import Part, parse
from hyeto.models.shallow.memory import check_room
from hyeto.models.shallow.perceptron import Perceptron
from hyeto.models.shallow.screening import ScreenedRegressor
from hyeto.optimize.catalog import optimizer_from
from hyeto.optimize.minimize import minimize

_CACHED_CELLS = 2**17


@dataclass(repr=False, eq=False)
class BatNetwork(ScreenedRegressor):
    """Each of `population` agents is a whole set of weights, all from -1 to 1.

    `optimizer` is the spec of any of hyeto's, and gets `population` times `iterations`
    evaluations. It minimises the squared errors plus `decay` times the squared weights, on at
    most `rows` rows spread evenly over time.
    """

    units: Annotated[int, Meta(ge=1, le=2000)] = 8
    optimizer: str = "bat"
    population: Annotated[int, Meta(ge=4, le=10_000)] = 20
    iterations: Annotated[int, Meta(ge=1, le=100_000)] = 300
    decay: NonNegative = 5.0
    rows: Count | None = 4000
    inputs: Count | None = 12
    random_state: Annotated[int, Meta(ge=0)] | None = 0

    def _learn(self, X: FloatArray, y: FloatArray) -> None:
        network = self.network_ = Perceptron(X.shape[1], self.units)
        what = f"{self.population:,} agents of {network.size:,} weights"
        check_room(self.population * network.size, what, "Use fewer")
        kept = np.linspace(0, len(y) - 1, min(self.rows or len(y), len(y))).astype(int)
        check_room(
            self.units * len(kept), f"{self.units:,} units on {len(kept):,} rows", "Use fewer"
        )
        # Single precision is ample to rank agents, and its tanh is several times faster.
        inputs = np.vstack([X[kept].T, np.ones(len(kept))], dtype=np.float32)
        target = y[kept].astype(np.float32)

        def fitness(agents: FloatArray) -> FloatArray:
            weights = agents.astype(np.float32)
            errors = _outputs(network, weights, inputs) - target
            return np.vecdot(errors, errors) + self.decay * np.vecdot(weights, weights)

        rng = np.random.default_rng(self.random_state)
        # Uniform weights would saturate every unit, and the budget would go on undoing that.
        start = np.array([network.start(rng) for _ in range(self.population)]).clip(-1, 1)
        budget, seed = self.population * (self.iterations + 1), int(rng.integers(2**31))
        bounds = [(-1, 1)] * network.size
        self.weights_ = minimize(fitness, bounds, self._spec(), budget, seed, True, x0=start).x

    def _answer(self, X: FloatArray) -> FloatArray:
        return self.network_.outputs(self.weights_, X)

    def _spec(self) -> str:
        optimizer_from(self.optimizer)
        [part] = parse(self.optimizer)
        return str(Part(part.name, {"population": self.population, **part.settings}))


def _outputs(network: Perceptron, agents: FloatArray, inputs: FloatArray) -> FloatArray:
    """Return `network.outputs` for columns of inputs whose last row is ones.

    With the biases inside the product, and few enough agents at a time to stay in the
    processor's cache, it takes a quarter less time.
    """
    units, edge = network.units, network.units * network.inputs
    inner = agents[:, :edge].reshape(len(agents), units, -1)
    first = np.concatenate([inner, agents[:, edge : edge + units, None]], axis=2)
    outputs = np.empty((len(agents), 1, inputs.shape[1]), agents.dtype)
    together = max(_CACHED_CELLS // (units * inputs.shape[1]), 1)
    for start in range(0, len(agents), together):
        some = slice(start, start + together)
        hidden = first[some] @ inputs
        outputs[some] = agents[some, None, edge + units : -1] @ np.tanh(hidden, out=hidden)
    return outputs[:, 0] + agents[:, -1:]
