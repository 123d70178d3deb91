"""The ways to set a neuron's coefficients. Terms are (term, row), and the first is the constant."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.models.gmdh.neurons import Formula
from hyeto.models.gmdh.transfers import IDENTITY, TRANSFERS, Link
from hyeto.models.trainers import levenberg_marquardt

# The step over which a transfer function's slope is measured.
_NUDGE = 1e-7
_FEW_PRODUCTS = 36


def row_products(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return left @ right.T. For a few long rows, separate dot products take half the time."""
    if len(left) * len(right) <= _FEW_PRODUCTS:
        return np.vecdot(left[:, None], right)
    return left @ right.T


def with_ridge(gram: FloatArray, ridge: float) -> FloatArray:
    """Penalise each term by its variance, and keep the matrix solvable when terms are collinear."""
    gram = gram.copy()
    # The first term is the constant, so the first column holds each term's sum, and the row count.
    diagonal, sums = np.einsum("...ii->...i", gram), gram[..., 0]
    rows = sums[..., :1]
    diagonal += ridge / rows * np.abs(diagonal - sums**2 / rows) + 1e-11 * diagonal + 1e-12
    return gram


@dataclass(frozen=True)
class Fitter:
    """Ridge regression of the polynomial on the target taken back through the link."""

    ridge: float
    link: Link = IDENTITY

    def fit(self, terms: FloatArray, y: FloatArray) -> Formula:
        gram = with_ridge(row_products(terms, terms), self.ridge)
        return Formula(np.linalg.solve(gram, terms @ self.link.invert(y)), self.link)


@dataclass(frozen=True)
class Rounding(Fitter):
    """Least squares with coefficients rounded to four decimals, and dropped above 1,000 in size."""

    def fit(self, terms: FloatArray, y: FloatArray) -> Formula:
        weights = super().fit(terms, y).weights.round(4)
        dropped = np.abs(weights) > 1e3
        dropped[0] = False
        if dropped.any():
            weights[dropped] = 0
            weights[~dropped] = self.fit(terms[~dropped], y).weights
        return Formula(weights, self.link)


@dataclass(frozen=True)
class Marquardt(Fitter):
    """Levenberg-Marquardt on the neuron's own output, setting the link's level and span too."""

    epochs: int = 10

    def fit(self, terms: FloatArray, y: FloatArray) -> Formula:
        transfer = TRANSFERS[self.link.transfer].apply
        penalty = np.r_[self.ridge * terms.var(axis=1), 0, 0]

        def loss(state: FloatArray) -> float:
            weights, (level, span) = state[:-2], state[-2:]
            error = level + span * transfer(weights @ terms) - y
            return float(error @ error + penalty @ state**2)

        def normal_equations(state: FloatArray) -> tuple[FloatArray, FloatArray]:
            weights, (level, span) = state[:-2], state[-2:]
            p = weights @ terms
            output = transfer(p)
            slope = (transfer(p + _NUDGE) - output) * (span / _NUDGE)
            jacobian = np.vstack([terms * slope, np.ones(len(y)), output])
            gradient = jacobian @ (level + span * output - y)
            return jacobian @ jacobian.T + np.diag(penalty), gradient + penalty * state

        gram = with_ridge(row_products(terms, terms), self.ridge)
        by_svd = np.linalg.lstsq(gram, terms @ self.link.invert(y))[0]
        start = np.r_[by_svd, self.link.level, self.link.span]
        # A trial step may overflow an exponential; its loss is then infinite and it is rejected.
        with np.errstate(over="ignore", invalid="ignore"):
            steps = levenberg_marquardt(loss, normal_equations, start, tolerance=1e-3)
            state = [start, *islice(steps, self.epochs)][-1]
        return Formula(state[:-2], replace(self.link, level=state[-2], span=state[-1]))


@dataclass(frozen=True)
class Unscented(Fitter):
    """An unscented Kalman filter on coefficients that walk at random, with variance `drift` a row.

    The prior stands for the ridge, and the coefficients kept are those after the last row.
    """

    drift: float = 0.0

    def fit(self, terms: FloatArray, y: FloatArray) -> Formula:
        from hyeto.models.gmdh.kalman import unscented_filter

        link, logistic = self.link, self.link.transfer == "logistic"
        noise = max(float(np.var(super().fit(terms, y).apply(terms) - y)), 1e-8)
        # Wider sigma points than this would all fall where the logistic is flat.
        widest = 1.0 if logistic else 100.0
        prior = noise / np.maximum(self.ridge * terms.var(axis=1), noise / widest)
        start = np.zeros(len(terms))
        start[0] = link.invert(y).mean()
        target, noise = (y - link.level) / link.span, noise / link.span**2
        rows = np.ascontiguousarray(terms.T)
        weights = unscented_filter(rows, target, start, prior, self.drift, noise, logistic)
        return Formula(weights, link)
