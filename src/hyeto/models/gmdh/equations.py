"""A network's equations, taken out of standard units into the data's own."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial as Series
from numpy.polynomial.chebyshev import cheb2poly

from hyeto.core.arrays import FloatArray
from hyeto.models.gmdh.network import Network
from hyeto.models.gmdh.neurons import Gaussians, Polynomial
from hyeto.models.gmdh.notation import Notation
from hyeto.models.gmdh.terms import Term, Terms, order, rank
from hyeto.models.gmdh.transfers import TRANSFERS
from hyeto.models.scale import Scale

DIGITS = 6

_Sum = list[tuple[float, list[str]]]
"""Coefficients, each with the factors that it multiplies."""


class _Units(NamedTuple):
    """A node in the data's own units is mean + spread * its standard value."""

    mean: float
    spread: float


class Writer:
    """Writes a network. Every neuron is in the target's units; `names` has each node's name."""

    def __init__(
        self,
        network: Network,
        x_scale: Scale,
        y_scale: Scale,
        inputs: Sequence[str],
        target: str,
        notation: Notation,
    ) -> None:
        self._network, self._notation = network, notation
        self._taken = [target, *(inputs[node] for node in network.inputs)]
        self._target = target
        # Rounding to whole numbers turns the least error before it into a whole step.
        steps = any(neuron.kind == "rounded" for neuron in network.neurons.values())
        self._fewest_digits = 2 * DIGITS if steps else DIGITS
        self._y = _Units(float(y_scale.mean), float(y_scale.spread))
        self._units = {n: _Units(x_scale.mean[n], x_scale.spread[n]) for n in network.inputs}
        self._units |= dict.fromkeys(network.neurons, self._y)
        self._numbers = {node: n for n, node in enumerate(network.neurons, 1)}
        self.names = {node: inputs[node] for node in network.inputs}
        self.names |= {node: f"{self._letters('n')}{n}" for node, n in self._numbers.items()}
        self.names[network.last] = target
        self._spelt = {node: self._symbol("n", n) for node, n in self._numbers.items()}
        self._spelt |= {n: notation.name(self.names[n]) for n in [*network.inputs, network.last]}

    def lines(self) -> list[str]:
        lines = [self._held(node, self._spelt[node]) for node in self._network.inputs]
        for node, neuron in self._network.neurons.items():
            if isinstance(neuron, Gaussians):
                lines += self._gaussians(node, neuron)
            else:
                lines += self._polynomial(node, neuron)
        return lines

    def band(self, terms: Terms, spreads: FloatArray) -> list[str]:
        """Return the lines for the output less and plus spreads . |terms|."""
        write, target = self._notation, self._spelt[self._network.last]
        spread = self._symbol("w", 1)
        parts: _Sum = []
        for size, term in zip(spreads, terms.terms, strict=True):
            product = write.times.join(self._factors(terms, term))
            parts.append((size * self._y.spread, [write.call("abs", product)] if product else []))
        return [
            f"{spread} = {write.sum(parts, DIGITS)}",
            f"{write.name(f'{self._target}_low')} = {target} - {spread}",
            f"{write.name(f'{self._target}_high')} = {target} + {spread}",
        ]

    def _polynomial(self, node: int, neuron: Polynomial) -> list[str]:
        write, (weights, link) = self._notation, neuron.formula
        mean, spread = self._y
        if link.transfer == "linear":
            total = self._sum(neuron.terms, weights * spread, mean)
            return [self._held(node, write.sum(total, self._digits(node)))]
        # A transfer function may be steep, and so magnify the error in p.
        digits = self._digits(node) + 1
        p, inner = self._symbol("p", self._numbers[node]), self._sum(neuron.terms, weights, 0)
        polynomial = write.sum(inner, digits)
        if link.limits:
            limits = (write.number(limit, digits) for limit in link.limits)
            polynomial = write.call("clip", polynomial, *limits)
        level = mean + spread * link.level if link.transfer != "rounded" else 0
        outer = [(level, []), (spread * link.span, [write.transfer(TRANSFERS[link.transfer], p)])]
        return [f"{p} = {polynomial}", self._held(node, write.sum(outer, digits))]

    def _gaussians(self, node: int, neuron: Gaussians) -> list[str]:
        write, (mean, spread) = self._notation, self._y
        # Overlapping bells have large weights that mostly cancel.
        digits = self._digits(node) + int(math.log10(1 + np.abs(neuron.weights).sum()))
        earlier = [each for n, each in self._network.neurons.items() if n < node]
        first = 1 + sum(len(each.weights) for each in earlier if isinstance(each, Gaussians))
        lines, total = [], [(mean + spread * neuron.bias, list[str]())]
        for rule, weight in enumerate(neuron.weights):
            exponent = []
            for place, source in enumerate(neuron.sources):
                offset, unit = self._units[source]
                centre = offset + unit * neuron.centres[rule, place]
                gap = self._affine(source, 1, -centre, digits - DIGITS)
                exponent.append((-1 / neuron.widths[rule, place] / unit**2, [write.power(gap, 2)]))
            bell = self._symbol("g", first + rule)
            lines.append(f"{bell} = {write.call('exp', write.sum(exponent, digits))}")
            total.append((spread * weight, [bell]))
        return [*lines, self._held(node, write.sum(total, digits))]

    def _sum(self, terms: Terms, weights: FloatArray, constant: float) -> _Sum:
        """Return constant + weights . terms."""
        if terms.basis == "polynomial":
            return self._multiplied_out(terms, weights, constant)
        rest = zip(weights[1:], terms.terms[1:], strict=True)
        return [(constant + weights[0], []), *((w, self._factors(terms, t)) for w, t in rest)]

    def _multiplied_out(self, terms: Terms, weights: FloatArray, constant: float) -> _Sum:
        """Return a polynomial in the sources' own units, so that none needs scaling."""
        degree = max(map(sum, terms.terms))
        # Measuring from zero would add terms that a subset left out, and cost the likes of
        # pressure their digits.
        complete = len(terms.terms) == math.comb(len(terms.sources) + degree, degree)
        units = [self._units[source] for source in terms.sources]
        origins = [0 if complete and abs(mean) < 3 * spread else mean for mean, spread in units]
        standard = [
            Series([origin - mean, 1]) / spread
            for (mean, spread), origin in zip(units, origins, strict=True)
        ]
        total: dict[Term, float] = defaultdict(float, {terms.terms[0]: constant})
        for weight, term in zip(weights, terms.terms, strict=True):
            powers = [enumerate((z**k).coef) for z, k in zip(standard, term, strict=True)]
            for choice in itertools.product(*powers):
                exponents, coefficients = zip(*choice, strict=True)
                total[exponents] += weight * math.prod(coefficients)
        bases = [self._affine(s, 1, -o) for s, o in zip(terms.sources, origins, strict=True)]
        return [
            (total[term], [self._power(base, k) for base, k in zip(bases, term, strict=True) if k])
            for term in sorted(total, key=partial(rank, terms.basis))
        ]

    def _factors(self, terms: Terms, term: Term) -> list[str]:
        """Return a term's factors as they were fitted, each with its scaling inside."""
        write, factors = self._notation, []
        for place, k in enumerate(term):
            if not k:
                continue
            source = terms.sources[place]
            mean, spread = self._units[source]
            slope = 1 / (spread * terms.domain.spread[place])
            if terms.basis == "trigonometric":
                slope *= order(terms.basis, k) * math.pi / 2
            z = self._affine(source, slope, -slope * (mean + spread * terms.domain.mean[place]))
            if terms.basis == "trigonometric":
                factors.append(
                    write.call("sin" if k % 2 else "cos", z.removeprefix("(").removesuffix(")"))
                )
            elif k > 1 and terms.basis == "chebyshev":
                powers = reversed(list(enumerate(cheb2poly([0] * k + [1]))))
                parts = [(float(size), [self._power(z, n)] if n else []) for n, size in powers]
                factors.append(f"({write.sum(parts, DIGITS)})")
            else:
                factors.append(self._power(z, k))
        return factors

    def _affine(self, node: int, slope: float, shift: float, more_digits: int = 0) -> str:
        name = self._spelt[node]
        text = self._notation.sum([(slope, [name]), (shift, [])], self._digits(node) + more_digits)
        return text if text == name else f"({text})"

    def _power(self, base: str, exponent: int) -> str:
        return base if exponent == 1 else self._notation.power(base, exponent)

    def _held(self, node: int, expression: str) -> str:
        mean, spread = self._units[node]
        ends = (mean + spread * limit for limit in self._network.limits[node])
        limits = (self._notation.number(end, self._digits(node)) for end in ends)
        return f"{self._spelt[node]} = {self._notation.call('clip', expression, *limits)}"

    def _digits(self, node: int) -> int:
        """Return enough digits to resolve the node's spread, however far from zero it lies."""
        mean, spread = self._units[node]
        return self._fewest_digits + int(math.log10(max(abs(mean) / spread, 1)))

    def _symbol(self, letter: str, number: int) -> str:
        return self._notation.symbol(self._letters(letter), number)

    def _letters(self, letter: str) -> str:
        """Repeat the letter until no numbered symbol with it is one of the user's names."""
        letters = letter
        while any(re.fullmatch(rf"{letters}\d+", name) for name in self._taken):
            letters += letter
        return letters
