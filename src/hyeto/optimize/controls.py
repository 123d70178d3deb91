"""The plain and the well-tried optimizers that the others are measured against."""

import math
from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from hyeto.core.arrays import IntArray
from hyeto.optimize.base import WIDTH, Optimizer, Run, Steps, Transfer

FEW_LEVELS = 8
RESAMPLES = 10
FULL_COVARIANCE_UP_TO = 100


@dataclass(frozen=True, kw_only=True)
class Control(Optimizer):
    """A control's own model or design decides each bit, so no chance is added to it."""

    transfer: Transfer = "threshold"


@dataclass(frozen=True, kw_only=True)
class RandomSearch(Control):
    """Uniform draws."""

    def steps(self, run: Run) -> Steps:
        yield run.first(self.agents(run))
        while True:
            yield run.anywhere(self.agents(run))


@dataclass(frozen=True, kw_only=True)
class GridSearch(Control):
    """The coarsest grid that takes the whole budget, ends included, in random order.

    It stops early if the space has fewer points than the budget.
    """

    def steps(self, run: Run) -> Steps:
        if len(run.start):
            yield run.start
        left, batch = run.budget - run.used, self.agents(run)
        counts = _points_per_axis(run.levels, left)
        size = math.prod(counts)
        if size < 2**62:
            order = run.rng.choice(size, min(size, left), replace=False)
            strides = np.cumprod([1, *counts[:-1]])
            batches = (
                order[n : n + batch, None] // strides % counts for n in range(0, len(order), batch)
            )
        else:  # So large that independent draws do not repeat.
            batches = (run.rng.integers(counts, size=(batch, len(counts))) for _ in range(left))
        for indices in batches:
            yield WIDTH * indices / np.maximum(np.subtract(counts, 1), 1) - 1


@dataclass(frozen=True, kw_only=True)
class TPE(Control):
    """Optuna's tree-structured Parzen estimator, after a first population of random points.

    It proposes `batch` points at a time, so that they can be evaluated in parallel.
    """

    batch: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 4

    def steps(self, run: Run) -> Steps:
        import optuna

        axes: dict[str, optuna.distributions.BaseDistribution] = {
            str(axis): optuna.distributions.FloatDistribution(-1, 1)
            for axis in range(len(run.levels))
        }
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=0, constant_liar=True, seed=int(run.rng.integers(2**31))
        )
        # Optuna announces each new study; its logging is otherwise the caller's to set.
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        study = optuna.create_study(sampler=sampler)
        optuna.logging.set_verbosity(verbosity)
        x, losses = yield run.first(self.population or min(self.agents(run), 10))
        for point, loss in zip(x.tolist(), losses.tolist(), strict=True):
            params = dict(zip(axes, point, strict=True))
            study.add_trial(optuna.create_trial(params=params, distributions=axes, value=loss))
        while True:
            trials = [study.ask(axes) for _ in range(self.batch)]
            _, losses = yield np.array([[trial.params[axis] for axis in axes] for trial in trials])
            for trial, loss in zip(trials, losses.tolist(), strict=True):
                study.tell(trial, loss)


@dataclass(frozen=True, kw_only=True)
class CMAES(Control):
    """The `cmaes` package's evolution strategy, from the best of a first random population.

    When it converges it restarts anywhere, with twice the population. Above 100 dimensions it
    adapts a diagonal covariance.
    """

    def steps(self, run: Run) -> Steps:
        import cmaes

        dimensions = len(run.levels)
        method = cmaes.CMA if dimensions <= FULL_COVARIANCE_UP_TO else cmaes.SepCMA
        agents = self.population or 4 + int(3 * math.log(dimensions))
        yield run.first(agents)
        mean, box = run.best.copy(), np.tile([-1.0, 1.0], (dimensions, 1))
        while True:
            seed = int(run.rng.integers(2**31))
            strategy = method(mean, 0.2 * WIDTH, box, RESAMPLES, seed=seed, population_size=agents)
            while True:
                x, loss = yield np.array([strategy.ask() for _ in range(agents)])
                # Its stopping rule subtracts losses, so a failure must be finite.
                strategy.tell(list(zip(x, loss.clip(-1e300, 1e300), strict=True)))
                if strategy.should_stop():
                    break
            mean, agents = run.anywhere(1)[0], 2 * agents


def _points_per_axis(levels: IntArray, budget: int) -> list[int]:
    """Give an axis with few values all of them, and the rest three or more in turn."""
    counts = [int(level) if 0 < level <= FEW_LEVELS else 3 for level in levels]
    while math.prod(counts) < budget:
        open_axes = [axis for axis, count in enumerate(counts) if count != levels[axis]]
        if not open_axes:
            break
        counts[min(open_axes, key=counts.__getitem__)] += 1
    return counts
