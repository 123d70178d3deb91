"""One station's model of rain from fields: its test, and its distributions for every run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from hyeto.core.arrays import BoolArray, FloatArray
from hyeto.core.errors import InputError
from hyeto.distribution import Distribution
from hyeto.forecasting.backtest import FEWEST_VALUES
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.downscaling.balance import Balanced
from hyeto.forecasting.downscaling.projections import TEST
from hyeto.forecasting.downscaling.scene import SAME_STEP, Scene, Weather, predicted
from hyeto.forecasting.downscaling.sdsm import SDSMForecaster
from hyeto.forecasting.downscaling.series import Setup, outside_range
from hyeto.forecasting.forecaster import Fitted, Forecaster, fit_forward
from hyeto.forecasting.hindcast import hindcasts
from hyeto.forecasting.members import EVIDENCE
from hyeto.forecasting.recipe import Request
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.record import RAIN
from hyeto.verify.scores import held_out_scores


class Learnt(NamedTuple):
    """A station's distributions by run, the errors of its folds, and its rows of the tables."""

    margins: dict[str, Distribution]
    errors: pd.DataFrame
    scores: list[dict[str, object]]
    outside: list[tuple[str, str, str, float]]
    notes: list[str]


@dataclass(frozen=True)
class Station:
    """The record and every run hold one station, and the runs only the fields to learn from."""

    forecaster: Forecaster
    guidance: Run
    setup: Setup

    @property
    def name(self) -> str:
        return self.setup.record.stations[0]

    def learn(self) -> Learnt:
        scene, first_test = self._scene(), self.setup.first_test
        last = len(scene) - 1
        stages = fit_forward(self.forecaster, scene, SAME_STEP, first_test - 1)
        # The first fold had nothing to be calibrated on.
        folds = pairwise(stages[1:])
        errors = pd.concat(self._held_out(stage, scene, after.until) for stage, after in folds)
        tested, usual = stages[-1], Climatology().fit(scene, SAME_STEP, first_test - 1)
        rows = [
            self._scores(name, self._held_out(model, scene, last))
            for name, model in ((self.setup.model_name, tested), ("climatology", usual))
        ]

        margins, outside, final = {TEST: _margins(tested, scene, first_test)}, [], tested
        if self.setup.projections:
            final = cast(Forecaster, tested).fit(scene, SAME_STEP, last)
        for past, futures in self.setup.projections:
            baseline = self._weather(past)
            margins[past.name] = _margins(final, scene.running(baseline, baseline))
            for run in futures:
                running = scene.running(self._weather(run), baseline)
                margins[run.name] = _margins(final, running)
                shares = outside_range(scene.scores(last), running.scores(last))
                outside += [(self.name, run.name, *share) for share in shares.items()]
        return Learnt(margins, errors[EVIDENCE], rows, outside, _said_by(final, self.name))

    def _held_out(self, model: Fitted, scene: Scene, until: int) -> pd.DataFrame:
        steps, request = np.arange(model.until + 1, until + 1), Request(wet=self.setup.wet_mm)
        return next(hindcasts(model, scene, SAME_STEP, steps, request, until))

    def _scores(self, model: str, held_out: pd.DataFrame) -> dict[str, object]:
        step, seed = self.setup.record.step, self.setup.seed
        metrics = held_out_scores(held_out, self.setup.wet_mm, 0, step, seed)
        del metrics["ss_persistence"]  # At lead 0, the latest rain is the very rain forecast.
        return {"station": self.name, "model": model, "run": TEST, "lead": 0} | metrics

    def _scene(self) -> Scene:
        """Return the scene, in which rain without the fields counts as unobserved."""
        record, has_fields = self.setup.record, covered(self.guidance, list(self.guidance.fields))
        rain = np.where(has_fields, record.data[RAIN].data, np.nan)
        record = replace(record, data=record.data[[RAIN]]).with_values({RAIN: rain})
        scene = Scene(record, weather=self._weather(self.guidance))
        known, needed = scene.count(self.setup.first_test - 1), FEWEST_VALUES[record.step]
        if known < needed:
            raise InputError(
                f"{self.name} has {known:,} {record.step}s with both rain and guidance before the "
                f"test, and a model needs {needed}. Give guidance for more of its years, or a "
                "later --test-from."
            )
        return scene

    def _weather(self, run: Run) -> Weather:
        fields: dict[str, FloatArray] = {}
        for name, column in run.fields.items():
            values = column[:, 0]
            if np.isnan(values).all():
                raise InputError(
                    f"{run.source}: the predictor {name!r} is missing at {self.name}. Choose the "
                    "other fields with --field."
                )
            if _is_direction(name, values) != _is_direction(name, self.guidance.fields[name]):
                raise InputError(
                    f"{name!r} is in degrees in only one of {self.guidance.source} and "
                    f"{run.source}. Give both the same units, or choose others with --field."
                )
            fields |= _usable(name, values)
        return Weather(run.timeline, fields)


def covered(run: Run, fields: Sequence[str]) -> BoolArray:
    """Say which steps and stations have most of the fields. The rest count as usual."""
    return np.mean([~np.isnan(run.fields[name]) for name in fields], axis=0) > 0.5


def _is_direction(name: str, values: FloatArray) -> bool:
    named = re.search(r"(?i)^p[\d_]_?th$|dir", name)
    return bool(named and np.nanmin(values) >= 0 and 180 < np.nanmax(values) <= 360)


def _usable(name: str, values: FloatArray) -> Mapping[str, FloatArray]:
    if _is_direction(name, values):
        return {
            f"{name}_sin": np.sin(np.radians(values)),
            f"{name}_cos": np.cos(np.radians(values)),
        }
    return {name: np.sqrt(values) if name == MODEL_RAIN else values}


def _margins(model: Fitted, scene: Scene, first: int = 0) -> Distribution:
    rain = predicted(model, scene, np.arange(first, scene.weather.timeline.size))
    # Every station's are held until the members are drawn, and are most of a network's memory.
    return replace(rain, wet_mm=rain.wet_mm.astype(np.float32))


def _said_by(model: Fitted, station: str) -> list[str]:
    model = model.model if isinstance(model, Balanced) else model
    if isinstance(model, SDSMForecaster):
        chosen = ", ".join(f"{name} ({partial:+.2f})" for name, partial in model.chosen) or "none"
        return [f"Fields screened at {station}, with their partial correlations: {chosen}."]
    return [n for fit in getattr(model, "fits", ()) for n in getattr(fit.estimator, "notes_", ())]
