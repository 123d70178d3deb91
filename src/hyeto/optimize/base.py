"""The contract that every optimizer keeps.

An optimizer is only its update rule, in the box [-1, 1] on every axis. The rule is a generator:
`x, loss = yield candidates` asks for a population to be evaluated, and is told the candidates
clipped to the box and their losses, infinite where they failed. The driver does the rest.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, NamedTuple

import msgspec
import numpy as np

from hyeto.core.arrays import FloatArray, IntArray

WIDTH = 2.0
GENERATIONS = 20

Chance = Annotated[float, msgspec.Meta(ge=0, le=1)]
Factor = Annotated[float, msgspec.Meta(ge=0, le=1000)]
Transfer = Literal["sigmoid", "threshold"]


class Population(NamedTuple):
    """A row per agent, and its loss."""

    x: FloatArray
    loss: FloatArray

    def improved_by(self, trial: "Population") -> "Population":
        """Return each agent's better point of the two; a tie keeps the old one."""
        won = trial.loss < self.loss
        return Population(
            np.where(won[:, None], trial.x, self.x), np.where(won, trial.loss, self.loss)
        )


Steps = Generator[FloatArray, Population, None]


@dataclass
class Run:
    """What the driver lets a rule know, and its random draws.

    `start` holds the points to try first. `levels` counts each axis's distinct values, and is 0
    for a continuous one.
    """

    rng: np.random.Generator
    budget: int
    levels: IntArray
    start: FloatArray
    best: FloatArray
    best_loss: float = np.inf
    used: int = 0

    @property
    def progress(self) -> float:
        """The share of the budget spent. Schedules follow it, in place of the papers' t / T."""
        return self.used / self.budget

    def anywhere(self, count: int) -> FloatArray:
        return self.uniform(-1, 1, (count, len(self.levels)))

    def first(self, count: int) -> FloatArray:
        """Return the starting points, and random ones to make up the count."""
        return np.vstack([self.start, self.anywhere(max(count - len(self.start), 0))])

    def uniform(self, low: float, high: float, shape: tuple[int, ...]) -> FloatArray:
        """Return what `rng.uniform` would, in a quarter less time on a population."""
        draws = self.rng.random(shape)
        draws *= high - low
        if low:
            draws += low
        return draws

    def normal(self, shape: tuple[int, ...]) -> FloatArray:
        """Return standard normal draws in single precision.

        Box and Muller's transform vectorizes, and takes a third of the time of NumPy's sampler.
        """
        size = math.prod(shape)
        depth, turn = self.rng.random((2, (size + 1) // 2), np.float32)
        radius, angle = np.sqrt(-2 * np.log(1 - depth)), 2 * np.pi * turn
        return np.append(radius * np.cos(angle), radius * np.sin(angle))[:size].reshape(shape)

    def picks(self, choices: int, count: int) -> IntArray:
        return (self.rng.random(count) * choices).astype(np.intp)

    def partners(self, x: FloatArray) -> FloatArray:
        """Return three stacks of rows: for each agent, three distinct others."""
        count = len(x)
        # Each is an offset from the agent, drawn among those left and stepped past those taken.
        first, second, third = (self.picks(count - taken, count) for taken in (1, 2, 3))
        second += second >= first
        third += third >= np.minimum(first, second)
        third += third >= np.maximum(first, second)
        return x[(np.arange(1, count + 1) + np.array([first, second, third])) % count]


@dataclass(frozen=True, kw_only=True)
class Optimizer(ABC):
    """An update rule. Fields are settings.

    With `binary`, `minimize` gives each coordinate its lower or its upper bound. `transfer` is how
    a position becomes a bit, there and in a mask of inputs.
    """

    usual_population: ClassVar[int] = 30

    population: Annotated[int, msgspec.Meta(ge=4, le=10_000)] | None = None
    binary: bool = False
    transfer: Transfer = "sigmoid"

    def agents(self, run: Run) -> int:
        """Return the population. Unless it is set, a small budget buys generations over agents."""
        return self.population or min(self.usual_population, max(run.budget // GENERATIONS, 5))

    def bits(self, x: FloatArray, rng: np.random.Generator) -> FloatArray:
        """Return 1 with chance 1 / (1 + exp(-5x)), or by the threshold where x > 0."""
        if self.transfer == "threshold":
            return (x > 0).astype(float)
        return (rng.random(x.shape) < 1 / (1 + np.exp(-5 * x))).astype(float)

    @abstractmethod
    def steps(self, run: Run) -> Steps:
        """Ask for populations until the driver stops listening."""
