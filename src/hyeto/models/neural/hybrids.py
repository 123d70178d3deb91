"""Networks that hand what they have learnt to a random forest (Ehteram et al., 2024)."""

from dataclasses import dataclass

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count, Share
from hyeto.models.memory import check_forest
from hyeto.models.neural.estimators import TCN
from hyeto.models.neural.forest import Forest
from hyeto.models.settings import Trees

# A node's split, and the sums and means of a hurdle gamma's statistics.
_NODE_BYTES = 88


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
        leaves = min(self.rows or len(table), len(table)) // self.leaf
        check_forest(self.trees * target.shape[1], leaves, _NODE_BYTES)
        super()._fit(table, target)
        start, scaled = self._start(table), self.loss_.scaled(target)
        departure = target - self.loss_.mean(start)
        self.forests_ = []
        for lead, features in enumerate(self._features(table)):
            known = ~np.isnan(target[:, lead])
            count, rng = int(known.sum()), np.random.default_rng(self.random_state)
            forest = Forest(
                features[known],
                departure[known, lead],
                statistics=self.loss_.statistics(scaled[known, lead], start[known, :, lead]),
                drawn=rng.integers(count, size=(self.trees, min(self.rows or count, count))),
                leaf=self.leaf,
                feature_share=self.feature_share,
                rng=rng,
            )
            self.forests_.append(forest)

    def _outputs(self, table: FloatArray) -> FloatArray:
        start, leads = self._start(table), []
        for lead, features in enumerate(self._features(table)):
            leads.append(self.loss_.fitted(self.forests_[lead].predict(features), start[..., lead]))
        return np.transpose(leads)

    def _features(self, table: FloatArray) -> list[FloatArray]:
        outputs, channels = self._run(table)
        raw = [table.clip(*self.columns_.limits)] if self.raw_inputs else []
        return [np.hstack([channels, outputs[..., at], *raw]) for at in range(self.leads_)]


class DRSNTCNForest(TCNForest):
    """A DRSN-TCN and then a forest: the orca paper's DTR."""

    _shrinks = True
