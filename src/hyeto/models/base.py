"""What all of hyeto's estimators share: checked settings, checked input and scaling.

An estimator is a `@dataclass(repr=False, eq=False)` whose annotated fields are its settings.
Rows are in time order, so an estimator that holds some back holds back the last.

A forecaster looks for these optional members:

- `random_state`: set from the run's seed.
- `window`, a pair (steps, variables): the estimator reads sequences. The first steps * variables
  columns of X are the window, oldest step first with each step's variables together; any further
  columns describe the row as a whole, such as its season.
- `shares_leads`, true: one fit serves every lead. y has a column per lead, NaN where unknown, and
  `predict` gives a column per lead.
- `gives_distribution`, true: y is zero when dry and positive when wet, and
  `predict_distribution(X)` gives a `Distribution` per column of y, in a list. Other estimators
  learn the departure from the season's mean rain, so their y takes both signs.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import checked


@dataclass(frozen=True)
class Scale:
    """Standardises columns by their training mean and spread. A constant column becomes 0."""

    mean: FloatArray
    spread: FloatArray

    @classmethod
    def of(cls, values: FloatArray) -> Self:
        mean = values.mean(axis=0, dtype=np.float64)
        spread = np.sqrt(
            np.square(values - mean.astype(values.dtype)).mean(axis=0, dtype=np.float64)
        )
        return cls(mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1.0))

    def apply(self, values: FloatArray) -> FloatArray:
        return (values - self.mean) / self.spread

    def undo(self, values: FloatArray) -> FloatArray:
        return values * self.spread + self.mean


class Regressor(RegressorMixin, BaseEstimator):
    """A scikit-learn regressor whose settings are checked against their annotations."""

    def _training_rows(self, X: ArrayLike, y: ArrayLike, **rules: Any) -> tuple[Any, Any]:
        """Check the settings and the rows, and return the rows as floats."""
        checked(type(self), self.get_params(deep=False), type(self).__name__)
        inputs, target = validate_data(self, X, y, y_numeric=True, **{"dtype": np.float64} | rules)
        return inputs, target.astype(np.float64, copy=False)

    def _new_rows(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


class ScaledRegressor(Regressor, ABC):
    """A regressor that learns in standard units, so that its settings suit any data."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, target = self._training_rows(X, y)
        self.x_scale_, self.y_scale_ = Scale.of(inputs), Scale.of(target)
        self._fit(self.x_scale_.apply(inputs), self.y_scale_.apply(target))
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        inputs = self._new_rows(X)
        return self.y_scale_.undo(self._predict(self.x_scale_.apply(inputs)))

    @abstractmethod
    def _fit(self, X: FloatArray, y: FloatArray) -> None:
        """Learn from standardised rows."""

    @abstractmethod
    def _predict(self, X: FloatArray) -> FloatArray:
        """Return the standardised target for standardised rows."""
