"""Networks that hand what they have learnt to a random forest (Ehteram et al., 2024)."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.settings import Count, Share
from hyeto.models.neural.estimators import TCN
from hyeto.models.shallow.trees import Forest, Trees

_FOREST_SETTINGS = "trees", "leaf", "feature_share", "rows", "random_state"


@dataclass(repr=False, eq=False, kw_only=True)
class TCNForest(TCN):
    """A TCN, frozen once trained, and then a forest for each column of y.

    A forest reads the last block's channels at the last step and the network's outputs, and with
    `raw_inputs` the columns of X too. It forecasts the climate of the training rows that share
    its leaves: their mean, or their hurdle gamma.
    """

    trees: Trees = 100
    leaf: Count = 30
    feature_share: Share = 0.3
    rows: Count | None = 1000
    raw_inputs: bool = False

    def _fit(self, table: FloatArray, target: FloatArray) -> None:
        super()._fit(table, target)
        start, scaled = self._start(table), self.loss_.scaled(target)
        departure = target - self.loss_.mean(start)
        forest = Forest(**{name: getattr(self, name) for name in _FOREST_SETTINGS})
        self.forests_, self.leaf_means_ = [], []
        for lead, features in enumerate(self._features(table)):
            known = ~np.isnan(target[:, lead])
            fitted = clone(forest).fit(features[known], departure[known, lead])
            statistics = self.loss_.statistics(scaled[known, lead], start[known, :, lead])
            self.forests_.append(fitted)
            self.leaf_means_.append(
                [_means(at, statistics) for at in _leaves(fitted, features[known])]
            )

    def _outputs(self, table: FloatArray) -> FloatArray:
        start, leads = self._start(table), []
        for lead, features in enumerate(self._features(table)):
            trees = zip(self.leaf_means_[lead], _leaves(self.forests_[lead], features), strict=True)
            total = sum(means[:, leaf] for means, leaf in trees)
            leads.append(self.loss_.fitted(total / len(self.leaf_means_[lead]), start[..., lead]))
        return np.transpose(leads)

    def _features(self, table: FloatArray) -> list[FloatArray]:
        outputs, channels = self._run(table)
        raw = [table.clip(*self.columns_.limits)] if self.raw_inputs else []
        return [np.hstack([channels, outputs[..., at], *raw]) for at in range(self.leads_)]


class DRSNTCNForest(TCNForest):
    """A DRSN-TCN and then a forest: the orca paper's DTR."""

    _shrinks = True


def _leaves(forest: Forest, features: FloatArray) -> IntArray:
    """Return the leaf that each row falls in, trees by rows."""
    return forest.model_.apply(forest.x_scale_.apply(features)).T


def _means(leaves: IntArray, statistics: FloatArray) -> FloatArray:
    """Return the mean of each statistic in each node of one tree."""
    counts = np.maximum(np.bincount(leaves), 1)
    return np.array([np.bincount(leaves, statistic) / counts for statistic in statistics])
