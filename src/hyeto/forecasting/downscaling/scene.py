"""Large-scale fields as a history, so that the forecasters learn from them and run on them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.distribution import Distribution
from hyeto.features.history import History, Target
from hyeto.features.inputs import SEASON, Inputs, Style
from hyeto.features.normals import Normals
from hyeto.features.season import Seasons
from hyeto.features.table import Column, Table
from hyeto.forecasting.forecaster import Fitted
from hyeto.records.climate.calendars import Timeline

SAME_STEP = Target((0,))

# With more fields than this, a second day either side adds more noise than it explains.
_FEW_FIELDS = 12
_STEPS_AT_ONCE = 4000


class Weather(NamedTuple):
    """One station's fields, each a value per step."""

    timeline: Timeline
    fields: Mapping[str, FloatArray]


@dataclass(frozen=True, eq=False)
class Scene(History):
    """A gauge and the reanalysis on its dates, or else a climate model's run over that gauge.

    A run is measured against its `baseline`, the model's historical run, as the reanalysis is
    against its training years. That removes the model's bias and keeps its change.
    """

    weather: Weather = field(kw_only=True)
    baseline: Weather | None = None
    observed_scene: "Scene | None" = None

    def running(self, weather: Weather, baseline: Weather) -> Self:
        return replace(self, weather=weather, baseline=baseline, observed_scene=self, _kept={})

    @cached_property
    def seasons(self) -> Seasons:
        return Seasons.at(self.weather.timeline.fraction, self.daily)

    def normals(self, until: int, length: int = 1) -> Normals:
        """Return the gauge's usual rain without its drift: only the fields may bring change."""
        fitted = History.normals(self.observed_scene or self, until, length)
        steady = np.broadcast_to(1.0, (self.weather.timeline.size, 12))
        return replace(fitted, slot=self.seasons.slot, drift=steady)

    def scores(self, until: int) -> dict[str, FloatArray]:
        """Return each field's departure from its season, in units of the usual spread."""

        def compute() -> dict[str, FloatArray]:
            timeline, usual = self.baseline or self.weather
            last = timeline.size - 1 if self.baseline else until
            both = Seasons.at(np.append(timeline.fraction, self.seasons.fraction), self.daily)
            return {
                name: both.standardise(both.anomaly(np.append(usual[name], values), last), last)[
                    timeline.size :
                ]
                for name, values in self.weather.fields.items()
            }

        return self.keep(("scores", until), compute)


def predicted(model: Fitted, scene: History, steps: IntArray) -> Distribution:
    """Return the steps' rain, found a part at a time since a model's workings are far larger."""
    parts = np.array_split(steps, len(steps) // _STEPS_AT_ONCE + 1)
    return Distribution.concatenate([next(model.predict(scene, x)).distribution for x in parts])


@dataclass(frozen=True)
class FieldInputs(Inputs):
    """The fields of the day itself and of those either side, and the season.

    A rain day seldom matches the fields' own day, and fronts show in how the fields change.
    """

    def table(self, history: History, target: Target, until: int, style: Style) -> Table:
        assert isinstance(history, Scene)
        return history.keep((self, until, style), lambda: _table(history, until, style))


def _table(scene: Scene, until: int, style: Style) -> Table:
    scores, normals = scene.scores(until), scene.normals(until)
    reach = 0 if not scene.daily else 2 if len(scores) <= _FEW_FIELDS else 1
    steps, shifts = np.arange(scene.weather.timeline.size), range(-reach, reach + 1)
    roles = {-2: "earlier", 2: "later"}
    features = [
        (
            Column(f"{name}[t{shift:+d}]".replace("+0", ""), name, roles.get(shift, "state")),
            values.take(steps + shift, mode="clip"),
        )
        for shift in shifts
        for name, values in scores.items()
    ]
    for name, wave in zip(("sin", "cos"), scene.seasons.waves.T[1:], strict=False):
        features.append((Column(f"season_{name}", SEASON, "season"), wave))
    if style == "natural":
        features.append((Column("normal_mm", SEASON, "normal"), normals.mean_mm(steps, steps)))
    else:
        features.append((Column("usual_log_odds", SEASON, "odds"), normals.log_odds(steps)))
    return Table.of(features, (len(shifts), len(scores)) if style == "window" else None)
