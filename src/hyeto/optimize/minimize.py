"""Minimize any function within bounds."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import using
from hyeto.optimize.box import Box
from hyeto.optimize.catalog import optimizer_from
from hyeto.optimize.driver import Limits, Problem, drive
from hyeto.optimize.evaluation import cause_of, evaluate_each

EVALUATIONS_PER_DIMENSION = 500


@dataclass(frozen=True, eq=False)
class Minimum:
    """The best point `x`, its value `fun` and the evaluations `nfev`, as in SciPy.

    `losses` has every evaluation in order; the `failed` ones are infinite, and `failure` says
    what went wrong with one of them.
    """

    x: FloatArray
    fun: float
    nfev: int
    failed: int
    failure: str
    losses: FloatArray = field(repr=False)

    @property
    def history(self) -> FloatArray:
        """The best value after each evaluation: the convergence curve."""
        return np.minimum.accumulate(self.losses)


def minimize(
    f: Callable[[FloatArray], Any],
    bounds: Any,
    optimizer: str = "cma-es",
    budget: int | None = None,
    seed: int = 0,
    vectorized: bool = False,
    *,
    x0: ArrayLike | None = None,
    time_limit: float | None = None,
    jobs: int | None = 1,
) -> Minimum:
    """Return the lowest point of `f` found in `budget` evaluations, by default 500 per dimension.

    `bounds` is a (low, high) pair per dimension, and `optimizer` a spec such as
    `pso(population=120)`. `f` takes a point, or if `vectorized` a row per point. An evaluation
    that raises or gives NaN counts as infinite. `x0` is a point, or rows of them, to try first.
    `time_limit` is in seconds. `jobs` processes, or None for all cores, share the calls of an `f`
    that is not vectorized.
    """
    method = optimizer_from(optimizer)
    box = Box(bounds, method)
    usual_budget = EVALUATIONS_PER_DIMENSION * len(box.low)
    limits = Limits(usual_budget if budget is None else budget, time_limit)
    given = box.starting_points(x0)
    parallel = jobs != 1 and not vectorized
    objective = _Objective(f, limits, parallel)
    evaluate = objective.all_at_once if vectorized else objective.one_by_one
    problem = Problem(box.points, evaluate, box.levels, given, box.positions(given))
    # `using` also limits BLAS to one thread, which a serial `f` has not asked for.
    with using(jobs) if parallel else nullcontext():
        x, losses = drive(method, problem, limits, seed)
    failed = int((losses == np.inf).sum())
    failure = (objective.failure or "the score was nan or inf") if failed else ""
    if failed == len(losses):
        raise FitError(f"All {failed} evaluations of f failed; for example, {failure}.")
    return Minimum(x.copy(), float(losses.min()), len(losses), failed, failure, losses)


@dataclass
class _Objective:
    """Calls `f` on copies of the points, which it may write to, and keeps why it first failed."""

    f: Callable[[FloatArray], Any]
    limits: Limits
    parallel: bool
    failure: str = ""

    def one_by_one(self, points: FloatArray) -> FloatArray:
        score, each = partial(_one_number, self.f), list(points.copy())
        outcomes = evaluate_each(score, each, self.limits, "Evaluating", parallel=self.parallel)
        for outcome in outcomes:
            self.failure = self.failure or outcome.failure
        return np.array([outcome.score for outcome in outcomes])

    def all_at_once(self, points: FloatArray) -> FloatArray:
        try:
            losses = np.asarray(self.f(points.copy()), dtype=np.float64)
        except Exception as error:
            self.failure = self.failure or cause_of(error)
            return np.full(len(points), np.inf)
        if losses.size != len(points):
            raise InputError(
                f"f was given {len(points)} rows and returned the shape {losses.shape}. With "
                "vectorized=True it must return one value per row."
            )
        return losses.ravel()


def _one_number(f: Callable[[FloatArray], Any], point: FloatArray) -> float:
    value = np.asarray(f(point))
    if value.size != 1:
        raise InputError(f"f returned the shape {value.shape}, where it must return one number")
    return value.item()
