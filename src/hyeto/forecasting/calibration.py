"""The calibrator, which gives any point model a distribution."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.features.history import NO_TARGET, History, Target
from hyeto.features.normals import Normals
from hyeto.forecasting.forecaster import Prediction
from hyeto.forecasting.learner import Fit
from hyeto.forecasting.points import PointModel
from hyeto.models.hurdle.glm import HurdleGLM

_ROLES = ("odds", "point", "point", "point")
_FEWEST = 10


@dataclass(frozen=True)
class Calibrated:
    """A point model, and per lead a hurdle regression of the rain that fell on its forecasts.

    The regression sees out-of-fold forecasts only, and shrinks to the usual rain as far as they
    have shown no skill. `evidence` holds them: per lead, the regression's inputs and then y.
    """

    model: PointModel
    until: int = -1
    target: Target = NO_TARGET
    evidence: tuple[FloatArray, ...] = ()
    calibrators: tuple[HurdleGLM | None, ...] = ()

    @property
    def fits(self) -> tuple[Fit, ...]:
        return self.model.fits

    def fit(self, history: History, target: Target, until: int) -> Self:
        evidence = tuple(np.empty((0, len(_ROLES) + 1)) for _ in target.leads)
        if self.until >= 0:
            pairs = zip(self.evidence, self._out_of_fold(history, until), strict=True)
            evidence = tuple(np.vstack(pair) for pair in pairs)
        calibrators = tuple(
            HurdleGLM(_ROLES, interactions=False).fit(rows[:, :-1], rows[:, -1])
            if len(rows) >= _FEWEST
            else None
            for rows in evidence
        )
        model = self.model.fit(history, target, until)
        return replace(
            self,
            model=model,
            until=until,
            target=target,
            evidence=evidence,
            calibrators=calibrators,
        )

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        normals = history.normals(self.until, self.target.length)
        points = self.model.points(history, origins)
        for lead, calibrator, point in zip(
            self.target.leads, self.calibrators, points, strict=True
        ):
            steps = origins + lead
            if calibrator is None:
                standard = normals.standard(steps)
            else:
                signals = _signals(point["point_mm"], normals, steps, origins)
                [standard] = calibrator.predict_distribution(signals)
            floored = {name: np.maximum(values, 0) for name, values in point.items()}
            yield Prediction(
                normals.to_mm(standard, steps, origins), floored.pop("point_mm"), floored
            )

    def _out_of_fold(self, history: History, until: int) -> Iterator[FloatArray]:
        normals = history.normals(self.until, self.target.length)
        origins = np.arange(self.until, until)
        for lead, point in zip(self.target.leads, self.model.points(history, origins), strict=True):
            steps = origins + lead
            observed = history.observed(steps, self.target.length, until)
            signals = _signals(point["point_mm"], normals, steps, origins)
            rows = np.column_stack([signals, normals.to_standard(observed, steps, origins)])
            yield rows[~np.isnan(observed)]


def _signals(
    point_mm: FloatArray, normals: Normals, steps: IntArray, origins: IntArray
) -> FloatArray:
    """Return the usual odds, and the point's departure from normal: plain, relative and in rank."""
    usual_mm, overall_mm = normals.mean_mm(steps, origins), normals.usual.mean().mean()
    departure = point_mm - usual_mm
    rank, usual_rank = (
        normals.score(np.maximum(depth, 1e-6), steps, origins) for depth in (point_mm, usual_mm)
    )
    return np.column_stack(
        [
            normals.log_odds(steps),
            np.arcsinh(2 * departure / overall_mm),
            np.arcsinh(2 * departure / (usual_mm + 0.2 * overall_mm)),
            rank - usual_rank,
        ]
    )
