"""The calibrator, which gives any point model a distribution."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.features.history import NO_TARGET, History, Target
from hyeto.features.normals import Normals
from hyeto.forecasting.forecaster import Prediction
from hyeto.forecasting.learner import Fit
from hyeto.forecasting.points import PointModel
from hyeto.models.hurdle.glm import HurdleGLM

_ROLES = ("odds", "point", "point", "point")
_FEWEST = 10
_PROBES = 200
_LEEWAY = 1.2


class Calibrator(HurdleGLM):
    """A model that barely leaves the normal differs only from fold to fold, which is no signal."""

    least_spread = 0.15


@dataclass(frozen=True)
class Calibrated:
    """A point model, and per lead a hurdle regression of the rain that fell on its forecasts.

    The regression sees out-of-fold forecasts only, and shrinks to the usual rain as far as they
    have shown no skill. `evidence` holds them: per lead, the regression's inputs and then y.

    A model that is bolder than it was in those folds is reined in first, since the evidence does
    not reach that far. `boldness` holds, per fit and lead, its mean square departure from normal
    at the same few training `probes`.
    """

    model: PointModel
    until: int = -1
    target: Target = NO_TARGET
    evidence: tuple[FloatArray, ...] = ()
    calibrators: tuple[Calibrator | None, ...] = ()
    probes: IntArray | None = None
    boldness: tuple[FloatArray, ...] = ()

    @property
    def fits(self) -> tuple[Fit, ...]:
        return self.model.fits

    def fit(self, history: History, target: Target, until: int) -> Self:
        evidence = self.evidence or tuple(np.empty((0, len(_ROLES) + 1)) for _ in target.leads)
        fold = list(self._out_of_fold(history, until)) if self.until >= 0 else []
        tried = self.boldness
        if fold and _as_usual(fold[0]):
            evidence = tuple(np.vstack(pair) for pair in zip(evidence, fold, strict=True))
        else:
            tried = tried[:-1]
        calibrators = tuple(
            Calibrator(_ROLES, interactions=False).fit(rows[:, :-1], rows[:, -1])
            if len(rows) >= _FEWEST
            else None
            for rows in evidence
        )
        model = self.model.fit(history, target, until)
        probes = np.arange(0, until, until // _PROBES + 1) if self.probes is None else self.probes
        normals = history.normals(until, target.length)
        boldness = [
            np.mean((point["point_mm"] - normals.mean_mm(probes + lead, probes)) ** 2)
            for lead, point in zip(target.leads, model.points(history, probes), strict=True)
        ]
        so_far = (*tried, np.array(boldness))
        return type(self)(model, until, target, evidence, calibrators, probes, so_far)

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        normals = history.normals(self.until, self.target.length)
        tried = np.mean(self.boldness[:-1] or self.boldness, axis=0)
        reins = np.minimum(_LEEWAY * np.sqrt(tried / (self.boldness[-1] + 1e-12)), 1)
        points = self.model.points(history, origins)
        each = zip(self.target.leads, self.calibrators, reins, points, strict=True)
        for lead, calibrator, rein, point in each:
            steps = origins + lead
            if calibrator is None:
                standard = normals.standard(steps)
            else:
                signals = _signals(point["point_mm"], normals, steps, origins, rein)
                [standard] = calibrator.predict_distribution(signals)
            floored = {name: np.maximum(values, 0) for name, values in point.items()}
            distribution = normals.to_mm(standard, steps, origins)
            yield Prediction(distribution, floored.pop("point_mm"), floored)

    def _out_of_fold(self, history: History, until: int) -> Iterator[FloatArray]:
        normals = history.normals(self.until, self.target.length)
        origins = np.arange(self.until, until)
        for lead, point in zip(self.target.leads, self.model.points(history, origins), strict=True):
            steps = origins + lead
            observed = history.observed(steps, self.target.length, until)
            signals = _signals(point["point_mm"], normals, steps, origins)
            rows = np.column_stack([signals, normals.to_standard(observed, steps, origins)])
            yield rows[~np.isnan(observed)]


def _as_usual(rows: FloatArray) -> bool:
    """Say whether a fold's rain was near the normals that it was measured against.

    After a run of false zeros it is not, and the correction would be wrong for later normals.
    """
    expected, standard = expit(rows[:, 0]).sum(), rows[:, -1]
    seen = np.array([np.count_nonzero(standard), standard.sum()])
    return bool((np.abs(np.log((seen + 10) / (expected + 10))) < np.log(2)).all())


def _signals(
    point_mm: FloatArray, normals: Normals, steps: IntArray, origins: IntArray, rein: float = 1
) -> FloatArray:
    """Return the usual odds, and the point's departure from normal: plain, relative and in rank."""
    usual_mm, overall_mm = normals.mean_mm(steps, origins), normals.usual.mean().mean()
    departure = rein * (point_mm - usual_mm)
    rank, usual_rank = (
        normals.score(np.maximum(depth, 1e-6), steps, origins)
        for depth in (usual_mm + departure, usual_mm)
    )
    return np.column_stack(
        [
            normals.log_odds(steps),
            np.arcsinh(2 * departure / overall_mm),
            np.arcsinh(2 * departure / (usual_mm + 0.2 * overall_mm)),
            rank - usual_rank,
        ]
    )
