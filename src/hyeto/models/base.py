"""What the scikit-learn estimators share: checked settings, checked input and scaling."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import checked
from hyeto.models.method import Method
from hyeto.models.scale import Scale


class Regressor(Method, RegressorMixin, BaseEstimator):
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
