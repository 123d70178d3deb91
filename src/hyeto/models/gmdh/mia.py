"""The multilayer iterative algorithm, which the other layered variants adjust."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.settings import Count
from hyeto.models.gmdh.base import Gmdh
from hyeto.models.gmdh.criteria import MomentTrial, RowTrial
from hyeto.models.gmdh.fitters import Fitter
from hyeto.models.gmdh.network import Growth, ancestry
from hyeto.models.gmdh.neurons import Formula, Polynomial
from hyeto.models.gmdh.terms import Terms, terms_up_to

Sources = tuple[int, ...]


class Candidate(NamedTuple):
    """A fitted neuron, with its criterion and the place of its fitter in the variant's list."""

    score: float
    fitter: int
    neuron: Polynomial


def best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.score)


class Layer(NamedTuple):
    """A layer's best node and its criterion, and the fitter that each survivor chose."""

    best: int
    score: float
    fitters: dict[int, int]


@dataclass(repr=False, eq=False)
class Mia(Gmdh):
    """Fits a neuron to every pair, keeps the best `keep`, and pairs those in the next layer.

    Two rules guard against losing a useful input: no node feeds more than `fan_out` of a layer's
    survivors, and with `reuse_inputs` survivors are paired with the inputs as well as each other.
    """

    keep: Annotated[int, Meta(ge=1, le=100)] = 8
    layers: Annotated[int, Meta(ge=1, le=20)] = 6
    fan_out: Count | None = 3
    reuse_inputs: bool = True

    def _grow(self, growth: Growth) -> int:
        layers = self._worthwhile_layers(growth)
        self._refit(growth, layers, layers[-1].best)
        return layers[-1].best

    def _fitters(self, y: FloatArray, ridge: float) -> Sequence[Fitter]:
        """Return the kinds of neuron that each candidate chooses from."""
        return [Fitter(ridge)]

    def _screen(self, trial: MomentTrial) -> FloatArray:
        """Return the score by which pairs are shortlisted."""
        return self._score(trial)

    def _survivors(
        self, growth: Growth, ranked: IntArray, fitted: list[Candidate], ridge: float
    ) -> list[Candidate]:
        """Return those that feed the next layer, given all pairs and the fitted, best first."""
        return fitted[: self.keep]

    def _worthwhile_layers(self, growth: Growth) -> list[Layer]:
        """Grow until a layer gains too little, and return those before it."""
        inputs = len(growth.nodes) if self.reuse_inputs else 0
        grown = self._layers(growth)
        layers = [next(grown)]
        for layer in grown:
            if not layer.score < self._bar(layers[-1].score, growth, self.keep + inputs):
                break
            layers.append(layer)
        return layers

    def _layers(self, growth: Growth) -> Iterator[Layer]:
        """Add layer after layer. Every pair holds one of the `fresh` nodes, the last layer's."""
        inputs = growth.live_inputs()
        fresh, nodes, ridge = inputs, inputs, self.ridge
        for _ in range(self.layers):
            ranked, fitted = self._try_pairs(growth, nodes, len(fresh), ridge)
            kept = self._survivors(growth, ranked, fitted, ridge)
            best = self._add(growth, kept[0])
            fitters = {best: kept[0].fitter}
            yield Layer(best, kept[0].score, fitters)
            # The other survivors' outputs are needed only if there is to be another layer.
            fitters.update((self._add(growth, each), each.fitter) for each in kept[1:])
            fresh = list(fitters)
            nodes = fresh + inputs if self.reuse_inputs else fresh
            ridge = self.ridge * growth.unexplained(best)

    def _try_pairs(
        self, growth: Growth, nodes: list[int], fresh: int, ridge: float
    ) -> tuple[IntArray, list[Candidate]]:
        """Return all pairs, and neurons on those shortlisted, both best first."""
        if len(nodes) <= 2:
            return np.array([nodes]), self._fit_each(growth, [tuple(nodes)], ridge)
        pairs, trial = self._pair_trial([growth.nodes[n] for n in nodes], growth.y, fresh, ridge)
        pairs, scores = np.take(nodes, pairs), self._screen(trial)
        order = np.argsort(scores, kind="stable")
        # Moments only estimate PRESS, so more are shortlisted than will survive.
        estimated = self.criterion == "press"
        listed = 2 * self.keep if estimated else self.keep
        shortlist = dict(islice(self._varied(pairs, order), listed))
        if estimated or self._fitters(growth.y, ridge) != [Fitter(ridge)]:
            return pairs[order], self._fit_each(growth, list(shortlist), ridge)
        # Plain neurons need no second fit: the trial has their weights.
        fitted = []
        for sources, place in shortlist.items():
            neuron = Polynomial(self._terms(growth, sources), Formula(trial.weights("A")[place]))
            fitted.append(Candidate(scores[place], 0, neuron))
        return pairs[order], fitted

    def _varied(self, pairs: IntArray, order: IntArray) -> Iterator[tuple[Sources, int]]:
        """Yield pairs and their places in this order, passing over those of an overused node."""
        uses: Counter[int] = Counter()
        for place in order:
            sources = tuple(pairs[place].tolist())
            if self.fan_out is None or all(uses[node] < self.fan_out for node in sources):
                uses.update(sources)
                yield sources, place

    def _fit_each(
        self, growth: Growth, shortlist: Sequence[Sources], ridge: float
    ) -> list[Candidate]:
        """Return the best kind of neuron on each set of sources, best first."""
        fitters, fitted = self._fitters(growth.y, ridge), []
        for sources in shortlist:
            terms = self._terms(growth, sources)
            values = terms.values(growth.nodes)
            trials = [RowTrial(values, growth.y, self.cut_, fitter) for fitter in fitters]
            score, place = min((self._score(trial), place) for place, trial in enumerate(trials))
            fitted.append(Candidate(score, place, Polynomial(terms, trials[place].formula("A"))))
        return best_first(fitted)

    def _add(self, growth: Growth, candidate: Candidate) -> int:
        node = growth.add(candidate.neuron)
        # A row of B that lies far outside A must not hand on an exploded polynomial.
        a, b = growth.nodes[node][: self.cut_], growth.nodes[node][self.cut_ :]
        low, high = a.min(), a.max()
        b.clip(2 * low - high, 2 * high - low, out=b)
        return node

    def _terms(self, growth: Growth, sources: Sources) -> Terms:
        terms = terms_up_to(self.terms, len(sources), self.degree)
        return Terms.over(growth.nodes, self.terms, sources, terms)

    def _refit(self, growth: Growth, layers: list[Layer], *nodes: int) -> None:
        """Fit these nodes and their ancestors again, on all rows."""
        fitters = self._fitters(growth.y, self.ridge * growth.unexplained(layers[-1].best))
        chosen = {node: fitter for layer in layers for node, fitter in layer.fitters.items()}
        for node in ancestry(growth.neurons, *nodes):
            if node not in chosen:  # An input.
                continue
            terms = self._terms(growth, growth.neurons[node].sources)
            formula = fitters[chosen[node]].fit(terms.values(growth.nodes), growth.y)
            growth.replace(node, Polynomial(terms, formula))
