"""The combinatorial algorithm: one equation, from the best subset of the candidate terms."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.models.gmdh.base import Gmdh
from hyeto.models.gmdh.criteria import Moments, RowTrial
from hyeto.models.gmdh.fitters import Fitter
from hyeto.models.gmdh.moments import pairs, subset_trial, table_moments
from hyeto.models.gmdh.network import Growth
from hyeto.models.gmdh.neurons import Polynomial
from hyeto.models.gmdh.terms import Terms, terms_up_to
from hyeto.models.memory import blocks, check_table

MAX_PAIRS = 20

_PATIENCE = 3
_PRESS_FINALISTS = 16


@dataclass(repr=False, eq=False)
class Combi(Gmdh):
    """Tries every subset of the terms, each with a constant, and keeps the best.

    The terms are those of `degree` in one input or two; products come from the 20 most promising
    pairs. With more than `exhaustive` terms, the best `beam` subsets of each size are extended by
    one term at a time instead, to at most `size` terms.
    """

    exhaustive: Annotated[int, Meta(ge=0, le=20)] = 15
    beam: Annotated[int, Meta(ge=1, le=100)] = 8
    size: Annotated[int, Meta(ge=1, le=60)] = 20

    def _grow(self, growth: Growth) -> int:
        pool = self._pool(growth)
        values, y = pool.values(growth.nodes), growth.y
        table = table_moments(values, y, self.cut_)
        count = len(values) - 1
        everything = subset_trial(table, np.arange(count + 1)[None], self.ridge)
        ridge = self.ridge * min(float(everything.error("A", "B")[0]), 1.0)
        if count > self.exhaustive:
            self.notes_.append(
                f"COMBI had {count} candidate terms, more than the {self.exhaustive} whose every "
                f"subset it tries, so it used a beam search of width {self.beam}."
            )
        best = self._best_subset(growth, values, self._subsets(table, count, ridge), ridge)
        chosen = np.array(pool.terms)[best]
        used = chosen.any(axis=0)
        sources = np.array(pool.sources)[used].tolist()
        terms = Terms.over(growth.nodes, self.terms, sources, chosen[:, used])
        return growth.add(Polynomial(terms, Fitter(ridge).fit(values[best], y)))

    def _best_subset(
        self, growth: Growth, values: FloatArray, by_size: Iterator[IntArray], ridge: float
    ) -> IntArray:
        """Return the best subset of the terms' `values`. Each further term must earn its place."""
        count = len(values) - 1
        best, bar, waited = np.arange(2), np.inf, 0
        for ranked in by_size:
            finalists = ranked[: _PRESS_FINALISTS if self.criterion == "press" else 1]
            scores = [
                self._score(RowTrial(values[subset], growth.y, self.cut_, Fitter(ridge)))
                for subset in finalists
            ]
            waited += 1
            if min(scores) < bar:
                best, bar, waited = finalists[np.argmin(scores)], min(scores), 0
            if waited >= _PATIENCE and count > self.exhaustive:
                break
            bar = self._bar(bar, growth, count)
        return best

    def _pool(self, growth: Growth) -> Terms:
        """Return the candidate terms, the constant first."""
        inputs = growth.live_inputs()
        place = np.eye(len(inputs), dtype=int)
        own = np.array(terms_up_to(self.terms, 1, self.degree)[1:])
        mixed = np.array([term for term in terms_up_to(self.terms, 2, self.degree) if all(term)])
        count = len(own) * len(inputs) + len(mixed) * MAX_PAIRS
        check_table(
            count * max(len(growth.y) // 4, count),
            f"COMBI on {count:,} terms",
            "Use fewer inputs or a lower degree",
        )
        terms = np.vstack([np.zeros(len(inputs), int), np.kron(place, own)])
        additive = Terms.over(growth.nodes, self.terms, inputs, terms)
        if not len(mixed):
            return additive
        products = [mixed @ place[pair] for pair in self._promising_pairs(growth, additive)]
        return Terms.over(growth.nodes, self.terms, inputs, np.vstack([terms, *products]))

    def _promising_pairs(self, growth: Growth, additive: Terms) -> IntArray:
        """Return the pairs that best explain what the inputs leave when taken one at a time."""
        count = len(additive.sources)
        if count * (count - 1) // 2 <= MAX_PAIRS:
            return pairs(count, count)
        values = additive.values(growth.nodes)
        rest = growth.y - Fitter(self.ridge).fit(values, growth.y).apply(values)
        z = [growth.nodes[node] for node in additive.sources]
        every, trial = self._pair_trial(z, rest, count, self.ridge)
        return every[np.argsort(trial.error("all", "all"), kind="stable")[:MAX_PAIRS]]

    def _subsets(self, table: list[Moments], count: int, ridge: float) -> Iterator[IntArray]:
        """Yield the subsets tried of each size, best first. Each starts with the constant, 0."""
        terms = range(1, count + 1)
        ranked = np.zeros((1, 1), dtype=int)
        for size in terms[: self.size]:
            if count <= self.exhaustive:
                subsets = np.array([(0, *each) for each in itertools.combinations(terms, size)])
            else:
                beam = ranked[: self.beam].tolist()
                grown = (sorted([*old, new]) for old in beam for new in terms if new not in old)
                subsets = np.array(list(dict.fromkeys(map(tuple, grown))))
            scores: list[FloatArray] = [
                self._score(subset_trial(table, subsets[batch], ridge))
                for batch in blocks(len(subsets), (size + 1) ** 2)
            ]
            ranked = subsets[np.argsort(np.concatenate(scores), kind="stable")]
            yield ranked
