"""A network: what its stations learn together, then a history for each on its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.parallel import parallel_map
from hyeto.features.history import History, Target
from hyeto.features.season import Seasons
from hyeto.features.surroundings import REGION, Learnt, Surroundings
from hyeto.forecasting.forecaster import FOLD_STARTS, fold_ends
from hyeto.forecasting.learner import Fit
from hyeto.forecasting.models import Model
from hyeto.forecasting.pooling import fit_pool
from hyeto.records.beyond.positions import positions_of
from hyeto.records.record import RAIN, Record
from hyeto.spatial.neighbours import Neighbours, choose_neighbours


@dataclass(frozen=True)
class Network:
    """A record's stations, with their neighbours and the pooled fits as of each fold's end."""

    record: Record
    neighbours: dict[int, list[Neighbours]]
    pooled: dict[int, Sequence[Fit]]

    @classmethod
    def fit(
        cls,
        record: Record,
        target: Target,
        until: int,
        models: Sequence[Model],
        starts: Sequence[float] = FOLD_STARTS,
    ) -> Self:
        """Choose the neighbours at each fold's end, and fit the pool if any model uses it."""
        if len(record.stations) == 1:
            return cls(record, {}, {})
        rain = record.data.variables[RAIN].data
        ends = fold_ends(np.count_nonzero(~np.isnan(rain), axis=1), until, starts)
        network = cls(record, {end: _neighbours(record, end) for end in ends}, {})
        seeds = [model.recipe.seed for model in models if model.is_auto]
        if not seeds:
            return network
        pool = partial(fit_pool, record, network.history, target, seed=seeds[0])
        longest_first = ends[::-1]
        fits = parallel_map(pool, longest_first, "Pooling", threads=True)
        return replace(network, pooled=dict(zip(longest_first, fits, strict=True)))

    def history(self, station: int) -> History:
        """Return one station's history, which holds only its own and its neighbours' columns."""
        names, learnt = self.record.stations, {}
        if len(names) == 1:
            return History(self.record)
        for end, chosen in self.neighbours.items():
            near, offsets_km = chosen[station]
            learnt[end] = Learnt(
                [names[each] for each in near], offsets_km, self.pooled.get(end, ())
            )
        around = sorted({name for each in learnt.values() for name in each.names})
        record = Record(self.record.data.sel(station=around), self.record.step)
        return History(self.record.select(names[station]), Surroundings(record, learnt))


def _neighbours(record: Record, until: int) -> list[Neighbours]:
    rain: FloatArray = record.data.variables[RAIN].data[: until + 1]
    # A gauge that has fallen silent is of no use, however near it is.
    reporting = np.mean(~np.isnan(rain[-round(record.steps_per_year) :]), axis=0) >= 0.5
    anomalies = Seasons.of(record).anomaly(np.sqrt(rain), until)
    return choose_neighbours(anomalies, *positions_of(record), reporting, REGION)
