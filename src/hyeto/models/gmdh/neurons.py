"""The kinds of neuron. Each reads its `sources` from the list of all nodes' values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.models.gmdh.terms import Terms
from hyeto.models.gmdh.transfers import IDENTITY, Link
from hyeto.models.memory import by_blocks


class Formula(NamedTuple):
    """The weights of a neuron's terms, and what their sum passes through."""

    weights: FloatArray
    link: Link = IDENTITY

    def apply(self, terms: FloatArray) -> FloatArray:
        return self.link.apply(self.weights @ terms)


@dataclass(frozen=True)
class Polynomial:
    """A partial description: a weighted sum of terms, perhaps through a transfer function."""

    terms: Terms
    formula: Formula

    @property
    def sources(self) -> tuple[int, ...]:
        return self.terms.sources

    @property
    def kind(self) -> str:
        transfer = self.formula.link.transfer
        return self.terms.basis if transfer == "linear" else transfer

    def output(self, nodes: Sequence[FloatArray]) -> FloatArray:
        return self.formula.apply(self.terms.values(nodes))


@dataclass(frozen=True)
class Gaussians:
    """bias + sum over k of weights_k exp(-sum over j of (z_j - centres_kj)^2 / widths_kj)."""

    sources: tuple[int, ...]
    centres: FloatArray
    widths: FloatArray
    weights: FloatArray
    bias: float = 0.0
    kind = "Gaussian"

    def output(self, nodes: Sequence[FloatArray]) -> FloatArray:
        z = np.array([nodes[source] for source in self.sources]).T
        return by_blocks(self._sum, z, len(self.weights)) + self.bias

    def _sum(self, z: FloatArray) -> FloatArray:
        # With the squares multiplied out, two matrix products give every exponent.
        pull = self.centres / self.widths
        exponent = z @ (2 * pull.T) - z**2 @ (1 / self.widths.T) - (pull * self.centres).sum(axis=1)
        return np.exp(exponent) @ self.weights


Neuron = Polynomial | Gaussians
