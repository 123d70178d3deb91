"""One model at one station: fitted, tested on steps that it has not seen, and scored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hyeto.core.arrays import IntArray
from hyeto.core.errors import InputError
from hyeto.core.parallel import seed_for
from hyeto.distribution import LEVELS, Distribution
from hyeto.features.history import History
from hyeto.features.inputs import SEASON
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.forecaster import FOLD_STARTS, Fitted, Prediction, fit_forward
from hyeto.forecasting.guided import guided_leads, with_guidance
from hyeto.forecasting.hindcast import VERIFICATION, forecasts, hindcasts
from hyeto.forecasting.learner import Fit
from hyeto.forecasting.models import Model, Support
from hyeto.forecasting.pooling import FEWEST_TO_BORROW, has_pool
from hyeto.forecasting.recipe import Request
from hyeto.records.quality.faults import LEFT_OUT
from hyeto.records.record import Record
from hyeto.verify.probabilistic import pinball
from hyeto.verify.scores import held_out_scores, scores

FEWEST_VALUES = {"day": 730, "month": 72}
"""With less to train on, a model gives way to climatology."""
_FEWEST_IN_SEASON = 12
_ORIGINS_AT_ONCE = 5000

Fold = tuple[Fitted, IntArray]


def fewest_to_learn(step: str, lead: int, first_share: float) -> float:
    """Return how many values a model needs, if its first fold trains on this share of them."""
    return max(FEWEST_VALUES[step], (lead + 10) / first_share)


def check_decomposable(model: Model, known: int) -> None:
    """Refuse a decomposition that reaches further back than the first fold's values."""
    if decomposition := model.inputs.decomposition:
        decomposition.check_length(int(FOLD_STARTS[0] * known))


@dataclass(frozen=True)
class Backtest:
    """A model fitted forward to the step `until`."""

    model: Model
    history: History
    request: Request
    stages: Sequence[Fitted]
    too_short: bool

    @classmethod
    def fit(cls, model: Model, history: History, request: Request, until: int) -> "Backtest":
        known, step, target = history.count(until), history.record.step, request.target
        if not known:
            raise InputError(
                f"{history.record.stations[0]} has no rain value to learn from up to "
                f"{history.record.dates[max(until, 0)]:%Y-%m-%d}. "
                "Choose a later date or another station."
            )
        support = Support(
            own=known >= fewest_to_learn(step, request.lead, FOLD_STARTS[0]),
            pooled=model.is_auto and has_pool(history, until),
        )
        too_short = not (support.own or (support.pooled and known >= FEWEST_TO_BORROW[step]))
        stages: Sequence[Fitted]
        if too_short:
            fewest = 1 if model.is_reference else _FEWEST_IN_SEASON
            stages = [Climatology(fewest).fit(history, target, until)]
            support = support._replace(own=True)  # With guidance, far fewer values will do.
        else:
            check_decomposable(model, known)
            stages = fit_forward(model.forecaster(support), history, target, until)
        if history.record.guidance and model.has_inputs:
            guided = model.forecaster(support._replace(guidance=True))
            stages = with_guidance(guided, stages, history, target)
            too_short = too_short and not guided_leads(history, target, until)
        return cls(model, history, request, stages, too_short)

    @property
    def is_climatology(self) -> bool:
        return self.too_short or self.model.is_reference

    @property
    def fits(self) -> tuple[Fit, ...]:
        """The estimators of the final model."""
        return getattr(self.stages[-1], "fits", ())

    @cached_property
    def folds(self) -> list[Fold]:
        """The models to score, each with the origins that it forecasts from.

        Steps after the final fit are the test period. Without any, the folds that chained
        forward are scored instead, but for the first, which had nothing to be calibrated on.
        """
        stages, last = self.stages, len(self.history) - 1
        ends = [stage.until for stage in stages[1:]] + [last + 1]
        scored = list(zip(stages, ends, strict=True))
        scored = scored[-1:] if stages[-1].until < last else scored[1:-1]
        first = 0
        if tuned_until := self.model.recipe.tuned_until:
            first = self.history.record.step_at(pd.Timestamp(tuned_until))
        folds = [(stage, np.arange(max(stage.until, first), end)) for stage, end in scored]
        return [(stage, origins) for stage, origins in folds if origins.size]

    @cached_property
    def _ahead(self) -> list[Prediction]:
        final = self.stages[-1]
        return list(final.predict(self.history, np.array([final.until])))

    def forecast(self) -> pd.DataFrame:
        """Return the final model's forecasts from the last step that it saw."""
        origins = np.array([self.stages[-1].until])
        tables = forecasts(self._ahead, self.history, origins, self.request)
        return self._named(pd.concat(tables, ignore_index=True))

    def distributions(self) -> Distribution:
        """Return the same forecasts whole, a row per lead."""
        return Distribution.concatenate([each.distribution for each in self._ahead])

    def verify(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the held-out forecasts, and their scores by lead beside the training years'."""
        history, request, target = self.history, self.request, self.request.target
        final, last = self.stages[-1], len(history) - 1

        def by_lead(folds: Sequence[Fold], until: int) -> Iterator[pd.DataFrame]:
            """Forecast a part at a time, since the distributions are far larger than the tables."""
            parts = [
                list(hindcasts(model, history, target, part, request, until))
                for model, origins in folds
                for part in np.split(
                    origins, range(_ORIGINS_AT_ONCE, len(origins), _ORIGINS_AT_ONCE)
                )
            ]
            return (pd.concat(pieces, ignore_index=True) for pieces in zip(*parts, strict=True))

        tested, tables, rows = by_lead(self.folds, last), [], []
        seen = by_lead([(final, np.arange(max(final.until, 1)))], final.until)
        for lead, training in zip(target.leads, seen, strict=True):
            table = _without_faults(next(tested, training[:0]), history.record)
            seed = seed_for(self.model.recipe.seed, lead)
            held_out = held_out_scores(table, request.wet, lead, history.record.step, seed)
            trained = {f"train_{name}": x for name, x in scores(training, request.wet).items()}
            rows.append({"lead": lead} | held_out | trained)
            tables.append(table)
        hindcast = pd.concat(tables).sort_values(["issued", "lead"], ignore_index=True)
        return self._named(hindcast), self._named(pd.DataFrame(rows))

    def importance(self) -> pd.DataFrame:
        """Return by what share the first lead's held-out loss rises when each input is shuffled."""
        variables = dict.fromkeys(c.variable for fit in self.fits for c in fit.columns)
        names = [name for name in variables if name != SEASON and self.folds]
        rises = []
        if names:
            model, origins = self.folds[-1]
            observed = self.history.observed(origins + 1, 1)

            def loss(shuffled: str | None) -> float:
                first = next(model.predict(self.history.shuffling(shuffled), origins))
                return float(np.nansum(pinball(first.distribution.ppf(LEVELS), observed))) + 1e-12

            intact = loss(None)
            rises = [loss(name) / intact - 1 for name in names]
        return self._named(pd.DataFrame({"input": names, "importance": rises}))

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        table.insert(0, "model", self.model.name)
        table.insert(0, "station", self.history.record.stations[0])
        return table


def _without_faults(hindcast: pd.DataFrame, record: Record) -> pd.DataFrame:
    """Count the rain in a long fault as unobserved, so that no model is scored on it."""
    for fault in (each for each in record.findings if each.action == LEFT_OUT):
        outcomes = hindcast.columns.intersection(["observed_mm", *VERIFICATION])
        hindcast.loc[hindcast["date"].between(fault.first, fault.last), outcomes] = np.nan
    return hindcast
