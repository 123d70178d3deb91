"""Networks that hand what they have learnt to a random forest (Ehteram et al., 2024)."""

from dataclasses import dataclass

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.settings import Count, Share
from hyeto.models.neural.estimators import TCN
from hyeto.models.shallow.trees import Forest, Trees


@dataclass(repr=False, eq=False, kw_only=True)
class TCNForest(TCN):
    """A TCN, frozen once trained, and then a forest for each column of y.

    A forest reads the last block's channels at the last step and the network's outputs, and with
    `raw_inputs` the columns of X too. It forecasts the climate of the training rows that share
    its leaves: their mean, or their hurdle gamma.
    """

    trees: Trees = 100
    leaf: Count = 10
    feature_share: Share = 0.3
    rows: Count | None = 1000
    raw_inputs: bool = False

    def _fit(self, table: FloatArray, target: FloatArray) -> None:
        super()._fit(table, target)
        self.forests_, self.leaf_means_ = [], []
        for features, lead in zip(self._features(table), self.loss_.scaled(target).T, strict=True):
            known = ~np.isnan(lead)
            forest = Forest(
                trees=self.trees,
                leaf=self.leaf,
                feature_share=self.feature_share,
                rows=self.rows,
                random_state=self.random_state,
            ).fit(features[known], lead[known])
            leaves = _leaves(forest, features[known]).T
            statistics = self.loss_.statistics(lead[known])
            self.forests_.append(forest)
            self.leaf_means_.append([_means(tree, statistics) for tree in leaves])

    def _outputs(self, table: FloatArray) -> FloatArray:
        leads = []
        for features, forest, means in zip(
            self._features(table), self.forests_, self.leaf_means_, strict=True
        ):
            trees = zip(means, _leaves(forest, features).T, strict=True)
            leads.append(self.loss_.fitted(sum(mean[:, leaf] for mean, leaf in trees) / len(means)))
        return np.transpose(leads)

    def _features(self, table: FloatArray) -> list[FloatArray]:
        outputs, channels = self._run(table)
        raw = [table.clip(*self.columns_.limits)] if self.raw_inputs else []
        return [np.hstack([channels, outputs[..., at], *raw]) for at in range(self.leads_)]


class DRSNTCNForest(TCNForest):
    """A DRSN-TCN and then a forest: the orca paper's DTR."""

    _shrinks = True


def _leaves(forest: Forest, features: FloatArray) -> IntArray:
    return forest.model_.apply(forest.x_scale_.apply(features))


def _means(leaves: IntArray, statistics: FloatArray) -> FloatArray:
    """Return the mean of each statistic in each node of one tree."""
    counts = np.maximum(np.bincount(leaves), 1)
    return np.array([np.bincount(leaves, statistic) / counts for statistic in statistics])
