"""Scores of quantiles and chances."""

import numpy as np

from hyeto.core.arrays import BoolArray, FloatArray
from hyeto.distribution import LEVELS
from hyeto.verify.point import mean, ratio


def pinball(quantiles: FloatArray, observed: FloatArray) -> FloatArray:
    """Return each row's pinball loss in mm, averaged over the 19 levels; NaN where unobserved."""
    error = observed[:, None] - quantiles
    return (error * (LEVELS - (error < 0))).mean(axis=1)


def brier(chance: FloatArray, happened: BoolArray) -> float:
    """Return mean((chance - outcome)^2), from 0 (perfect) to 1."""
    return mean((chance - happened) ** 2)


def auc(chance: FloatArray, happened: BoolArray) -> float:
    """Return how often an event was given a higher chance than a non-event; ties count half."""
    events, others = np.sort(chance[happened]), np.sort(chance[~happened])
    beaten = np.searchsorted(others, events, "left") + np.searchsorted(others, events, "right")
    return ratio(beaten.sum() / 2, len(events) * len(others))


def coverage(low: FloatArray, high: FloatArray, observed: FloatArray) -> float:
    """Return the share of steps inside the interval, ends included.

    An interval that starts at 0 holds every dry step, so it covers more than its nominal share.
    """
    return mean((low <= observed) & (observed <= high))
