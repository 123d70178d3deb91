"""Ways of testing a model, honest and leaky, for `audit` and `study` alone.

A leaky fit never leaves this module. What comes out is scores, and hindcasts of rain that is
already known, each row labelled with its protocol.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from hyeto.core.parallel import seed_for
from hyeto.decompose.base import Components, Decomposition
from hyeto.decompose.wavelets import MODWT
from hyeto.features.history import History
from hyeto.forecasting.backtest import Backtest
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe, Request
from hyeto.records.record import RAIN, Record

CAUSAL = "causal"
WHOLE_SERIES = "whole-series"
RUN_CAUSALLY = "whole-series-run-causally"
ON_NOISE = "whole-series-on-noise"
CLIMATOLOGY = "climatology"

PROTOCOLS = (CAUSAL, WHOLE_SERIES, RUN_CAUSALLY, ON_NOISE, CLIMATOLOGY)
LEAKY = (WHOLE_SERIES, RUN_CAUSALLY, ON_NOISE)


@dataclass(frozen=True)
class Trial:
    """One model at one station, trained up to the step `until` under any protocol."""

    model: Model
    history: History
    request: Request
    until: int

    def verify(self, protocol: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the test years' forecasts whose outcome is known, and their scores by lead."""
        hindcast, scores = self._backtest(protocol).verify()
        known = hindcast.dropna(subset="observed_mm", ignore_index=True)
        for table in known, scores:
            table.insert(2, "protocol", protocol)
        return known, scores

    @cached_property
    def causal(self) -> Backtest:
        """The model as `compare` fits it."""
        return self._fitted(self.history)

    @cached_property
    def _whole_series(self) -> Backtest:
        return self._fitted(_WholeSeries(self.history.record, self.history.surroundings))

    def _backtest(self, protocol: str) -> Backtest:
        if protocol not in PROTOCOLS:
            raise ValueError(f"There is no protocol {protocol!r}.")
        record, surroundings = self.history.record, self.history.surroundings
        if protocol == CLIMATOLOGY:
            reference = Model(CLIMATOLOGY, Recipe(model=CLIMATOLOGY))
            return Backtest.fit(reference, self.history, self.request, self.until)
        if protocol == ON_NOISE:
            noise = shuffled(record, self.model.recipe.seed)
            return self._fitted(_WholeSeries(noise, surroundings))
        decomposition = self.model.inputs.decomposition
        if protocol == CAUSAL or decomposition is None:
            return self.causal
        if protocol == WHOLE_SERIES:
            return self._whole_series
        past = _Mirrored(record, surroundings) if isinstance(decomposition, MODWT) else self.history
        return replace(self._whole_series, history=past)

    def _fitted(self, history: History) -> Backtest:
        return Backtest.fit(self.model, history, self.request, self.until)


def shuffled(record: Record, seed: int) -> Record:
    """Return a one-station record with its rain in random order, so that nothing predicts it.

    Gaps stay where they are, so the same steps are scored.
    """
    rain = record.values().copy()
    known = ~np.isnan(rain)
    rain[known] = np.random.default_rng(seed_for(seed, ON_NOISE)).permutation(rain[known])
    return replace(record.with_values({RAIN: rain[:, None]}), accumulations=())


class _WholeSeries(History):
    """A history that was decomposed in one piece, test years and all."""

    def components(self, decomposition: Decomposition) -> Components:
        return self.keep(decomposition, lambda: decomposition.whole_series(self.rain))


class _Mirrored(History):
    """Gives the MODWT's rebuilt bands of the past, where a causal model gets its coefficients.

    Bands are what a whole-series model has learnt from.
    """

    def components(self, decomposition: Decomposition) -> Components:
        return super().components(replace(decomposition, mode="sum"))
