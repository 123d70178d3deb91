"""A network: one pooled fit on a capped sample, then a history for each station on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.parallel import parallel_map, seed_for
from hyeto.distribution import Distribution
from hyeto.features.history import History, Target
from hyeto.features.inputs import SEASON, Inputs
from hyeto.features.season import Seasons
from hyeto.features.surroundings import REGION, Learnt, Surroundings
from hyeto.features.table import Column, Table
from hyeto.forecasting.forecaster import fold_ends
from hyeto.forecasting.learner import Fit, lead_blocks
from hyeto.models.hurdle.committee import Committee
from hyeto.records.beyond.positions import positions_of
from hyeto.records.record import RAIN, Record
from hyeto.spatial.neighbours import Neighbours, choose_neighbours

MOST_STATIONS, MOST_ROWS = 64, 120_000
FEWEST_TO_BORROW = {"day": 180, "month": 12}
"""With this many values, a station can be measured against its own seasons and join the pool."""


@dataclass(frozen=True)
class Network:
    """A record's stations, with their neighbours and the pooled fits as of each fold's end."""

    record: Record
    neighbours: dict[int, list[Neighbours]]
    pooled: dict[int, Sequence[Fit]]

    @classmethod
    def fit(cls, record: Record, target: Target, until: int, pool_seed: int | None) -> Self:
        """Choose the neighbours and, given a seed, fit the pooled model."""
        if len(record.stations) == 1:
            return cls(record, {}, {})
        rain = record.data.variables[RAIN].data
        ends = fold_ends(np.count_nonzero(~np.isnan(rain), axis=1), until)
        network = cls(record, {end: _neighbours(record, end) for end in ends}, {})
        if pool_seed is None:
            return network
        fits = parallel_map(
            lambda end: network._pool(target, end, pool_seed), ends[::-1], "Pooling", threads=True
        )
        return replace(network, pooled=dict(zip(ends[::-1], fits, strict=True)))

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

    def _pool(self, target: Target, until: int, seed: int) -> list[Fit]:
        rng = np.random.default_rng(seed_for(seed, "pool"))
        counts = np.count_nonzero(
            ~np.isnan(self.record.data.variables[RAIN].data[: until + 1]), axis=0
        )
        able = np.flatnonzero(
            counts >= max(FEWEST_TO_BORROW[self.record.step], 2 * target.leads[-1])
        )
        sample = np.sort(rng.permutation(able)[:MOST_STATIONS])
        if not sample.size:
            return []
        share = min(MOST_ROWS / counts[sample].sum(), 1)
        columns: dict[str, Column] = {}
        tables, outcomes = [], []
        for station in sample:
            history, origins = self.history(station), np.arange(until)
            y = np.column_stack(
                [history.standard(origins, lead, target.length, until) for lead in target.leads]
            )
            rows = origins[~np.isnan(y).all(axis=1) & (rng.random(until) < share)]
            table = Inputs().table(history, target, until, "pooled")
            columns |= {column.name: column for column in table.columns}
            tables.append(
                (
                    history.record.stations[0],
                    Table(table.columns, table.values[rows].astype(np.float32)),
                )
            )
            outcomes.append(y[rows])
        if len(sample) == len(able):
            # Told whose row it is, the model learns which neighbours and winds matter there.
            names = [_identity(self.record.stations[station]) for station in sample]
            columns |= {name: Column(name, SEASON, "identity") for name in names}
        y, fits = np.vstack(outcomes), []
        for leads in lead_blocks(target.leads):
            own = tuple(column for column in columns.values() if column.lead in (None, *leads))
            X = np.empty((len(y), len(own)), np.float32)
            for part, (station, table) in zip(
                np.split(X, np.cumsum([len(y) for y in outcomes])[:-1]), tables, strict=True
            ):
                part[:] = _aligned(table, own, station)
            for values in X.T:
                values[np.isnan(values)] = np.nanmean(values, dtype=float)
            roles = tuple(column.role for column in own)
            model = Committee(roles, units=64, epochs=14, decay=0.3, random_state=seed)
            fits.append(Fit(model.fit(X, y[:, np.isin(target.leads, leads)]), leads, own))
        return fits


@dataclass(frozen=True)
class Pooled:
    """A blend's member that looks up the network's fit, and before the first is the usual rain."""

    fits: tuple[Fit, ...] = ()
    until: int = -1
    target: Target | None = None

    def fit(self, history: History, target: Target, until: int) -> Self:
        assert history.surroundings
        return replace(
            self,
            fits=tuple(history.surroundings.known_by(until).pooled),
            until=until,
            target=target,
        )

    def distributions(self, history: History, origins: IntArray) -> Iterator[Distribution]:
        assert self.target
        if not self.fits:
            normals = history.normals(self.until, self.target.length)
            yield from (normals.standard(origins + lead) for lead in self.target.leads)
        for fit in (fit for fit in self.fits if set(fit.leads) & set(self.target.leads)):
            own = self.target._replace(leads=fit.leads)
            table = Inputs().table(history.guided(None), own, self.until, "pooled")
            X = _aligned(
                Table(table.columns, table.values[origins]), fit.columns, history.record.stations[0]
            )
            each = fit.estimator.predict_distribution(fit.estimator.completed(X))
            yield from (
                x for lead, x in zip(fit.leads, each, strict=True) if lead in self.target.leads
            )


def _identity(station: str) -> str:
    return f"is {station}"


def _aligned(table: Table, columns: Sequence[Column], station: str) -> FloatArray:
    """Return a station's rows under the pool's columns, with NaN for those that it lacks."""
    places = {column.name: place for place, column in enumerate(table.columns)}
    taken = np.array([places.get(column.name, -1) for column in columns])
    X = np.where(taken >= 0, table.values[:, taken], np.nan)
    whose = np.array([column.name == _identity(station) for column in columns])
    if whose.any():
        identities = np.array([column.role == "identity" for column in columns])
        X[:, identities] = whose[identities]
    return X


def _neighbours(record: Record, until: int) -> list[Neighbours]:
    rain: FloatArray = record.data.variables[RAIN].data[: until + 1]
    # A gauge that has fallen silent is of no use, however near it is.
    reporting = np.mean(~np.isnan(rain[-round(record.steps_per_year) :]), axis=0) >= 0.5
    anomalies = Seasons.of(record).anomaly(np.sqrt(rain), until)
    return choose_neighbours(anomalies, *positions_of(record), reporting, REGION)
