"""A user's bounds, and the way between them and the optimizers' box of -1 to 1."""

from collections.abc import Iterator, ValuesView
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.optimize.base import Optimizer


class Box:
    """Where `optimizer` searches: within the bounds, or if it is binary at their corners.

    `bounds` is a (low, high) pair per dimension, or SciPy's `Bounds`.
    """

    def __init__(self, bounds: Any, optimizer: Optimizer) -> None:
        self.optimizer = optimizer
        self.low, self.high = low, high = _checked(bounds)
        self.centre = low / 2 + high / 2
        half = np.minimum(high - self.centre, self.centre - low)
        # Rounding must carry no point past a bound.
        past = (self.centre + half > high) | (self.centre - half < low)
        self.half = np.where(past, np.nextafter(half, 0), half)
        self._tiles: dict[int, tuple[FloatArray, FloatArray]] = {}

    @property
    def levels(self) -> IntArray:
        """The number of values on each axis, or 0 if it is continuous."""
        return np.where(self.half == 0, 1, 2 if self.optimizer.binary else 0)

    def points(self, x: FloatArray, rng: np.random.Generator) -> FloatArray:
        if self.optimizer.binary:
            return np.where(self.optimizer.bits(x, rng), self.high, self.low)
        if len(x) not in self._tiles:
            # Tiled, because broadcasting a short row takes twice as long.
            self._tiles[len(x)] = np.tile(self.half, (len(x), 1)), np.tile(self.centre, (len(x), 1))
        halves, centres = self._tiles[len(x)]
        points = x * halves
        points += centres
        return points

    def positions(self, points: FloatArray) -> FloatArray:
        return (points - self.centre) / np.where(self.half > 0, self.half, 1.0)

    def starting_points(self, x0: ArrayLike | None) -> FloatArray:
        """Return a row for each point of `x0`, or refuse one that the search could not reach."""
        if x0 is None:
            return np.empty((0, len(self.low)))
        points, binary = np.atleast_2d(_numbers(x0)), self.optimizer.binary
        if points.shape[1:] == self.low.shape:
            at_a_bound = (points == self.low) | (points == self.high)
            between = (self.low < points) & (points < self.high)
            if (at_a_bound if binary else at_a_bound | between).all():
                return points
        where = "that each equal a bound" if binary else "within the bounds"
        raise InputError(f"Give x0 as {len(self.low)} numbers {where}, or as rows of them.")


def _checked(bounds: Any) -> FloatArray:
    """Return a row of the lower bounds and a row of the upper."""
    if isinstance(bounds, Iterator | ValuesView):
        bounds = list(bounds)
    pairs = _numbers(np.c_[bounds.lb, bounds.ub] if hasattr(bounds, "lb") else bounds)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise InputError("Give bounds as a (low, high) pair per dimension, such as [(-5, 5)] * 3.")
    wrong = np.flatnonzero(~np.isfinite(pairs).all(axis=1) | (pairs[:, 0] > pairs[:, 1]))
    if len(wrong):
        raise InputError(
            f"bounds[{wrong[0]}] is {tuple(pairs[wrong[0]].tolist())}. "
            "Give two finite numbers, the lower first."
        )
    return pairs.T.copy()


def _numbers(values: Any) -> FloatArray:
    """Return the values as an array, which is empty if they are not numbers."""
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        return np.empty(0)
