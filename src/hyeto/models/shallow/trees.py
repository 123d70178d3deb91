"""Regression trees: one, a random forest of them, and XGBoost's boosted ones."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta
from sklearn.ensemble import RandomForestRegressor

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count, Share
from hyeto.models.base import ScaledRegressor

Trees = Annotated[int, Meta(ge=1, le=5000)]
Depth = Annotated[int, Meta(ge=1, le=100)]


class _Wrapper(ScaledRegressor):
    """Another library's regressor under our settings. It is kept in `model_`."""

    def _fit(self, X: FloatArray, y: FloatArray) -> None:
        self.model_ = self._model(len(y)).fit(X, y)

    def _predict(self, X: FloatArray) -> FloatArray:
        return self.model_.predict(X).astype(float)

    @abstractmethod
    def _model(self, rows: int) -> Any:
        """Return the regressor to fit to this many rows."""


@dataclass(repr=False, eq=False)
class Forest(_Wrapper):
    """Breiman's random forest.

    Each tree draws at most `rows` rows, with replacement; None draws as many as there are. Each
    split chooses among `feature_share` of the inputs and leaves at least `leaf` rows a side.
    """

    trees: Trees = 100
    leaf: Count = 10
    feature_share: Share = 0.3
    depth: Depth | None = None
    rows: Count | None = 1000
    random_state: int | None = 0

    def _model(self, rows: int) -> Any:
        return RandomForestRegressor(
            self.trees,
            max_depth=self.depth,
            min_samples_leaf=self.leaf,
            max_features=float(self.feature_share),
            max_samples=min(self.rows or rows, rows),
            n_jobs=1,
            random_state=self.random_state,
        )
