"""Gradient trainers. Each yields ever better weights; the caller decides when to stop."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import FitError

T = TypeVar("T")
Loss = Callable[[FloatArray], float]
LossAndGradient = Callable[[FloatArray], tuple[float, FloatArray]]
NormalEquations = Callable[[FloatArray], tuple[FloatArray, FloatArray]]

# A smaller share of the error does not renew a trainer's patience.
_REAL_GAIN = 2e-4


def momentum_descent(
    objective: LossAndGradient, weights: FloatArray, rate: float, momentum: float
) -> Iterator[FloatArray]:
    """Backpropagation: step = momentum * step - rate * gradient."""
    step = np.zeros_like(weights)
    first, gradient = objective(weights)
    while True:
        step = momentum * step - rate * gradient
        weights = weights + step
        loss, gradient = objective(weights)
        if not loss <= 1e3 * max(first, 1):
            raise FitError(f"Gradient descent diverged at rate={rate:g}. Lower the rate.")
        yield weights


def scaled_conjugate_gradient(
    objective: LossAndGradient, weights: FloatArray
) -> Iterator[FloatArray]:
    """Moller's method: conjugate directions, with a damped curvature for a line search."""
    loss, gradient = objective(weights)
    direction, damping, successes = -gradient, 1.0, 0
    while gradient @ gradient > 1e-24 and damping < 1e15:
        if direction @ gradient >= 0:
            direction = -gradient
        slope, length = float(direction @ gradient), float(direction @ direction)
        nudge = 1e-4 / np.sqrt(length)
        bend = float(direction @ (objective(weights + nudge * direction)[1] - gradient) / nudge)
        curvature = bend + damping * length
        if curvature <= 0:
            curvature, damping = damping * length, damping - bend / length
        step = -slope / curvature
        new_loss, new_gradient = objective(weights + step * direction)
        agreement = 2 * (new_loss - loss) / (step * slope)
        if agreement >= 0:
            weights, successes = weights + step * direction, successes + 1
            restart = successes % len(weights) == 0
            turn = 0.0 if restart else (gradient - new_gradient) @ new_gradient / slope
            direction = turn * direction - new_gradient
            loss, gradient = new_loss, new_gradient
            yield weights
        if agreement > 0.75:
            damping = max(damping / 2, 1e-15)
        elif not agreement >= 0.25:  # A NaN too.
            damping *= 4


def levenberg_marquardt(
    loss_of: Loss, normal_equations: NormalEquations, weights: FloatArray, tolerance: float = 1e-12
) -> Iterator[FloatArray]:
    """Step by -(J'J + damping I)^-1 J'e, where `normal_equations` gives J'J and J'e.

    It ends when a step lowers the loss by less than the share `tolerance`, or none lowers it.
    """
    loss, damping = loss_of(weights), 1e-3
    curvature, gradient = normal_equations(weights)
    while damping <= 1e10:
        damped = curvature + (damping + 1e-13 * curvature.max()) * np.eye(len(weights))
        trial = weights - np.linalg.solve(damped, gradient)
        new_loss = loss_of(trial)
        if not new_loss < loss:
            damping *= 10
            continue
        yield trial
        if loss - new_loss < tolerance * loss:
            return
        weights, loss, damping = trial, new_loss, damping / 10
        curvature, gradient = normal_equations(weights)


def split_latest(rows: int, share: float) -> tuple[slice, slice]:
    """Return the rows to learn from and the latest, to stop by. With none to spare, all do both."""
    held = int(rows * share)
    return slice(rows - held), slice(-held, None)


def stop_early(
    start: T, steps: Iterator[T], error_of: Callable[[T], float], epochs: int, patience: int
) -> T:
    """Return the step with the least error, giving up after `patience` with no real gain."""
    best, waited = start, 0
    least = at_last_gain = error_of(start)
    for step in islice(steps, epochs):
        error = error_of(step)
        waited += 1
        if error < least:
            best, least = step, error
        if error < at_last_gain * (1 - _REAL_GAIN):
            at_last_gain, waited = error, 0
        if waited >= patience:
            break
    return best
