"""What every GMDH estimator shares: its settings, its network and its equations."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.core.settings import NonNegative
from hyeto.models.base import Regressor
from hyeto.models.gmdh.criteria import CRITERIA, Criterion, MomentTrial, RowTrial, Trial
from hyeto.models.gmdh.equations import Writer
from hyeto.models.gmdh.fitters import Fitter
from hyeto.models.gmdh.moments import pair_moments, pairs
from hyeto.models.gmdh.network import Growth
from hyeto.models.gmdh.notation import LATEX, TEXT
from hyeto.models.gmdh.terms import Basis, domain, terms_up_to, within
from hyeto.models.memory import check_table
from hyeto.models.scale import Scale

# Differences between criteria below this share of the target's variance are rounding.
_EXACT = 1e-12


@dataclass(repr=False, eq=False)
class Gmdh(Regressor, ABC):
    """A network that chooses its own structure.

    Coefficients are fitted on the earlier rows, and structure is chosen by `criterion` with the
    latest `holdout` of them; the coefficients of what survives are then fitted again on all. To
    grow, the model must lower the criterion by the share `gain`; "auto" asks what chance would
    give. `ridge` is scaled by the share of variance still unexplained, so an exact law is not
    shrunk. Inputs and neurons are held within their training range, plus `margin` of it each side.
    """

    criterion: Criterion = "regularity"
    terms: Basis = "polynomial"
    degree: Annotated[int, Meta(ge=1, le=4)] = 2
    holdout: Annotated[float, Meta(gt=0, lt=1)] = 0.33
    gain: NonNegative | Literal["auto"] = "auto"
    ridge: NonNegative = 50.0
    margin: Annotated[float, Meta(ge=0, le=100)] = 0.1

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, target = self._training_rows(X, y, ensure_min_samples=2, order="F", copy=True)
        target = target.copy()
        self.x_scale_, self.y_scale_ = _standardise(inputs), _standardise(target)
        self.cut_ = min(max(round(len(target) * (1 - self.holdout)), 1), len(target) - 1)
        constant = np.ones((1, len(target)))
        self.mean_score_ = self._score(RowTrial(constant, target, self.cut_, Fitter(0.0)))
        self.notes_: list[str] = []
        growth = Growth(list(inputs.T), target)
        self.network_ = growth.network(self._grow(growth), self.margin)
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        output = self._run(X)[-1]
        return self.y_scale_.undo(output)

    def equations(
        self, inputs: Sequence[str] | None = None, target: str = "y", latex: bool = False
    ) -> list[str]:
        """Return the model in the data's own names and units, as lines to work through in order.

        The first lines hold each input within its limits; clip(x, low, high) does that. In text,
        ^ raises to a power, and a name that could be misread stands in double quotes.
        """
        return self.writer(inputs, target, latex).lines()

    def writer(self, inputs: Sequence[str] | None, target: str, latex: bool = False) -> Writer:
        """Return what names the network's nodes and writes their equations."""
        check_is_fitted(self)
        count = self.n_features_in_
        if inputs is None:
            inputs = getattr(self, "feature_names_in_", [f"x{n}" for n in range(count)])
        names = [str(name) for name in inputs]
        if not len(names) == len(set(names)) == count:
            raise InputError(
                f"The model has {count} inputs, but {len(set(names))} different names were given. "
                "Give each input a name of its own."
            )
        notation = LATEX if latex else TEXT
        return Writer(self.network_, self.x_scale_, self.y_scale_, names, str(target), notation)

    @abstractmethod
    def _grow(self, growth: Growth) -> int:
        """Add the neurons, and return the node that gives the output."""

    def _run(self, X: ArrayLike) -> list[Any]:
        rows, used = self._new_rows(X), self.network_.inputs
        scale = Scale(self.x_scale_.mean[used], self.x_scale_.spread[used])
        return self.network_.run(scale.apply(rows[:, used]).T)

    def _score(self, trial: Trial) -> Any:
        """Return the criterion of each candidate; infinite, not NaN, where a fit failed."""
        return np.fmin(CRITERIA[self.criterion](trial), np.inf)

    def _pair_trial(
        self, z: list[FloatArray], y: FloatArray, fresh: int, ridge: float
    ) -> tuple[IntArray, MomentTrial]:
        """Return each pair of the nodes z that has one of the first `fresh`, and their trial."""
        terms = terms_up_to(self.terms, 2, self.degree)
        check_table(
            fresh * len(z) * len(terms) ** 2 // 2,
            f"GMDH on every pair of {len(z):,} inputs",
            "Use fewer inputs or a lower degree",
        )
        z = within(self.terms, domain(self.terms, z), z)
        a, b = (
            pair_moments([node[rows] for node in z], y[rows], fresh, self.terms, self.degree)
            for rows in (slice(self.cut_), slice(self.cut_, None))
        )
        return pairs(fresh, len(z)), MomentTrial(a, b, ridge)

    def _bar(self, score: float, growth: Growth, candidates: int) -> float:
        """Return the criterion that the best of so many larger candidates has to come under."""
        chance = math.log(max(candidates, 2)) / (len(growth.y) - self.cut_)
        # To undo some of a smaller model's overfitting is no gain.
        score = min(score, self.mean_score_)
        return score / (1 + (chance if self.gain == "auto" else self.gain)) - _EXACT


def _standardise(values: FloatArray) -> Scale:
    """Standardise in place, about a round number near the mean, which reads well in an equation."""
    mean = values.mean(axis=0)
    values -= mean
    spread = np.sqrt(np.einsum("r...,r...->...", values, values) / len(values))
    spread = np.where(spread > 1e-12 * np.abs(mean), spread, 1.0)
    step = 10 ** (np.floor(np.log10(spread)) - 1)
    origin = np.round(mean / step) * step
    values += mean - origin
    values *= 1 / spread
    return Scale(origin, spread)
