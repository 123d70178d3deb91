"""Downscaling by a model that learns rain from reanalysis, then runs on climate models."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from hyeto.core.arrays import BoolArray, FloatArray
from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import parallel_map, seed_for
from hyeto.distribution import Distribution
from hyeto.distribution.copula import Copula, correlation, fading
from hyeto.forecasting.backtest import FEWEST_VALUES
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.downscaling.balance import Balanced
from hyeto.forecasting.downscaling.projections import TEST, Projection
from hyeto.forecasting.downscaling.scene import SAME_STEP, Scene, Weather
from hyeto.forecasting.downscaling.series import (
    OUTSIDE_COLUMNS,
    Downscaled,
    Future,
    Series,
    outside_range,
)
from hyeto.forecasting.forecaster import Fitted, Forecaster, fit_forward
from hyeto.forecasting.hindcast import hindcasts
from hyeto.forecasting.members import EVIDENCE, between_stations
from hyeto.forecasting.recipe import Request
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.record import RAIN, Record
from hyeto.verify.scores import beyond_smoothing, scores, skill_interval

_MEMORY = {"day": 5, "month": 2}
"""How many consecutive steps' errors are linked."""


class _Station(NamedTuple):
    """A station's distributions by run, the errors of its folds, its scores and its notes."""

    margins: dict[str, Distribution]
    errors: pd.DataFrame
    scores: list[dict[str, object]]
    outside: list[tuple[str, str, str, float]]
    notes: list[str]


