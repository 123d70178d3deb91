"""Point forecasts that are not one estimator's: persistence, and a sum over components."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.features.history import NO_TARGET, History, Target
from hyeto.forecasting.learner import Fit, Learner


class PointModel(Protocol):
    """Gives one number per forecast, which the calibrator turns into a distribution."""

    @property
    def fits(self) -> tuple[Fit, ...]: ...

    def fit(self, history: History, target: Target, until: int) -> Self: ...

    def points(self, history: History, origins: IntArray) -> Iterator[dict[str, FloatArray]]: ...


@dataclass(frozen=True)
class Persistence:
    """The latest value known, at every lead."""

    target: Target = NO_TARGET
    fits: tuple[Fit, ...] = ()

    def fit(self, history: History, target: Target, until: int) -> Self:
        return replace(self, target=target)

    def points(self, history: History, origins: IntArray) -> Iterator[dict[str, FloatArray]]:
        latest = pd.Series(history.rain).ffill().to_numpy()[origins]
        for _ in self.target.leads:
            yield {"point_mm": np.nan_to_num(latest) * self.target.length}


@dataclass(frozen=True)
class ComponentSum:
    """A model for each component of a decomposition, their forecasts added."""

    learner: Learner
    parts: tuple[Learner, ...] = ()

    @property
    def fits(self) -> tuple[Fit, ...]:
        return tuple(fit for part in self.parts for fit in part.fits)

    def fit(self, history: History, target: Target, until: int) -> Self:
        assert self.learner.inputs.decomposition and target.length == 1
        names = history.components(self.learner.inputs.decomposition)
        parts = (replace(self.learner, component=name) for name in names)
        return replace(self, parts=tuple(part.fit(history, target, until) for part in parts))

    def points(self, history: History, origins: IntArray) -> Iterator[dict[str, FloatArray]]:
        for each in zip(*(part.points(history, origins) for part in self.parts), strict=True):
            yield {name: np.sum([part[name] for part in each], axis=0) for name in each[0]}
