"""A hurdle regression that finds for itself how much of each kind of input to believe."""

from dataclasses import dataclass

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.models.hurdle.base import HurdleModel
from hyeto.models.hurdle.shrinkage import Shrinkage

_MAX_STATES = 14


@dataclass(repr=False, eq=False)
class HurdleGLM(HurdleModel):
    """Logistic regression for the chance of rain, then linear regression for its normal score.

    Each role's columns share a penalty. With `interactions`, the `state` columns are also
    multiplied by each other and by the `season` columns, in groups of their own. The depth's
    regression sees the fitted log odds too.
    """

    interactions: bool = True

    def _fit(self, X: FloatArray, odds: FloatArray, wet: FloatArray, score: FloatArray) -> None:
        states = X[:, self.roles_ == "state"]
        self.rotation_ = np.eye(states.shape[1], dtype=X.dtype)
        if states.shape[1] > _MAX_STATES:
            spreads, axes = np.linalg.eigh(states.T @ states / len(X))
            self.rotation_ = (axes / np.sqrt(np.maximum(spreads, 0.1)))[:, -_MAX_STATES:]
        seasonal, products = self._interactions(X)
        self.centre_ = products.mean(axis=0)
        # The first state is the latest rain, which changes the meaning of all the others.
        pairs = zip(*np.triu_indices(self.rotation_.shape[1] * self.interactions), strict=True)
        kinds = [f"product {first == second} {first == 0}" for first, second in pairs]
        roles = [*self.roles_, *["by season"] * seasonal.shape[1], *kinds]
        groups = np.unique([*roles, "constant"], return_inverse=True)[1]
        design = self._design(X)

        self.fits_ = []
        for lead in range(self.leads_):
            known, rained = ~np.isnan(wet[:, lead]), wet[:, lead] == 1
            chance = Shrinkage(groups).logistic(design[known], wet[known, lead], odds[known, lead])
            rows, depth_score = _with_index(design[rained], chance), score[rained, lead]
            with_index = np.append(groups, [groups.max() + 1] * 2)
            depth, variance = Shrinkage(with_index).linear(rows, depth_score)
            # The scores vary by 1 by construction, so only the share explained is learnt.
            total = (depth_score @ depth_score + 1) / (len(depth_score) + 1)
            self.fits_.append((chance, depth, np.sqrt(min(variance / total, 1))))

    def _predict(self, X: FloatArray, odds: FloatArray) -> FloatArray:
        design, result = self._design(X), np.empty((3, self.leads_, len(X)))
        for lead, (chance, depth, spread) in enumerate(self.fits_):
            result[0, lead] = odds[:, lead] + design @ chance
            result[1, lead] = _with_index(design, chance) @ depth
            result[2, lead] = spread
        return result

    def _design(self, X: FloatArray) -> FloatArray:
        seasonal, products = self._interactions(X)
        return np.hstack([X, seasonal, products - self.centre_, np.ones((len(X), 1), X.dtype)])

    def _interactions(self, X: FloatArray) -> tuple[FloatArray, FloatArray]:
        if not self.interactions:
            return X[:, :0], X[:, :0]
        states = X[:, self.roles_ == "state"] @ self.rotation_
        seasonal = states[:, :, None] * X[:, None, self.roles_ == "season"]
        # Softened, so that one storm cannot throw a product far out.
        soft = 2 * np.tanh(states / 2)
        first, second = np.triu_indices(states.shape[1])
        return seasonal.reshape(len(X), -1), soft[:, first] * soft[:, second]


def _with_index(design: FloatArray, chance: FloatArray) -> FloatArray:
    index = np.clip(design @ chance, -4, 4)
    return np.column_stack([design, 3 * index, 2 * index**2])
