"""Minimize any function within bounds."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import using
from hyeto.optimize.catalog import optimizer_from
from hyeto.optimize.driver import Limits, Problem, drive
from hyeto.optimize.evaluation import cause_of, evaluate_each

EVALUATIONS_PER_DIMENSION = 500


@dataclass(frozen=True, eq=False)
class Minimum:
    """The best point `x`, its value `fun` and the evaluations `nfev`, as in SciPy.

    `losses` has every evaluation in order; the `failed` ones are infinite.
    """

    x: FloatArray
    fun: float
    nfev: int
    failed: int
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
    low, high = _checked_bounds(bounds)
    limits = Limits(EVALUATIONS_PER_DIMENSION * len(low) if budget is None else budget, time_limit)
    given = np.empty((0, len(low))) if x0 is None else _checked_start(x0, low, high)
    centre, half = _centre_and_half(low, high)
    parallel = jobs != 1 and not vectorized
    waiting, cause = given, "the score was nan or inf"

    @cache
    def scale(rows: int) -> tuple[FloatArray, FloatArray]:
        # Tiled, because broadcasting a short row takes twice as long.
        return np.tile(centre, (rows, 1)), np.tile(half, (rows, 1))

    def decode(x: FloatArray, rng: np.random.Generator) -> FloatArray:
        nonlocal waiting
        if method.binary:
            points = np.where(method.bits(x, rng), high, low)
        else:
            centres, halves = scale(len(x))
            points = x * halves
            points += centres
        if len(waiting):
            points[: len(waiting)], waiting = waiting[: len(x)], waiting[:0]
        return points

    def evaluate(points: FloatArray) -> FloatArray:
        nonlocal cause
        points = points.copy()  # `f` may write to its argument.
        if not vectorized:
            score = partial(_one_number, f)
            outcomes = evaluate_each(score, list(points), limits, "Evaluating", parallel=parallel)
            cause = outcomes[0].failure
            return np.array([outcome.score for outcome in outcomes])
        try:
            values = f(points)
        except Exception as error:
            cause, values = cause_of(error), np.full(len(points), np.inf)
        return _one_per_row(values, len(points))

    start = (given - centre) / np.where(half > 0, half, 1.0)
    levels = np.where(half > 0, 2 * method.binary, 1)
    # `using` also limits BLAS to one thread, which a serial `f` has not asked for.
    with using(jobs) if parallel else nullcontext():
        x, losses = drive(method, Problem(decode, evaluate, levels, start), limits, seed)
    failed = int((losses == np.inf).sum())
    if failed == len(losses):
        raise FitError(f"All {failed} evaluations of f failed; for example, {cause}.")
    return Minimum(x.copy(), float(losses.min()), len(losses), failed, losses)


def _centre_and_half(low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the middle and half the width, such that rounding carries no point past a bound."""
    centre = low / 2 + high / 2
    half = np.minimum(high - centre, centre - low)
    past = (centre + half > high) | (centre - half < low)
    return centre, np.where(past, np.nextafter(half, 0), half)


def _one_number(f: Callable[[FloatArray], Any], point: FloatArray) -> float:
    return np.asarray(f(point)).item()


def _one_per_row(values: Any, rows: int) -> FloatArray:
    losses = np.asarray(values, dtype=np.float64)
    if losses.size != rows:
        raise InputError(
            f"f was given {rows} rows and returned the shape {losses.shape}. With "
            "vectorized=True it must return one value per row."
        )
    return losses.ravel()


def _checked_bounds(bounds: Any) -> FloatArray:
    """Return the lower and the upper bounds, from pairs or from SciPy's `Bounds`."""
    try:
        pairs = np.c_[bounds.lb, bounds.ub] if hasattr(bounds, "lb") else list(bounds)
        pairs = np.array(pairs, dtype=np.float64)
    except (TypeError, ValueError):
        pairs = np.empty(0)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise InputError("Give bounds as a (low, high) pair per dimension, such as [(-5, 5)] * 3.")
    wrong = np.flatnonzero(~np.isfinite(pairs).all(axis=1) | (pairs[:, 0] > pairs[:, 1]))
    if len(wrong):
        raise InputError(
            f"bounds[{wrong[0]}] is {tuple(pairs[wrong[0]].tolist())}. "
            "Give two finite numbers, the lower first."
        )
    return pairs.T.copy()


def _checked_start(x0: ArrayLike, low: FloatArray, high: FloatArray) -> FloatArray:
    points = np.array(x0, dtype=np.float64, ndmin=2)
    if points.shape[1:] != low.shape or not ((low <= points) & (points <= high)).all():
        raise InputError(f"Give x0 as {len(low)} numbers within the bounds, or as rows of them.")
    return points
