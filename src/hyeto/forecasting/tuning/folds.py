"""Scoring a recipe on folds that chain forward inside the training years."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Self

import joblib
import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.distribution import LEVELS
from hyeto.features.history import History, Target
from hyeto.features.table import Table
from hyeto.forecasting.backtest import FEWEST_VALUES
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.forecaster import FOLD_STARTS, Forecaster, fold_ends
from hyeto.forecasting.models import Model
from hyeto.forecasting.network import Network
from hyeto.forecasting.recipe import Recipe
from hyeto.records.record import RAIN, Record
from hyeto.verify.probabilistic import pinball

MOST_STATIONS = 6

# The first fold only calibrates the second. The next two guide the search, which never sees the
# last: that one checks its winner.
_STARTS = (FOLD_STARTS[0] / 2, *FOLD_STARTS)


@dataclass(frozen=True)
class Folds:
    """The training years of a few stations, and the leads to score there.

    Copies are equal, so each worker process derives the features once for all its trials.
    """

    stations: Sequence[History] = field(compare=False)
    target: Target
    digest: str

    @classmethod
    def of(cls, training: Record, lead: int) -> Self:
        """Take the stations with the most rain values, if they have enough to split."""
        known = training.data[RAIN].count("time").to_numpy()
        needed = max(FEWEST_VALUES[training.step], int((lead + 10) / _STARTS[0]))
        fullest = np.argsort(-known, kind="stable")[:MOST_STATIONS]
        if known.max() < needed:
            raise InputError(
                f"Tuning needs {needed:,} {training.step}s with a rain value before the test "
                f"period, and there are {known.max():,}. Give a longer record, a later "
                "--test-from or a nearer --lead."
            )
        target = Target(tuple(range(1, lead + 1)))
        network = Network.fit(training, target, len(training) - 1, [])
        stations = [network.history(int(at)) for at in fullest if known[at] >= needed]
        return cls(stations, target, digest_of(training))

    @property
    def histories(self) -> list[History]:
        return _histories(self)

    def release(self) -> None:
        """Free the features that this process has derived."""
        _histories.cache_clear()

    def losses(self, recipe: Recipe, checking: bool = False) -> FloatArray:
        """Return the pinball loss at each origin, averaged over leads, for each fold in turn.

        The shape is folds by steps, NaN outside a fold. Each station's loss is a share of its
        climatology's on the search folds, so 1 minus their mean is the skill. With `checking`,
        the fold that the search does not see comes last.
        """
        model, stations = Model(recipe.model, recipe), []
        for history in self.histories:
            ends = search_ends(history)[: None if checking else -1]
            try:
                if decomposition := model.inputs.decomposition:
                    known = np.count_nonzero(~np.isnan(history.rain))
                    decomposition.check_length(int(FOLD_STARTS[0] * known))
                losses = self._forward(model.forecaster(), history, ends)
            finally:
                # Each decomposition has tables of its own, which would pile up.
                if recipe.decomposition:
                    history.forget(Table)
            stations.append(losses / self._reference(history))
        return _mean_of_known(stations)

    def _reference(self, history: History) -> float:
        def mean_loss() -> float:
            losses = self._forward(Climatology(), history, search_ends(history)[:-1])
            return float(np.nanmean(losses)) or 1.0

        return history.keep("climatology's loss", mean_loss)

    def _forward(self, model: Forecaster, history: History, ends: Sequence[int]) -> FloatArray:
        losses = np.full((len(ends) - 2, len(history)), np.nan)
        model = model.fit(history, self.target, ends[0])
        for fold, (start, end) in zip(losses, pairwise(ends[1:]), strict=True):
            model = model.fit(history, self.target, start)
            fold[start:end] = _mean_of_known(list(self._by_lead(model, history, end)))
        return losses

    def _by_lead(self, model: Forecaster, history: History, end: int) -> Iterator[FloatArray]:
        origins = np.arange(model.until, end)
        for lead, forecast in zip(self.target.leads, model.predict(history, origins), strict=True):
            observed = history.observed(origins + lead, self.target.length, end)
            yield pinball(forecast.distribution.ppf(LEVELS), observed)


def search_ends(history: History) -> list[int]:
    """Return the last step of each fit, and then the last step with rain."""
    known = ~np.isnan(history.rain)
    return fold_ends(known, int(np.flatnonzero(known)[-1]), _STARTS)


def digest_of(record: Record) -> str:
    """Return text that changes with any name, date or value of a record."""
    values = {
        name: np.nan_to_num(variable.to_numpy(), nan=-1e300).tobytes()
        for name, variable in record.data.data_vars.items()
    }
    return joblib.hash([record.stations, str(record.dates[0]), record.step, values])


@lru_cache(maxsize=1)
def _histories(folds: Folds) -> list[History]:
    """Return copies to derive features in, so that what is sent to workers stays small."""
    return [History(station.record, station.surroundings) for station in folds.stations]


def _mean_of_known(arrays: Sequence[FloatArray]) -> FloatArray:
    known = np.count_nonzero(~np.isnan(arrays), axis=0)
    return np.nansum(arrays, axis=0) / np.where(known, known, np.nan)
