"""External criteria: how a candidate is judged on rows that did not set its coefficients.

Part A is the earlier rows and part B the latest. Every criterion is a mean square; lower is better.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.models.gmdh.fitters import Fitter, with_ridge
from hyeto.models.gmdh.neurons import Formula

Criterion = Literal["regularity", "symmetric", "minimum-bias", "stability", "press"]
Part = Literal["A", "B", "all"]


class Trial(Protocol):
    """One candidate, or a batch of them, that can be fitted on one part and scored on another."""

    def error(self, fitted: Part, scored: Part) -> Any:
        """Return the mean squared error."""

    def bias(self) -> Any:
        """Return the mean squared difference, over all rows, between the fits to A and to B."""

    def press(self) -> Any:
        """Return the mean squared error with each row left out in turn."""


CRITERIA: dict[Criterion, Callable[[Trial], Any]] = {
    "regularity": lambda trial: trial.error("A", "B"),
    "symmetric": lambda trial: (trial.error("A", "B") + trial.error("B", "A")) / 2,
    # Bias alone would favour the candidate that says nothing.
    "minimum-bias": lambda trial: (trial.bias() + trial.error("A", "B")) / 2,
    "stability": lambda trial: trial.error("A", "all"),
    "press": lambda trial: trial.press(),
}


class Moments(NamedTuple):
    """The sums over some rows that least squares needs, for a batch of candidates with terms X."""

    gram: FloatArray
    """X'X, as (candidate, term, term)."""
    pull: FloatArray
    """X'y, as (candidate, term)."""
    squares: float
    rows: int

    def solve(self, ridge: float) -> FloatArray:
        return np.linalg.solve(with_ridge(self.gram, ridge), self.pull[..., None])[..., 0]

    def fitted_squares(self, weights: FloatArray) -> FloatArray:
        return np.einsum("ci,ci->c", np.einsum("cij,cj->ci", self.gram, weights), weights)

    def error(self, weights: FloatArray) -> FloatArray:
        """Return (y'y - 2 w'X'y + w'X'Xw) / rows, which needs no predictions."""
        cross = np.einsum("ci,ci->c", weights, self.pull)
        return np.maximum(self.squares - 2 * cross + self.fitted_squares(weights), 0) / self.rows


@dataclass(frozen=True)
class MomentTrial:
    """Many least-squares candidates at once."""

    a: Moments
    b: Moments
    ridge: float
    _weights: dict[Part, FloatArray] = field(default_factory=dict)

    def weights(self, part: Part) -> FloatArray:
        if part not in self._weights:
            self._weights[part] = self._part(part).solve(self.ridge)
        return self._weights[part]

    def error(self, fitted: Part, scored: Part) -> FloatArray:
        return self._part(scored).error(self.weights(fitted))

    def bias(self) -> FloatArray:
        whole = self._part("all")
        gap = self.weights("A") - self.weights("B")
        return whole.fitted_squares(gap) / whole.rows

    def press(self) -> FloatArray:
        """Moments hold no row's own leverage, so this takes the mean. It serves to shortlist."""
        leverage = min(self.a.pull.shape[1] / (self.a.rows + self.b.rows), 0.99)
        return self.error("all", "all") / (1 - leverage) ** 2

    def _part(self, part: Part) -> Moments:
        if part == "all":
            return Moments._make(map(operator.add, self.a, self.b))
        return self.a if part == "A" else self.b


@dataclass(frozen=True)
class RowTrial:
    """One candidate under any fitter. `terms` is (term, row), and B starts at row `cut`."""

    terms: FloatArray
    y: FloatArray
    cut: int
    fitter: Fitter
    _formulas: dict[Part, Formula] = field(default_factory=dict)

    def formula(self, part: Part) -> Formula:
        if part not in self._formulas:
            rows = self._rows(part)
            self._formulas[part] = self.fitter.fit(self.terms[:, rows], self.y[rows])
        return self._formulas[part]

    def error(self, fitted: Part, scored: Part) -> float:
        return _mean_square(self._output(fitted, scored) - self.y[self._rows(scored)])

    def bias(self) -> float:
        return _mean_square(self._output("A", "all") - self._output("B", "all"))

    def press(self) -> float:
        """Exact for least squares; other fitters borrow its leverages."""
        inverse = np.linalg.inv(with_ridge(self.terms @ self.terms.T, self.fitter.ridge))
        leverage = np.einsum("tr,tr->r", inverse @ self.terms, self.terms)
        error = self._output("all", "all") - self.y
        return _mean_square(error / np.maximum(1 - leverage, 1e-9))

    def _output(self, fitted: Part, scored: Part) -> FloatArray:
        return self.formula(fitted).apply(self.terms[:, self._rows(scored)])

    def _rows(self, part: Part) -> slice:
        return {"A": slice(self.cut), "B": slice(self.cut, None), "all": slice(None)}[part]


def _mean_square(values: FloatArray) -> float:
    return float(values @ values) / len(values)
