"""SDSM, the statistical downscaling model of Wilby, Dawson and Barrow (2002)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple, Self

import msgspec
import numpy as np
from scipy.special import ndtri, stdtr

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import FitError
from hyeto.core.settings import NonNegative, Share
from hyeto.distribution import WET_LEVELS, Distribution
from hyeto.distribution.distribution import TAIL
from hyeto.features.history import History, Target
from hyeto.forecasting.downscaling.scene import Scene
from hyeto.forecasting.forecaster import Prediction

_POWERS = {"none": 1.0, "fourth-root": 0.25, "log": 0.0}
_PERIODS = {"month": 12, "season": 4, "year": 1}
# Normal scores at a distribution's wet levels, and then at 20 even levels in its tail.
_NOISE = ndtri(np.append(np.maximum(WET_LEVELS, 0.002), 1 - TAIL * (np.arange(20) + 0.5) / 20))
_NEAR_DUPLICATE = 0.9
_ROWS_PER_COEFFICIENT = 5


@dataclass
class SDSM:
    """Linear regressions for whether a day is wet and for its transformed amount, per `period`.

    `vif` is SDSM's variance inflation: the noise added to an amount has vif / 12 times the
    variance left by the regression. Days of `threshold` mm or less are dry. With `correct_bias`,
    amounts are scaled to the mean of the training years.
    """

    predictors: Annotated[int, msgspec.Meta(ge=1, le=100)] = 8
    significance: Share = 0.05
    period: Literal["month", "season", "year"] = "month"
    transform: Literal["none", "fourth-root", "log"] | None = "fourth-root"
    vif: Annotated[float, msgspec.Meta(ge=0, le=48)] = 12
    threshold: NonNegative = 0.0
    correct_bias: bool = True

    @property
    def power(self) -> float:
        return _POWERS[self.transform or "none"]

    def forward(self, depth_mm: FloatArray) -> FloatArray:
        return depth_mm**self.power if self.power else np.log(depth_mm)

    def back(self, amount: FloatArray) -> FloatArray:
        return np.maximum(amount, 0) ** (1 / self.power) if self.power else np.exp(amount)


class _Equations(NamedTuple):
    occurrence: FloatArray
    amount: FloatArray
    standard_error: float


@dataclass(frozen=True)
class SDSMForecaster:
    """SDSM as a distribution per step. `chosen` holds each field's partial correlation."""

    method: SDSM
    until: int = -1
    chosen: tuple[tuple[str, float], ...] = ()
    equations: tuple[_Equations, ...] = ()

    def fit(self, history: History, target: Target, until: int) -> Self:
        assert isinstance(history, Scene)
        steps = np.flatnonzero(~np.isnan(history.rain[: until + 1]))
        rain, scores = history.rain[steps], history.scores(until)
        fields = np.nan_to_num(np.column_stack(list(scores.values()))[steps])
        # The root keeps a few storms from choosing the fields.
        picks = screen(fields, rain**0.25, self.method.predictors, self.method.significance)
        chosen = tuple((list(scores)[at], partial) for at, partial in picks)
        model = replace(self, until=until, chosen=chosen)

        X, period = model._design(history, steps)
        wet = rain > self.method.threshold
        if wet.sum() < 2 * X.shape[1]:
            raise FitError("too few wet steps to fit SDSM's amounts")
        equations = []
        for each in range(_PERIODS[self.method.period]):
            # A period with too few rows takes the equation of the whole year.
            enough = _ROWS_PER_COEFFICIENT * X.shape[1]
            rows = (period == each) | (np.sum(period == each) < enough)
            rained = wet & ((period == each) | (np.sum(wet & (period == each)) < enough))
            occurrence, _ = _regression(X[rows], wet[rows].astype(float))
            amounts = _regression(X[rained], self.method.forward(rain[rained]))
            equations.append(_Equations(occurrence, *amounts))
        return replace(model, equations=tuple(equations))

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        assert isinstance(history, Scene)
        X, period = self._design(history, origins)
        occurrence, amount, error = (np.array(x)[period] for x in zip(*self.equations, strict=True))
        noise = error[:, None] * np.sqrt(self.method.vif / 12) * _NOISE
        depths = self.method.back((X * amount).sum(axis=1)[:, None] + noise)
        body, tail = np.split(depths, [len(WET_LEVELS)], axis=1)
        p_wet = np.clip((X * occurrence).sum(axis=1), 0, 1)
        rain = Distribution(1 - p_wet, body, tail.mean(axis=1) - body[:, -1])
        yield Prediction(rain, rain.mean())

    def _design(self, scene: Scene, steps: IntArray) -> tuple[FloatArray, IntArray]:
        """Return a constant, the season's first waves and the chosen fields; and the period."""
        scores, periods = scene.scores(self.until), _PERIODS[self.method.period]
        # The fields have lost their annual cycle, which a period longer than a month needs back.
        season = scene.seasons.waves[:, : 1 if periods == 12 and scene.daily else 3]
        X = np.column_stack([season, *(scores[name] for name, _ in self.chosen)])[steps]
        return np.nan_to_num(X), scene.weather.timeline.month[steps] % 12 * periods // 12


def screen(X: FloatArray, y: FloatArray, most: int, significance: float) -> list[tuple[int, float]]:
    """Return columns in the order of choice, each with its partial correlation given the earlier.

    Choosing stops at the first that is not significant. A column that the earlier ones nearly
    reproduce is passed over.
    """
    X, y = X - X.mean(axis=0), y - y.mean()
    whole = (X**2).sum(axis=0)
    chosen: list[tuple[int, float]] = []
    while len(chosen) < most:
        left = (X**2).sum(axis=0)
        fresh = left > (1 - _NEAR_DUPLICATE**2) * whole
        partial = fresh * (y @ X) / np.sqrt(np.maximum(left * (y @ y), 1e-300))
        best, freedom = int(np.abs(partial).argmax()), len(y) - len(chosen) - 2
        statistic = abs(partial[best]) * np.sqrt(freedom / max(1 - partial[best] ** 2, 1e-12))
        if not 2 * stdtr(freedom, -statistic) < significance:
            break
        chosen.append((best, float(partial[best])))
        unit = X[:, best] / np.sqrt(left[best])
        X, y = X - np.outer(unit, unit @ X), y - unit * (unit @ y)
    return chosen


def _regression(X: FloatArray, y: FloatArray) -> tuple[FloatArray, float]:
    weights, _, rank, _ = np.linalg.lstsq(X, y)
    return weights, float(np.linalg.norm(y - X @ weights) / np.sqrt(len(y) - rank))
