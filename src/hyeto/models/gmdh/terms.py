"""The terms that a neuron adds up: products of powers, Chebyshev polynomials or harmonics.

Each basis numbers its functions of one variable from 0, which is the constant 1.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from typing import Literal, Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.models.scale import Scale

Basis = Literal["polynomial", "chebyshev", "trigonometric"]
Term = tuple[int, ...]
"""The number of the function that the term takes of each source."""


def functions(basis: Basis, z: FloatArray, last: int) -> dict[int, FloatArray]:
    """Return functions 1 to `last`: z^k; T_k(z); or sin(pi z/2), cos(pi z/2), sin(pi z)..."""
    values = {1: z}
    if basis == "trigonometric":
        for k in range(1, last + 1):
            values[k] = (np.sin if k % 2 else np.cos)(order(basis, k) * np.pi / 2 * z)
        return values
    for k in range(2, last + 1):
        product = z * values[k - 1]
        values[k] = product if basis == "polynomial" else 2 * product - values.get(k - 2, 1)
    return values


def order(basis: Basis, function: int) -> int:
    """Return what a function adds to a term's degree: its power, or its harmonic."""
    return (function + 1) // 2 if basis == "trigonometric" else function


def rank(basis: Basis, term: Term) -> tuple[int, int, Term]:
    """Return the key that sorts terms as they are written: 1, u, v, u^2, v^2, uv."""
    return sum(order(basis, k) for k in term), -max(term), term[::-1]


@cache
def terms_up_to(basis: Basis, sources: int, degree: int) -> tuple[Term, ...]:
    """Return every term whose orders add up to at most `degree`, the constant first."""
    every = itertools.product(range(2 * degree + 1), repeat=sources)
    kept = [term for term in every if sum(order(basis, k) for k in term) <= degree]
    return tuple(sorted(kept, key=partial(rank, basis)))


def domain(basis: Basis, nodes: Sequence[FloatArray]) -> Scale:
    """Return what takes each node into [-1, 1], for the bases that need it."""
    if basis == "polynomial":
        return Scale(np.zeros(len(nodes)), np.ones(len(nodes)))
    low, high = np.min(nodes, axis=1), np.max(nodes, axis=1)
    return Scale((low + high) / 2, np.where(high > low, (high - low) / 2, 1.0))


def within(basis: Basis, scale: Scale, nodes: list[FloatArray]) -> list[FloatArray]:
    """Return the nodes taken into their `domain`, which for powers is as they stand."""
    return nodes if basis == "polynomial" else list(scale.apply(np.array(nodes).T).T)


@dataclass(frozen=True)
class Terms:
    """A list of terms in some of the network's nodes."""

    basis: Basis
    sources: tuple[int, ...]
    terms: tuple[Term, ...]
    domain: Scale

    @classmethod
    def over(
        cls,
        nodes: Sequence[FloatArray],
        basis: Basis,
        sources: Sequence[int],
        terms: Sequence[Term] | IntArray,
    ) -> Self:
        """Return the terms, scaled for these sources' values. An array has a row per term."""
        listed = map(tuple, terms.tolist()) if isinstance(terms, np.ndarray) else terms
        values = [nodes[source] for source in sources]
        return cls(basis, tuple(sources), tuple(listed), domain(basis, values))

    def values(self, nodes: Sequence[FloatArray]) -> FloatArray:
        """Return (term, row)."""
        z = within(self.basis, self.domain, [nodes[source] for source in self.sources])
        known = [
            functions(self.basis, values, max(wanted))
            for values, wanted in zip(z, zip(*self.terms, strict=True), strict=True)
        ]
        table = np.empty((len(self.terms), len(z[0])))
        for row, term in zip(table, self.terms, strict=True):
            factors = [known[place][k] for place, k in enumerate(term) if k]
            if len(factors) > 1:
                np.multiply(reduce(np.multiply, factors[:-1]), factors[-1], out=row)
            else:
                row[:] = factors[0] if factors else 1
        return table
