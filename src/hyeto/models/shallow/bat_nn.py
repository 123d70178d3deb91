"""The one-hidden-layer network, with its weights found by an optimizer that needs no gradient."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.core.settings import Count, NonNegative
from hyeto.core.spec import Part, parse
from hyeto.models.memory import check_table
from hyeto.models.settings import Seed
from hyeto.models.shallow.linear import with_ones
from hyeto.models.shallow.perceptron import Perceptron, Units
from hyeto.models.shallow.screening import ScreenedRegressor
from hyeto.optimize.catalog import optimizer_from
from hyeto.optimize.minimize import minimize


@dataclass(repr=False, eq=False)
class BatNetwork(ScreenedRegressor):
    """Each of `population` agents is a whole set of weights, all from -1 to 1.

    `optimizer` is the spec of any of hyeto's, and gets `population` times `iterations`
    evaluations. It minimises the squared errors plus `decay` times the squared weights, on at
    most `rows` rows spread evenly over time.
    """

    units: Units = 8
    optimizer: str = "bat"
    population: Annotated[int, Meta(ge=4, le=10_000)] = 20
    iterations: Annotated[int, Meta(ge=1, le=100_000)] = 300
    decay: NonNegative = 5.0
    rows: Count | None = 4000
    inputs: Count | None = 12
    random_state: Seed = 0

    def _learn(self, X: FloatArray, y: FloatArray) -> None:
        network = self.network_ = Perceptron(X.shape[1], self.units)
        kept = np.linspace(0, len(y) - 1, min(self.rows or len(y), len(y))).astype(int)
        check_table(
            max(self.population * network.size, self.units * len(kept)),
            f"{self.population:,} agents of {self.units:,} units on {len(kept):,} rows",
            "Use fewer agents, units or rows",
        )
        # Single precision is ample to rank agents, and its tanh is several times faster.
        columns = with_ones(X[kept]).astype(np.float32)
        target = y[kept].astype(np.float32)

        def fitness(agents: FloatArray) -> FloatArray:
            weights = agents.astype(np.float32)
            errors = network.population_outputs(weights, columns) - target
            return np.vecdot(errors, errors) + self.decay * np.vecdot(weights, weights)

        rng = np.random.default_rng(self.random_state)
        # Uniform weights would saturate every unit, and the budget would go on undoing that.
        start = np.array([network.start(rng) for _ in range(self.population)]).clip(-1, 1)
        self.weights_ = minimize(
            fitness,
            bounds=[(-1, 1)] * network.size,
            optimizer=self._spec(),
            budget=self.population * (self.iterations + 1),
            seed=int(rng.integers(2**31)),
            vectorized=True,
            x0=start,
        ).x

    def _answer(self, X: FloatArray) -> FloatArray:
        return self.network_.outputs(self.weights_, X)

    def _spec(self) -> str:
        """Return the optimizer's spec, with this population unless it names its own."""
        if optimizer_from(self.optimizer).binary:
            raise InputError(
                f"bat-nn cannot take optimizer={self.optimizer}, which would make every weight "
                "-1 or 1. Give its continuous form, such as pso for bpso."
            )
        [part] = parse(self.optimizer)
        return str(Part(part.name, {"population": self.population, **part.settings}))
