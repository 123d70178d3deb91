"""Neuro-fuzzy GMDH: layers of neurons that each hold four Gaussian rules."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count
from hyeto.models import trainers
from hyeto.models.gmdh.mia import Mia
from hyeto.models.gmdh.network import Growth, ancestry
from hyeto.models.gmdh.neurons import Formula, Gaussians, Polynomial
from hyeto.models.gmdh.terms import Terms
from hyeto.models.memory import blocks
from hyeto.models.ridge import ridge_fit
from hyeto.models.scale import Scale

_RULES = 4
_FIRST_WIDTH = 8.0
_LOG_WIDTHS = (-5, 8)
# Wide rules overlap, so their weights are far larger than a polynomial's for the same effect.
_RIDGE_SHARE = 0.01


class _Rules(NamedTuple):
    """One layer in its sources' standard units: (neuron, rule, 2) twice, and (neuron, rule)."""

    centres: FloatArray
    log_widths: FloatArray
    weights: FloatArray
    bias: float

    @classmethod
    def unpack(cls, flat: FloatArray) -> "_Rules":
        centres, log_widths, weights = np.split(flat[:-1].reshape(-1, _RULES, 5), [2, 4], axis=2)
        return cls(centres, log_widths.clip(*_LOG_WIDTHS), weights[..., 0], flat[-1])

    def pack(self) -> FloatArray:
        return np.append(np.dstack([self.centres, self.log_widths, self.weights]), self.bias)

    def firing(self, powers: FloatArray) -> FloatArray:
        """Return (neuron, rule, row), given (neuron, [1, u, v, u^2, v^2], row)."""
        narrow = np.exp(-self.log_widths)
        pull = self.centres * narrow
        exponent = np.dstack([-(pull * self.centres).sum(axis=2), 2 * pull, -narrow]) @ powers
        return np.exp(exponent, out=exponent)

    def output(self, firing: FloatArray) -> FloatArray:
        return self.weights.ravel() @ firing.reshape(self.weights.size, -1) + self.bias


@dataclass(repr=False, eq=False)
class NeuroFuzzy(Mia):
    """Each neuron reads two adjacent nodes of the layer before; the output is the last one's mean.

    A plain MIA network chooses the inputs, and sets those that it pairs side by side. A layer's
    rules start at the quartiles, get their weights by least squares, and are then refined together
    by up to `epochs` steps of conjugate gradient. Layers are added while the held-out error falls.
    """

    epochs: Count = 30

    def _grow(self, growth: Growth) -> int:
        guide = self._worthwhile_layers(growth)[-1].best
        ridge = _RIDGE_SHARE * self.ridge * growth.unexplained(guide)
        nodes = [node for node in ancestry(growth.neurons, guide) if node not in growth.neurons]
        nodes = nodes if len(nodes) > 1 else nodes * 2
        bar = np.inf
        for depth in range(min(self.layers, len(nodes) - 1)):
            z = np.array([growth.nodes[node] for node in nodes])
            scale = Scale.of(z.T)
            rules, error = self._train(scale.apply(z.T).T, growth.y, ridge)
            if depth and not error < bar:
                break
            bar, bias = self._bar(error, growth, len(nodes)), rules.bias
            nodes = [growth.add(neuron) for neuron in _neurons(rules, nodes, scale)]
        constant_and_each = np.eye(len(nodes) + 1, len(nodes), -1, dtype=int)
        terms = Terms.over(growth.nodes, "polynomial", nodes, constant_and_each)
        mean = Formula(np.append(bias, np.full(len(nodes), 1 / len(nodes))))
        return growth.add(Polynomial(terms, mean))

    def _train(self, z: FloatArray, y: FloatArray, ridge: float) -> tuple[_Rules, float]:
        """Return a layer whose weights fit all rows, and its error on B when fitted on A."""
        u, v = z[:-1], z[1:]
        powers = np.stack([np.ones_like(u), u, v, u**2, v**2], axis=1)
        early, late = np.split(powers, [self.cut_], axis=2)
        early_y, late_y = np.split(y, [self.cut_])

        def error_of(flat: FloatArray) -> float:
            rules = _Rules.unpack(flat)
            return float(np.mean((rules.output(rules.firing(late)) - late_y) ** 2))

        start = _solved(_first_rules(z), early, early_y, ridge).pack()
        steps = trainers.scaled_conjugate_gradient(partial(_loss, early, early_y, ridge), start)
        best = trainers.stop_early(start, steps, error_of, self.epochs, patience=10)
        return _solved(_Rules.unpack(best), powers, y, ridge), error_of(best)


def _first_rules(z: FloatArray) -> _Rules:
    """Return a rule for each pairing of the two sources' lower and upper quartiles."""
    low, high = np.quantile(z, [0.25, 0.75], axis=1)
    # The quartiles of rain, or of a 0/1 input, may coincide.
    reach = np.maximum((high - low) / 2, 0.5)
    two = ((low + high) / 2)[:, None] + reach[:, None] * [-1, 1]
    centres = np.dstack([two[:-1, [0, 0, 1, 1]], two[1:, [0, 1, 0, 1]]])
    return _Rules(centres, np.full_like(centres, np.log(_FIRST_WIDTH)), 0 * centres[..., 0], 0.0)


def _solved(rules: _Rules, powers: FloatArray, y: FloatArray, ridge: float) -> _Rules:
    weights, bias = ridge_fit(rules.firing(powers).reshape(-1, len(y)).T, y, ridge)
    return rules._replace(weights=weights.reshape(-1, _RULES), bias=bias)


def _loss(
    powers: FloatArray, y: FloatArray, ridge: float, flat: FloatArray
) -> tuple[float, FloatArray]:
    """Return half the mean squared error, with its ridge, and the gradient."""
    rules = _Rules.unpack(flat)
    # Every gradient follows from the sums over rows of firing * error * each of the five powers.
    squares, total, sums = 0.0, 0.0, np.zeros((len(powers), _RULES, 5))
    for rows in blocks(len(y), rules.weights.size):
        firing = rules.firing(powers[..., rows])
        error = rules.output(firing) - y[rows]
        squares, total = squares + float(error @ error), total + error.sum()
        sums += (firing * error) @ powers[..., rows].transpose(0, 2, 1)
    centres, one, first, second = rules.centres, sums[..., :1], sums[..., 1:3], sums[..., 3:]
    size = rules.weights[..., None] * np.exp(-rules.log_widths)
    gradient = _Rules(
        centres=2 * size * (first - centres * one),
        log_widths=size * (second - 2 * centres * first + centres**2 * one),
        weights=one[..., 0] + ridge * rules.weights,
        bias=total,
    )
    loss = (squares + ridge * float(np.sum(rules.weights**2))) / 2
    return loss / len(y), gradient.pack() / len(y)


def _neurons(rules: _Rules, nodes: list[int], scale: Scale) -> list[Gaussians]:
    """Return the layer's neurons in the network's units, so that their mean is the layer's sum."""
    return [
        Gaussians(
            sources,
            scale.mean[n : n + 2] + scale.spread[n : n + 2] * rules.centres[n],
            np.exp(rules.log_widths[n]) * scale.spread[n : n + 2] ** 2,
            rules.weights[n] * len(rules.weights),
        )
        for n, sources in enumerate(pairwise(nodes))
    ]
