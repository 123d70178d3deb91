"""Nearest neighbours: the analogue method."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta
from sklearn.neighbors import KNeighborsRegressor

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count
from hyeto.models.memory import by_blocks
from hyeto.models.shallow.screening import ScreenedRegressor


@dataclass(repr=False, eq=False)
class Neighbours(ScreenedRegressor):
    """The mean target of the `k` nearest rows; None is the square root of the number of rows.

    `power` is the order of the Minkowski metric.
    """

    k: Annotated[int, Meta(ge=1, le=5000)] | None = None
    metric: Literal["euclidean", "manhattan", "minkowski"] = "euclidean"
    power: Annotated[float, Meta(ge=1, le=20)] = 3.0
    weights: Literal["uniform", "distance"] = "uniform"
    inputs: Count | None = 6

    def _learn(self, X: FloatArray, y: FloatArray) -> None:
        k = min(self.k or math.isqrt(len(y)), len(y))
        power = {"euclidean": 2, "manhattan": 1, "minkowski": self.power}[self.metric]
        # The brute search breaks the many ties between dry days by thread; a tree does not.
        self.model_ = KNeighborsRegressor(
            k, weights=self.weights, algorithm="kd_tree", p=power, n_jobs=1
        ).fit(X, y)

    def _answer(self, X: FloatArray) -> FloatArray:
        return by_blocks(self.model_.predict, X, self.model_.n_neighbors)
