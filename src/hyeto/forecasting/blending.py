"""Blending models of the distribution with the usual rain, by weights learnt out of fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Protocol, Self

import numpy as np
from scipy.special import softmax

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.distribution import Distribution
from hyeto.features.history import NO_TARGET, History, Target
from hyeto.forecasting.forecaster import Prediction
from hyeto.forecasting.learner import Fit

_WEIGHT_STEPS = 8
# Wet outcomes are judged by which of these bins, equally likely as a rule, they fall in.
_EDGES = np.append(-np.log1p(-np.arange(6) / 6), 1e3)
# Forecasts close in time err together, so each counts for less than one observation.
_TEMPER = 0.5


class Member(Protocol):
    """Forecasts distributions on the standard scale."""

    @property
    def fits(self) -> tuple[Fit, ...]: ...

    def fit(self, history: History, target: Target, until: int) -> Self: ...

    def distributions(self, history: History, origins: IntArray) -> Iterator[Distribution]: ...


@dataclass(frozen=True)
class Blend:
    """Learners of the distribution and the usual rain, averaged.

    Each lead's weights are the mean of a grid of candidates, each counted by the likelihood
    (`evidence`, leads by candidates) that it gave to the rain in earlier folds.
    """

    learners: tuple[Member, ...]
    leaning: float = 0
    until: int = -1
    target: Target = NO_TARGET
    evidence: FloatArray | float = 0.0

    @property
    def fits(self) -> tuple[Fit, ...]:
        return tuple(fit for learner in self.learners for fit in learner.fits)

    @property
    def weights(self) -> FloatArray:
        """Leads by learners, and last the weight of the usual rain."""
        candidates = self._candidates()
        # The learners are regularised already, so the prior leans their way.
        prior = self.leaning * candidates[:, 0] - 2 * candidates[:, -1]
        evidence = np.broadcast_to(self.evidence, (len(self.target.leads), len(candidates)))
        return softmax(prior + _TEMPER * evidence, axis=1) @ candidates

    def led_by(self, member: Member, leaning: float) -> Self:
        """Return the blend with one more member, trusted most until the evidence says otherwise."""
        return replace(self, learners=(member, *self.learners), leaning=leaning)

    def fit(self, history: History, target: Target, until: int) -> Self:
        evidence = self.evidence + self._out_of_fold(history, until) if self.until >= 0 else 0.0
        learners = tuple(learner.fit(history, target, until) for learner in self.learners)
        return replace(self, learners=learners, until=until, target=target, evidence=evidence)

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        normals = history.normals(self.until, self.target.length)
        alone = len(self.learners) == 1 and not self.leaning
        for (steps, parts), weights in zip(
            self._parts(history, origins), self.weights, strict=True
        ):
            blend = normals.to_mm(Distribution.blend(parts, weights), steps, origins)
            own = normals.to_mm(parts[0], steps, origins) if alone else blend
            yield Prediction(blend, own.mean())

    def _parts(
        self, history: History, origins: IntArray
    ) -> Iterator[tuple[IntArray, list[Distribution]]]:
        normals = history.normals(self.until, self.target.length)
        each = (learner.distributions(history, origins) for learner in self.learners)
        for lead, *parts in zip(self.target.leads, *each, strict=True):
            yield origins + lead, [*parts, normals.standard(origins + lead)]

    def _out_of_fold(self, history: History, until: int) -> FloatArray:
        normals = history.normals(self.until, self.target.length)
        origins, scores = np.arange(self.until, until), []
        for steps, parts in self._parts(history, origins):
            observed = history.observed(steps, self.target.length, until)
            standard = normals.to_standard(observed, steps, origins)
            chances = np.column_stack([_chance_of(standard, part) for part in parts])
            mixed = chances[~np.isnan(observed)] @ self._candidates().T
            scores.append(np.log(mixed + 1e-6).sum(axis=0))
        return np.array(scores)

    def _candidates(self) -> FloatArray:
        grid = np.array(list(product(range(_WEIGHT_STEPS + 1), repeat=len(self.learners) + 1)))
        return grid[grid.sum(axis=1) == _WEIGHT_STEPS] / _WEIGHT_STEPS


def _chance_of(standard: FloatArray, forecast: Distribution) -> FloatArray:
    upper = np.searchsorted(_EDGES, np.nan_to_num(standard))
    return forecast.cdf(_EDGES[upper]) - np.where(upper > 0, forecast.cdf(_EDGES[upper - 1]), 0)
