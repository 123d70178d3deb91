"""Testing on steps drawn at random, as some papers do, for `study` alone.

The model learns from steps on both sides of those that it is scored on, so this is no forecast.
Only hindcasts of rain that is already known, and their errors, leave this module.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.parallel import seed_for
from hyeto.features.history import History
from hyeto.features.table import Table
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.forecaster import fit_forward
from hyeto.forecasting.hindcast import hindcasts
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Request

NEXT_STEP = Request(lead=1)


@dataclass(frozen=True, eq=False)
class Fold(History):
    """A history whose `withheld` steps are no model's target, and shape no usual value.

    They still serve as inputs for the steps after them.
    """

    withheld: IntArray = field(default_factory=lambda: np.empty(0, int))

    def totals(self, length: int) -> FloatArray:
        return np.where(
            np.isin(np.arange(len(self)), self.withheld), np.nan, super().totals(length)
        )

    def known_at(self, series: FloatArray, steps: IntArray, until: int) -> FloatArray:
        known = super().known_at(series, steps, until)
        return np.where(np.isin(steps, self.withheld), np.nan, known)


def dealt(length: int, count: int, seed: int) -> list[IntArray]:
    """Deal every step of a record but its first, which has no past, into `count` random sets."""
    steps = np.random.default_rng(seed_for(seed, "shuffled")).permutation(np.arange(1, length))
    return [np.sort(each) for each in np.array_split(steps, count)]


def folds_of(history: History, withheld: Sequence[IntArray]) -> list[Fold]:
    return [Fold(history.record, history.surroundings, withheld=steps) for steps in withheld]


def fold_hindcast(model: Model, fold: Fold) -> pd.DataFrame:
    """Return lead 1 of the withheld steps, from the model trained on all the others."""
    target, origins, last = NEXT_STEP.target, fold.withheld - 1, len(fold) - 1
    fitted = fit_forward(model.forecaster(), fold, target, last)[-1]
    # Scoring needs the withheld rain back. The references are derived first, and so kept without.
    fold.normals(last)
    next(Climatology().fit(fold, target, last).predict(fold, origins))
    revealed = replace(fold, withheld=origins[:0])
    return next(hindcasts(fitted, revealed, target, origins, NEXT_STEP, last))


def rmse_on(model: Model, folds: Sequence[Fold]) -> float:
    """Return the RMSE of the folds' point forecasts, in mm. These need one fit each."""
    errors = []
    for fold in folds:
        fitted = model.forecaster().fit(fold, NEXT_STEP.target, len(fold) - 1)
        [forecast] = fitted.predict(fold, fold.withheld - 1)
        errors.append(forecast.point_mm - fold.rain[fold.withheld])
        # Each decomposition has tables of its own, which would pile up over a search.
        if model.recipe.decomposition:
            fold.forget(Table)
    return float(np.sqrt(np.nanmean(np.concatenate(errors) ** 2)))
