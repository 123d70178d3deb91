"""MIA with other kinds of neuron, or other ways to fit them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.settings import Count
from hyeto.models.gmdh.criteria import MomentTrial
from hyeto.models.gmdh.fitters import Fitter, Marquardt, Rounding, Unscented
from hyeto.models.gmdh.mia import Candidate, Mia, Sources, best_first
from hyeto.models.gmdh.moments import subset_trial, table_moments
from hyeto.models.gmdh.network import Growth
from hyeto.models.gmdh.terms import Terms, terms_up_to
from hyeto.models.gmdh.transfers import Link
from hyeto.models.settings import Fraction, Seed

_ENHANCED = ("linear", "harmonic", "radical", "inverse", "logarithm", "exponential", "arctangent")
_TRIPLE_POOL = 6


@dataclass(repr=False, eq=False)
class EnhancedMia(Mia):
    """eMIA: each neuron is the best of eight types, and its coefficients are rounded.

    After the first layer a neuron may read three nodes. `random_share` of the survivors are drawn
    at random from all pairs.
    """

    random_share: Fraction = 0.25
    random_state: Seed = 0

    def _fitters(self, y: FloatArray, ridge: float) -> Sequence[Fitter]:
        mean, spread = float(self.y_scale_.mean), float(self.y_scale_.spread)
        whole_numbers = Link("rounded", -mean / spread, 1 / spread)
        links = [*(Link.onto(y, transfer) for transfer in _ENHANCED), whole_numbers]
        return [Rounding(ridge, link) for link in links]

    def _survivors(
        self, growth: Growth, ranked: IntArray, fitted: list[Candidate], ridge: float
    ) -> list[Candidate]:
        if growth.neurons:
            triples = self._fit_each(growth, self._triples(growth, fitted, ridge), ridge)
            fitted = best_first(fitted + triples)
        lucky = int(self.keep * self.random_share)
        best = fitted[: self.keep - lucky]
        taken = {candidate.neuron.sources for candidate in best}
        seed = None if self.random_state is None else (self.random_state, len(growth.nodes))
        shuffled = np.random.default_rng(seed).permutation(ranked)[: self.keep].tolist()
        drawn = [pair for pair in map(tuple, shuffled) if pair not in taken][:lucky]
        return best_first(best + self._fit_each(growth, drawn, ridge))

    def _triples(self, growth: Growth, fitted: list[Candidate], ridge: float) -> list[Sources]:
        """Return the best triples among the nodes that the best pairs read."""
        read = dict.fromkeys(node for candidate in fitted for node in candidate.neuron.sources)
        pool = list(read)[:_TRIPLE_POOL]
        if len(pool) < 3:
            return []
        triples = np.array(list(itertools.combinations(range(len(pool)), 3)))
        # Triples share most of their terms, so each is a subset of one table of the pool's.
        own, place = np.array(terms_up_to(self.terms, 3, self.degree)), np.eye(len(pool), dtype=int)
        every = np.concatenate([own @ place[triple] for triple in triples])
        distinct, places = np.unique(every, axis=0, return_inverse=True)
        terms = Terms.over(growth.nodes, self.terms, pool, distinct)
        table = table_moments(terms.values(growth.nodes), growth.y, self.cut_)
        scores = self._score(subset_trial(table, places.reshape(len(triples), -1), ridge))
        best = np.argsort(scores, kind="stable")[: max(self.keep // 4, 1)]
        return [tuple(pool[at] for at in triple) for triple in triples[best]]


@dataclass(repr=False, eq=False)
class TransferMia(Mia):
    """Each neuron is the best of four transfer functions, each at three strengths of ridge."""

    holdout: Annotated[float, Meta(gt=0, lt=1)] = 0.3

    def _fitters(self, y: FloatArray, ridge: float) -> Sequence[Fitter]:
        links = [Link.onto(y, name) for name in ("linear", "logistic", "radial", "tangent")]
        return [Fitter(ridge * times, link) for link in links for times in (0.1, 1, 10)]


@dataclass(repr=False, eq=False)
class KalmanMia(Mia):
    """Each neuron's coefficients are tracked by an unscented Kalman filter, and may drift.

    `drift` is the variance of a coefficient's step from one row to the next, in standard units.
    """

    drift: Annotated[float, Meta(ge=0, le=1)] = 1e-7
    transfer: Literal["linear", "logistic"] = "linear"

    def _fitters(self, y: FloatArray, ridge: float) -> Sequence[Fitter]:
        return [Unscented(ridge, Link.onto(y, self.transfer, limited=False), self.drift)]

    def _screen(self, trial: MomentTrial) -> FloatArray:
        # A pair whose coefficients move between the parts is the very kind that the filter suits.
        return trial.error("A", "A") + trial.error("B", "B")


@dataclass(repr=False, eq=False)
class MarquardtMia(Mia):
    """Each neuron is a + b * transfer(polynomial), fitted by up to `epochs` steps of LM."""

    transfer: Literal["logistic", "arctangent", "exponential"] = "logistic"
    epochs: Count = 10

    def _fitters(self, y: FloatArray, ridge: float) -> Sequence[Fitter]:
        return [Marquardt(ridge, Link.onto(y, self.transfer, limited=False), self.epochs)]
