"""Testing on steps drawn at random, as some papers do, for `study` alone.

The model learns from steps on both sides of those that it is scored on, so this is no forecast.
Only hindcasts of rain that is already known leave this module.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.parallel import seed_for
from hyeto.features.history import History
from hyeto.forecasting.forecaster import fit_forward
from hyeto.forecasting.hindcast import hindcasts
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Request

SHUFFLED_FOLDS = "shuffled-folds"
SHUFFLED_ROWS = "shuffled-rows"

FEWER_FOLDS = {f"{SHUFFLED_FOLDS}-{count}": (count, count) for count in (2, 5)}
SPLITS = {SHUFFLED_FOLDS: (10, 10), SHUFFLED_ROWS: (5, 1), **FEWER_FOLDS}
"""How many folds the steps are dealt into, and how many of them are scored."""


def shuffled_hindcast(model: Model, history: History, protocol: str, seed: int) -> pd.DataFrame:
    """Return lead 1 of each scored fold, from the model trained on all the other folds."""
    folds, scored = SPLITS[protocol]
    request, last = Request(lead=1), len(history) - 1
    dealt = np.random.default_rng(seed_for(seed, protocol)).permutation(np.arange(1, last + 1))
    whole = _Withheld(history.record, history.surroundings)
    tables: list[pd.DataFrame] = []
    for steps in np.array_split(dealt, folds)[:scored]:
        training = replace(whole, withheld=tuple(steps))
        fitted = fit_forward(model.forecaster(), training, request.target, last)[-1]
        tables += hindcasts(fitted, whole, request.target, np.sort(steps) - 1, request, last)
    return pd.concat(tables).sort_values("date", ignore_index=True)


@dataclass(frozen=True, eq=False)
class _Withheld(History):
    """Some steps are no model's target. They still serve as inputs, and shape the usual values."""

    withheld: tuple[int, ...] = ()

    def known_at(self, series: FloatArray, steps: IntArray, until: int) -> FloatArray:
        known = super().known_at(series, steps, until)
        return np.where(np.isin(steps, self.withheld), np.nan, known)