@dataclass(frozen=True)
class FromFields:
    """A model, and the `fields` of the `guidance` that it learns from, on the record's steps."""

    name: str
    forecaster: Forecaster
    record: Record
    guidance: Run
    fields: Sequence[str]
    projections: Sequence[Projection]
    first_test: int
    wet_mm: float
    seed: int

    def downscale(self, members: int, notes: list[str]) -> Downscaled:
        """Test on the later years, then learn from them all and run on the climate models."""
        names = self.record.stations
        results = parallel_map(self._attempt, range(len(names)), "Stations", threads=True)
        outcomes = dict(zip(names, results, strict=True))
        failures = {name: each for name, each in outcomes.items() if isinstance(each, Exception)}
        done = {name: each for name, each in outcomes.items() if isinstance(each, _Station)}
        if not done:
            return Downscaled([], [], pd.DataFrame(), failures=failures)
        notes += [note for each in done.values() for note in each.notes]
        copula = Copula(
            [_persistence(each.errors, _MEMORY[self.record.step]) for each in done.values()],
            between_stations({name: each.errors for name, each in done.items()}),
        )

        def sampled(run: Run) -> Series:
            margins = [each.margins[run.name] for each in done.values()]
            # Runs over the same dates share their draws, so only their fields set them apart.
            drawn = copula.sample(margins, members, seed_for(self.seed, run.timeline))
            covered = self._covered(run)[:, [names.index(name) for name in done], None]
            depths = (np.where(covered[:, at], each, np.nan) for at, each in enumerate(drawn))
            return Series(run.name, run.timeline, dict(zip(done, depths, strict=True)))

        futures = []
        for past, runs in self.projections:
            baseline = sampled(past)
            futures += [Future(sampled(run), baseline, run.scenario) for run in runs]
        return Downscaled(
            [sampled(replace(self.guidance[self.first_test :], name=TEST))],
            futures,
            pd.DataFrame([r for s in done.values() for r in s.outside], columns=OUTSIDE_COLUMNS),
            scores=pd.DataFrame([row for each in done.values() for row in each.scores]),
            failures=failures,
        )

    def _attempt(self, at: int) -> _Station | Exception:
        try:
            return self._at_station(at)
        except (InputError, FitError) as error:
            return error

    def _at_station(self, at: int) -> _Station:
        scene, station, step = self._scene(at), self.record.stations[at], self.record.step
        last, request = len(scene) - 1, Request(wet=self.wet_mm)

        def held_out(model: Fitted, until: int) -> pd.DataFrame:
            steps = np.arange(model.until + 1, until + 1)
            return next(hindcasts(model, scene, SAME_STEP, steps, request, until))

        stages = fit_forward(self.forecaster, scene, SAME_STEP, self.first_test - 1)
        errors = pd.concat(held_out(stage, after.until) for stage, after in pairwise(stages[1:]))
        tested, rows = stages[-1], []
        usual = Climatology().fit(scene, SAME_STEP, tested.until)
        for name, model in (self.name, tested), ("climatology", usual):
            table = held_out(model, last)
            low, high = skill_interval(table, 0, step, self.seed)
            found = beyond_smoothing(table, 0, step, self.seed) | scores(table, self.wet_mm)
            del found["ss_persistence"]
            row = {"station": station, "model": name, "run": TEST, "lead": 0}
            rows.append(row | {"skill": 0, "skill_low": low, "skill_high": high} | found)

        margins, outside = {TEST: _predicted(tested, scene)[self.first_test :]}, []
        final = cast(Forecaster, tested).fit(scene, SAME_STEP, last) if self.projections else tested
        for past, futures in self.projections:
            baseline = self._weather(past, at)
            for run in past, *futures:
                running = scene.running(self._weather(run, at), baseline)
                margins[run.name] = _predicted(final, running)
                if run is not past:
                    shares = outside_range(scene.scores(last), running.scores(last))
                    outside += [(station, run.name, *share) for share in shares.items()]
        return _Station(margins, errors[EVIDENCE], rows, outside, _said_by(final, station))

    def _scene(self, at: int) -> Scene:
        """Return a station's scene, in which rain without the fields counts as unobserved."""
        record = self.record.select(self.record.stations[at])
        rain = record.data[[RAIN]].where(self._covered(self.guidance)[:, [at]])
        scene = Scene(replace(record, data=rain), weather=self._weather(self.guidance, at))
        known, needed = np.sum(~np.isnan(scene.rain[: self.first_test])), FEWEST_VALUES[record.step]
        if known < needed:
            raise InputError(
                f"{record.stations[0]} has {known:,} {record.step}s with both rain and guidance "
                f"before the test, and a model needs {needed}. Give guidance for more of its "
                "years, or a later --test-from."
            )
        return scene

    def _covered(self, run: Run) -> BoolArray:
        """Say which steps and stations have most of the fields. The rest count as usual."""
        return np.mean([~np.isnan(run.fields[name]) for name in self.fields], axis=0) > 0.5

    def _weather(self, run: Run, at: int) -> Weather:
        fields: dict[str, FloatArray] = {}
        for name in self.fields:
            values = run.fields[name][:, at]
            if np.isnan(values).all():
                raise InputError(
                    f"{run.source}: the predictor {name!r} is missing at "
                    f"{self.record.stations[at]}. Choose the other fields with --field."
                )
            if _is_direction(name, values) != _is_direction(name, self.guidance.fields[name]):
                raise InputError(
                    f"{name!r} is in degrees in only one of {self.guidance.source} and "
                    f"{run.source}. Give both the same units, or choose others with --field."
                )
            fields |= _usable(name, values)
        return Weather(run.timeline, fields)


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


def _predicted(model: Fitted, scene: Scene) -> Distribution:
    return next(model.predict(scene, np.arange(scene.weather.timeline.size))).distribution


def _persistence(errors: pd.DataFrame, steps: int) -> FloatArray:
    level, depth, p_dry = (
        sliding_window_view(errors[name].to_numpy(), steps)
        for name in ("pit", "observed_mm", "p_dry")
    )
    return correlation(level, depth == 0, p_dry, fading(steps, 0))


def _said_by(model: Fitted, station: str) -> list[str]:
    model = model.model if isinstance(model, Balanced) else model
    notes = [n for fit in getattr(model, "fits", ()) for n in getattr(fit.estimator, "notes_", ())]
    if hasattr(model, "chosen"):
        chosen = ", ".join(f"{name} ({partial:+.2f})" for name, partial in model.chosen) or "none"
        notes.append(f"Fields screened at {station}, with their partial correlations: {chosen}.")
    return notes
