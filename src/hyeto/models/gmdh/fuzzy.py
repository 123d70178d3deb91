"""Fuzzy GMDH: coefficients that are triangular fuzzy numbers, by Tanaka's linear programme."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import FitError
from hyeto.models.gmdh.fitters import Fitter
from hyeto.models.gmdh.mia import Mia
from hyeto.models.gmdh.network import Growth
from hyeto.models.gmdh.neurons import Formula
from hyeto.models.settings import Fraction

_BATCH = 100


def narrowest_band(
    terms: FloatArray, y: FloatArray, *, move_centre: bool
) -> tuple[FloatArray, FloatArray]:
    """Return a and c >= 0 with the least sum of c . |terms| such that |y - a . terms| is within it.

    a is 0 unless it may move. Few rows bind, so rows join the programme only as they are missed.
    """
    sizes, count = np.abs(terms), len(terms)
    cost = np.append(np.zeros(count), sizes.mean(axis=1))
    bounds = [(None, None) if move_centre else (0, 0)] * count + [(0, None)] * count
    missed, active = np.abs(y), np.zeros(len(y), dtype=bool)
    while True:
        active[np.argsort(-missed, kind="stable")[:_BATCH]] = True
        x, size = terms[:, active].T, sizes[:, active].T
        rows, limits = np.block([[-x, -size], [x, -size]]), np.append(-y[active], y[active])
        answer = linprog(cost, rows, limits, bounds=bounds)
        if not answer.success:
            raise FitError(f"The fuzzy coefficients could not be found: {answer.message}")
        centres, spreads = answer.x[:count], answer.x[count:].clip(min=0)
        missed = np.where(active, -np.inf, np.abs(y - centres @ terms) - spreads @ sizes)
        if missed.max() <= 1e-9:
            return centres, spreads


@dataclass(frozen=True)
class Possibilistic(Fitter):
    """The centres of the narrowest band that holds every row."""

    def fit(self, terms: FloatArray, y: FloatArray) -> Formula:
        return Formula(narrowest_band(terms, y, move_centre=True)[0])


@dataclass(repr=False, eq=False)
class FuzzyMia(Mia):
    """MIA whose output is a fuzzy number, in which each training row has membership `h` or more.

    The coefficients' centres come from least squares, or with "tanaka" from the linear programme
    too, which suits bounded errors but on rain is dragged up by the storms.
    """

    h: Fraction = 0.5
    centres: Literal["least-squares", "tanaka"] = "least-squares"

    def predict_band(self, X: ArrayLike) -> tuple[FloatArray, FloatArray]:
        """Return the least and the greatest value that the model holds possible."""
        nodes = self._run(X)
        spread = self.spreads_ @ np.abs(self.band_terms_.values(nodes))
        return self.y_scale_.undo(nodes[-1] - spread), self.y_scale_.undo(nodes[-1] + spread)

    def equations(
        self, inputs: Sequence[str] | None = None, target: str = "y", latex: bool = False
    ) -> list[str]:
        """Return the model's lines, and then those of its band's low and high edges."""
        writer = self.writer(inputs, target, latex)
        return writer.lines() + writer.band(self.band_terms_, self.spreads_)

    def _fitters(self, y: FloatArray, ridge: float) -> Sequence[Fitter]:
        return [Possibilistic(0.0) if self.centres == "tanaka" else Fitter(ridge)]

    def _grow(self, growth: Growth) -> int:
        last = super()._grow(growth)
        self.band_terms_ = self._terms(growth, growth.neurons[last].sources)
        terms, error = self.band_terms_.values(growth.nodes), growth.y - growth.nodes[last]
        self.spreads_ = narrowest_band(terms, error, move_centre=False)[1] / (1 - self.h)
        return last
