"""What every model is to the backtest, and the forward-chaining folds that fit it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.progress import track
from hyeto.distribution import Distribution
from hyeto.features.history import History, Target

FOLD_STARTS = (0.4, 0.6, 0.8)
"""The shares of the known values that each fold's model is trained on."""


@dataclass(frozen=True)
class Prediction:
    """Forecasts for one lead. `extra` holds any further columns that the model gives."""

    distribution: Distribution
    point_mm: FloatArray
    extra: Mapping[str, FloatArray] = field(default_factory=dict)


class Forecaster(Protocol):
    """A model of rain. It never changes: fitting gives a new one."""

    @property
    def until(self) -> int:
        """The last step that it has seen; -1 before any fit."""

    def fit(self, history: History, target: Target, until: int) -> Self:
        """Return the model trained on the steps up to `until`.

        One that was fitted to an earlier step first forecasts the steps between, and passes on
        what that shows about its calibration.
        """

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        """Yield the forecasts issued at `origins`, lead by lead."""


def fit_forward(
    model: Forecaster, history: History, target: Target, until: int
) -> list[Forecaster]:
    """Return the model fitted on ever more of the past, and last on all of it up to `until`."""
    known = np.flatnonzero(~np.isnan(history.rain[: until + 1]))
    ends = sorted({*(int(known[int(share * len(known))]) for share in FOLD_STARTS), until})
    stages = []
    for end in track(ends, "Fitting", len(ends)):
        model = model.fit(history, target, end)
        stages.append(model)
    return stages
