"""The one loop that every optimizer runs in: the box, the seed, the budget and the history."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.optimize.base import Optimizer, Population, Run

MAX_BUDGET = 100_000_000


@dataclass(frozen=True)
class Limits:
    """When a run ends: after `budget` evaluations, or `seconds` from now if that comes first."""

    budget: int
    seconds: float | None = None
    started: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        if not isinstance(self.budget, Integral) or not 1 <= self.budget <= MAX_BUDGET:
            raise InputError(
                f"The budget is {self.budget!r}. Give a whole number of evaluations, "
                f"from 1 to {MAX_BUDGET:,}."
            )
        if self.seconds is not None and not (isinstance(self.seconds, Real) and self.seconds > 0):
            raise InputError(f"The time limit is {self.seconds!r}. Give seconds, above 0.")

    @property
    def out_of_time(self) -> bool:
        return self.seconds is not None and time.time() - self.started >= self.seconds


class Problem(NamedTuple):
    """What is searched.

    `decode` turns rows of positions into candidates, and `evaluate` gives their losses: all, or if
    time runs out at least the first. `levels` is as in `Run`. The `given` candidates come first,
    exactly as they are, and `start` holds their positions.
    """

    decode: Callable[[FloatArray, np.random.Generator], Any]
    evaluate: Callable[[Any], FloatArray]
    levels: IntArray
    given: Sequence[Any] | FloatArray
    start: FloatArray


def drive(
    optimizer: Optimizer, problem: Problem, limits: Limits, seed: int
) -> tuple[Any, FloatArray]:
    """Return the best candidate, the earliest of equals, and the loss of every evaluation.

    The same seed and losses give the same run. A NaN loss counts as infinite.
    """
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed is {seed!r}. Give a whole number, 0 or more.")
    rng = np.random.Generator(np.random.SFC64(seed))
    run = Run(rng, limits.budget, problem.levels, problem.start, np.zeros(len(problem.levels)))
    steps, history, best = optimizer.steps(run), [], None
    asked = next(steps)
    while True:
        x = asked[: limits.budget - run.used].clip(-1.0, 1.0)
        candidates = problem.decode(x, rng)
        if not history:
            candidates[: len(problem.given)] = problem.given[: len(x)]
        loss = np.fmin(problem.evaluate(candidates), np.inf)
        history.append(loss.copy())
        leader = loss.argmin()
        if best is None or loss[leader] < run.best_loss:
            best, run.best, run.best_loss = candidates[leader], x[leader].copy(), loss[leader]
        run.used += len(loss)
        if run.used == limits.budget or len(loss) < len(x) or limits.out_of_time:
            break
        try:
            asked = steps.send(Population(x, loss))
        except StopIteration:
            break
    return best, np.concatenate(history)
