"""Keeping the water balance: a model's depths scaled to the mean of its training years."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hyeto.core.arrays import IntArray
from hyeto.distribution import Distribution
from hyeto.features.history import History, Target
from hyeto.forecasting.downscaling.scene import predicted
from hyeto.forecasting.forecaster import Forecaster, Prediction


@dataclass(frozen=True)
class Balanced:
    """It suits only models that fit their training years little better than any others."""

    model: Forecaster
    factor: float = 1.0

    @property
    def until(self) -> int:
        return self.model.until

    def fit(self, history: History, target: Target, until: int) -> Self:
        model = self.model.fit(history, target, until)
        steps = np.flatnonzero(~np.isnan(history.rain[: until + 1]))
        fitted_mm = predicted(model, history, steps).mean().mean()
        factor = history.rain[steps].mean() / max(fitted_mm, 1e-9)
        return replace(self, model=model, factor=factor)

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        for each in self.model.predict(history, origins):
            rain = each.distribution
            rain = Distribution(rain.p_dry, self.factor * rain.wet_mm, self.factor * rain.excess_mm)
            yield Prediction(rain, rain.mean())
