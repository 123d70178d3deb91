"""One model for all of a network's stations, fitted on a capped sample of their rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.parallel import seed_for
from hyeto.distribution import Distribution
from hyeto.features.history import NO_TARGET, History, Target
from hyeto.features.inputs import SEASON, Inputs
from hyeto.features.table import Column, Table
from hyeto.forecasting.learner import Fit, lead_blocks
from hyeto.models.hurdle.committee import Committee
from hyeto.records.record import RAIN, Record

MOST_STATIONS, MOST_ROWS = 64, 120_000
FEWEST_TO_BORROW = {"day": 180, "month": 12}
"""With this many values, a station can be measured against its own seasons and join the pool."""


class _Sample(NamedTuple):
    """One station's share of the pool: its features, and a column of outcomes per lead."""

    station: str
    table: Table
    outcomes: FloatArray


def fit_pool(
    record: Record, history_of: Callable[[int], History], target: Target, until: int, seed: int
) -> list[Fit]:
    """Return a fit for each block of leads, or none if no station has enough values."""
    rng = np.random.default_rng(seed_for(seed, "pool"))
    counts = np.count_nonzero(~np.isnan(record.data.variables[RAIN].data[: until + 1]), axis=0)
    able = np.flatnonzero(counts >= max(FEWEST_TO_BORROW[record.step], 2 * target.leads[-1]))
    chosen = np.sort(rng.permutation(able)[:MOST_STATIONS])
    if not chosen.size:
        return []
    share = min(MOST_ROWS / counts[chosen].sum(), 1)
    samples = [_sample(history_of(at), target, rng.random(until) < share) for at in chosen]
    columns = {column.name: column for each in samples for column in each.table.columns}
    if len(chosen) == len(able):
        # Told whose row it is, the model learns which neighbours and winds matter there.
        names = [_identity(each.station) for each in samples]
        columns |= {name: Column(name, SEASON, "identity") for name in names}
    y, fits = np.vstack([each.outcomes for each in samples]), []
    for leads in lead_blocks(target.leads):
        own = tuple(column for column in columns.values() if column.lead in (None, *leads))
        roles = tuple(column.role for column in own)
        model = Committee(roles, units=64, epochs=14, decay=0.3, random_state=seed)
        model.fit(_stacked(samples, own), y[:, np.isin(target.leads, leads)])
        fits.append(Fit(model, leads, own))
    return fits


def has_pool(history: History, until: int) -> bool:
    return bool(history.surroundings and history.surroundings.known_by(until).pooled)


@dataclass(frozen=True)
class Pooled:
    """A blend's member that looks up the network's fit, and before the first is the usual rain."""

    fits: tuple[Fit, ...] = ()
    until: int = -1
    target: Target = NO_TARGET

    def fit(self, history: History, target: Target, until: int) -> Self:
        assert history.surroundings
        fits = tuple(history.surroundings.known_by(until).pooled)
        return replace(self, fits=fits, until=until, target=target)

    def distributions(self, history: History, origins: IntArray) -> Iterator[Distribution]:
        leads, length = self.target
        if not self.fits:
            normals = history.normals(self.until, length)
            yield from (normals.standard(origins + lead) for lead in leads)
        for fit in (fit for fit in self.fits if set(fit.leads) & set(leads)):
            unguided, station = history.guided(None), history.record.stations[0]
            table = Inputs().table(unguided, Target(fit.leads, length), self.until, "pooled")
            X = _aligned(Table(table.columns, table.values[origins]), fit.columns, station)
            each = fit.estimator.predict_distribution(fit.estimator.completed(X))
            yield from (x for lead, x in zip(fit.leads, each, strict=True) if lead in leads)


def _sample(history: History, target: Target, drawn: np.ndarray) -> _Sample:
    """Return the rows that have an outcome and were drawn. There is a draw per origin."""
    until = len(drawn)
    origins = np.arange(until)
    y = np.column_stack(
        [history.standard(origins, lead, target.length, until) for lead in target.leads]
    )
    rows = origins[drawn & ~np.isnan(y).all(axis=1)]
    table = Inputs().table(history, target, until, "pooled")
    kept = Table(table.columns, table.values[rows].astype(np.float32))
    return _Sample(history.record.stations[0], kept, y[rows])


def _stacked(samples: Sequence[_Sample], columns: Sequence[Column]) -> FloatArray:
    """Return all the rows, with the pool's mean in the columns that a station lacks."""
    ends = np.cumsum([len(each.outcomes) for each in samples])
    X = np.empty((ends[-1], len(columns)), np.float32)
    for part, each in zip(np.split(X, ends[:-1]), samples, strict=True):
        part[:] = _aligned(each.table, columns, each.station)
    for values in X.T:
        values[np.isnan(values)] = np.nanmean(values, dtype=float)
    return X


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
