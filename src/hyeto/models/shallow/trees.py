"""Regression trees: one, a random forest of them, and XGBoost's boosted ones."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count, NonNegative, Share
from hyeto.models.base import ScaledRegressor
from hyeto.models.memory import check_forest
from hyeto.models.settings import Seed, Trees

Depth = Annotated[int, Meta(ge=1, le=100)]

_NODE_BYTES = 72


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
class Tree(_Wrapper):
    """One regression tree.

    A leaf holds at least `leaf` rows; None is the square root of their number. A branch is pruned
    unless each of its leaves lowers the sum of squares by `prune` times the target's variance.
    """

    depth: Depth | None = 6
    leaf: Count | None = None
    prune: NonNegative = 12.0
    random_state: Seed = 0

    def _model(self, rows: int) -> Any:
        return DecisionTreeRegressor(
            max_depth=self.depth,
            min_samples_leaf=self.leaf or math.isqrt(rows),
            ccp_alpha=self.prune / rows,
            random_state=self.random_state,
        )


@dataclass(repr=False, eq=False)
class Forest(_Wrapper):
    """Breiman's random forest.

    Each tree draws at most `rows` rows, with replacement: "auto" is a twentieth of them but at
    least 600, and None as many as there are. Each split chooses among `feature_share` of the
    inputs and leaves at least `leaf` rows a side.
    """

    trees: Trees = 100
    leaf: Count = 10
    feature_share: Share = 0.25
    depth: Depth | None = None
    rows: Count | Literal["auto"] | None = "auto"
    random_state: Seed = 0

    def _model(self, rows: int) -> Any:
        wanted = max(rows // 20, 600) if self.rows == "auto" else self.rows or rows
        drawn = min(wanted, rows)
        leaves = min(drawn // self.leaf, 2 ** int(self.depth) if self.depth else drawn)
        check_forest(self.trees, leaves, _NODE_BYTES)
        return RandomForestRegressor(
            self.trees,
            max_depth=self.depth,
            min_samples_leaf=self.leaf,
            max_features=float(self.feature_share),
            max_samples=drawn,
            n_jobs=1,
            random_state=self.random_state,
        )


@dataclass(repr=False, eq=False)
class Boosted(_Wrapper):
    """XGBoost: trees added in turn, each fitted to the error that the others leave.

    Each tree sees `row_share` of the rows, and each split `feature_share` of the inputs. A leaf
    holds at least `leaf` of those rows (None is half the square root of all), and its value is
    `rate` times the sum of their errors over their number plus `ridge`.
    """

    trees: Trees = 100
    depth: Depth = 3
    rate: Share = 0.04
    leaf: Count | None = None
    ridge: NonNegative = 10.0
    row_share: Share = 0.6
    feature_share: Share = 0.5
    random_state: Seed = 0

    def _model(self, rows: int) -> Any:
        from xgboost import XGBRegressor

        return XGBRegressor(
            n_estimators=self.trees,
            max_depth=self.depth,
            learning_rate=self.rate,
            min_child_weight=self.leaf or math.sqrt(rows) / 2,
            reg_lambda=self.ridge,
            subsample=self.row_share,
            colsample_bynode=self.feature_share,
            max_bin=64,
            n_jobs=1,
            random_state=self.random_state,
        )
