"""Scoring a recipe on folds that chain forward inside the training years."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Self

import joblib
import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.distribution import LEVELS
from hyeto.features.history import History, Target
from hyeto.features.table import Table
from hyeto.forecasting.backtest import check_decomposable, fewest_to_learn
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.forecaster import FOLD_STARTS, Forecaster, station_ends
from hyeto.forecasting.guided import guided_leads
from hyeto.forecasting.models import Model, Support
from hyeto.forecasting.network import Network
from hyeto.forecasting.pooling import has_pool
from hyeto.forecasting.recipe import Recipe
from hyeto.records.record import RAIN, Record
from hyeto.verify.probabilistic import pinball

MOST_STATIONS = 6

# The first fold only calibrates the second. The next two guide the search, which never sees the
# last: that one checks its winner.
_STARTS = (FOLD_STARTS[0] / 2, *FOLD_STARTS)


@dataclass(frozen=True)
class Strand:
    """The leads at one station that one chain of fits serves: all, or one that has guidance."""

    history: History
    target: Target

    @cached_property
    def ends(self) -> list[int]:
        """The last step of each fit, and then the last of the training years."""
        return station_ends(self.history, len(self.history) - 1, _STARTS)

    def losses(self, model: Model, checking: bool) -> FloatArray:
        """Return the losses, folds by steps, as shares of climatology's on the search folds."""
        history, last = self.history, self.ends[-1]
        check_decomposable(model, history.guided(None).count(last))
        support = Support(pooled=has_pool(history, last), guidance=bool(history.guided_lead))
        ends = self.ends if checking else self.ends[:-1]
        try:
            return self._forward(model.forecaster(support), ends) / self._reference
        finally:
            # Each decomposition has tables of its own, which would pile up.
            if model.recipe.decomposition:
                history.forget(Table)

    @cached_property
    def _reference(self) -> float:
        return float(np.nanmean(self._forward(Climatology(), self.ends[:-1]))) or 1.0

    def _forward(self, model: Forecaster, ends: Sequence[int]) -> FloatArray:
        losses = np.full((len(ends) - 2, len(self.history)), np.nan)
        model = model.fit(self.history, self.target, ends[0])
        for fold, (start, end) in zip(losses, pairwise(ends[1:]), strict=True):
            model = model.fit(self.history, self.target, start)
            fold[start:end] = _mean_of_known(list(self._by_lead(model, end)))
        return losses

    def _by_lead(self, model: Forecaster, end: int) -> Iterator[FloatArray]:
        origins = np.arange(model.until, end)
        forecasts = model.predict(self.history, origins)
        for lead, forecast in zip(self.target.leads, forecasts, strict=True):
            observed = self.history.observed(origins + lead, self.target.length, end)
            yield pinball(forecast.distribution.ppf(LEVELS), observed)


@dataclass(frozen=True)
class Folds:
    """The training years of a few stations, and the leads to score there.

    Copies are equal, so each worker process derives the features once for all its trials.
    """

    stations: Sequence[History] = field(compare=False)
    target: Target
    digest: str

    @classmethod
    def of(cls, training: Record, model: Model) -> Self:
        """Take the stations with the most rain values, if they have enough to split."""
        request, known = model.recipe.forecast, training.data[RAIN].count("time").data
        needed = int(fewest_to_learn(training.step, request.lead, _STARTS[0]))
        if known.max() < needed:
            raise InputError(
                f"Tuning needs {needed:,} {training.step}s with a rain value before the test "
                f"period, and there are {known.max():,}. Give a longer record, a later "
                "--test-from or a nearer --lead."
            )
        fullest = np.argsort(-known, kind="stable")[:MOST_STATIONS]
        network = Network.fit(training, request.target, len(training) - 1, [model], _STARTS)
        stations = [network.history(int(at)) for at in fullest if known[at] >= needed]
        return cls(stations, request.target, digest_of(training))

    @property
    def strands(self) -> list[Strand]:
        return _strands(self)

    def release(self) -> None:
        """Free the features that this process has derived."""
        _strands.cache_clear()

    def losses(self, recipe: Recipe, checking: bool = False) -> FloatArray:
        """Return the pinball loss at each origin, averaged over leads, for each fold in turn.

        The shape is folds by steps, NaN outside a fold. Each station's loss is a share of its
        climatology's on the search folds, so 1 minus their mean is the skill. With `checking`,
        the fold that the search does not see comes last.
        """
        model = Model(recipe.model, recipe)
        return _mean_of_known([strand.losses(model, checking) for strand in self.strands])


def digest_of(record: Record) -> str:
    """Return text that changes with any name, date or value of a record and its guidance."""
    tables = [record.data, *([record.guidance.data] if record.guidance else [])]
    # Names and NaNs that are equal can differ in their bytes, so both are made plain.
    return joblib.hash(
        [
            (name, np.nan_to_num(x.data, nan=-1e300).tobytes())
            if x.dtype.kind == "f"
            else (name, x.data.astype(str).tolist())
            for table in tables
            for name, x in table.variables.items()
        ]
    )


@lru_cache(maxsize=1)
def _strands(folds: Folds) -> list[Strand]:
    """Return what is scored: the leads that have guidance, where nearly all the skill lies, or all.

    The histories are copies to derive features in, so that what is sent to workers stays small.
    """
    histories = [History(station.record, station.surroundings) for station in folds.stations]
    guided = [
        Strand(history.guided(lead), Target((lead,)))
        for history in histories
        # The first fold is half as long as a forecast's, so it takes twice the cases.
        for lead in guided_leads(history, folds.target, len(history) - 1, margin=2)
    ]
    return guided or [Strand(history, folds.target) for history in histories]


def _mean_of_known(arrays: Sequence[FloatArray]) -> FloatArray:
    known = np.count_nonzero(~np.isnan(arrays), axis=0)
    return np.nansum(arrays, axis=0) / np.where(known, known, np.nan)
