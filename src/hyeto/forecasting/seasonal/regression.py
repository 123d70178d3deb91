"""Regressions averaged by their evidence, with "nothing predicts" as one of them.

Each candidate is a ridge regression under several priors for the share of variance that it
explains. Few years or a poor fit leave the weight on climatology, with no test to pass by luck.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, softmax

from hyeto.core.arrays import FloatArray

FEWEST_YEARS = 8
_EXPLAINED = np.array([0.05, 0.15, 0.35, 0.7])
_EXPLAINED_PRIOR = np.array([0.5, 0.3, 0.15, 0.05])
_NO_SIGNAL_PRIOR = 0.6
# A network refines the prior, which itself counts as a few stations and keeps a share.
_ROUNDS, _PRIOR_STATIONS, _POOLED_SHARE = 10, 5, 0.9


class Candidate(NamedTuple):
    """`inputs` are on (station or 1, year, column), and their variances sum to 1.

    The last year is the one forecast. A `rising` input, such as a model's rain, can only help if
    more of it means more rain.
    """

    name: str
    inputs: FloatArray
    prior: float
    rising: bool = False


class Shift(NamedTuple):
    """The mean and spread of a forecast normal score; climatology's are 0 and 1."""

    mean: FloatArray
    spread: FloatArray


def averaged(candidates: Sequence[Candidate], scores: FloatArray) -> tuple[Shift, FloatArray]:
    """Return each station's forecast, and the candidates' weights on (station, candidate).

    `scores` are the earlier years' normal scores, on (station, year).
    """
    count = len(scores)
    if not candidates:
        return Shift(np.zeros(count), np.ones(count)), np.zeros((count, 0))
    evidence, means, variances = np.concatenate([_fit(each, scores) for each in candidates], axis=2)
    prior = np.outer([each.prior for each in candidates], _EXPLAINED_PRIOR).ravel()
    prior = np.r_[_NO_SIGNAL_PRIOR, (1 - _NO_SIGNAL_PRIOR) * prior / prior.sum()]
    evidence = np.c_[np.zeros(count), evidence]
    weights = softmax(evidence + np.log(prior), axis=1)
    # What works at the other stations is likelier to work here.
    for _ in range(_ROUNDS if count > 1 else 0):
        others = weights.sum(axis=0) - weights + _PRIOR_STATIONS * prior
        pooled = prior + _POOLED_SHARE * (others / others.sum(axis=1, keepdims=True) - prior)
        weights = softmax(evidence + np.log(pooled), axis=1)
    weights = weights[:, 1:]
    mean = (weights * means).sum(axis=1)
    variance = 1 + (weights * (variances + means**2 - 1)).sum(axis=1) - mean**2
    weights = weights * (variances != 1)  # Where a candidate cannot be fitted, it is climatology.
    return Shift(mean, np.sqrt(variance)), weights.reshape(count, len(candidates), -1).sum(axis=2)


def _fit(candidate: Candidate, scores: FloatArray) -> FloatArray:
    """Return the log Bayes factor, the mean and the variance, on (3, station, prior)."""
    inputs = candidate.inputs
    known = np.isfinite(scores) & np.isfinite(inputs[:, :-1, 0])
    years = known.sum(axis=1, keepdims=True)
    y = np.where(known, scores, 0)
    y = known * (y - y.sum(axis=1, keepdims=True) / np.maximum(years, 1))
    # Stations that share their inputs and their gaps share one decomposition.
    seen = known[:1] if len(inputs) == 1 and (known == known[0]).all() else known
    x = np.nan_to_num(inputs)
    x = x - (seen / np.maximum(years[: len(seen)], 1))[:, None] @ x[:, :-1]
    past = x[:, :-1] * seen[..., None]
    sizes, axes = np.linalg.eigh(past.mT @ past)
    moments, now = y[:, None] @ past @ axes, x[:, -1:] @ axes

    # Along its principal axes, a ridge regression with the penalty 1 / ratio is a set of slopes,
    # each `gain` times its moment. `left` is the share of the variance that they leave.
    ratio = (_EXPLAINED / (1 - _EXPLAINED))[:, None]
    gain = ratio / (1 + ratio * sizes[:, None])
    total = np.maximum((y**2).sum(axis=1, keepdims=True), 1e-9)
    left = 1 - (gain * moments**2).sum(axis=2) / total
    evidence = np.log(gain / ratio).sum(axis=2) / 2 - (years - 1) / 2 * np.log(left)
    if candidate.rising:
        # Half of the prior is cut away, and the evidence counts the chance of a positive slope.
        slope = (moments * axes)[..., 0] * np.sqrt(gain[..., 0] * years / (left * total))
        evidence += np.log(2) + log_ndtr(slope)
        moments = moments * (slope[:, :1, None] > 0)
    mean, variance = (gain * moments * now).sum(axis=2), left * (1 + (gain * now**2).sum(axis=2))
    usable = (years >= FEWEST_YEARS) & np.isfinite(inputs[:, -1:, 0])
    return np.where(usable, [evidence, mean, variance], np.array([0, 0, 1])[:, None, None])
