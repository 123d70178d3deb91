"""The features that a model is given. None depends on anything after its row's origin.

Whatever is fitted (usual values, the choice of lags and of variables) comes from the steps up to
`until`, so each fold has its own table.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.decompose.base import Decomposition
from hyeto.features.guidance import GUIDANCE, guidance_features
from hyeto.features.history import History, Target
from hyeto.features.lags import Lags, deepest_telling_lag, fading_mean, lagged, significant_lags
from hyeto.features.sensors import bridged, credible, without_drift
from hyeto.features.surroundings import NEIGHBOURS
from hyeto.features.table import Column, Feature, Table
from hyeto.records.record import RAIN

Style = Literal["natural", "standard", "window", "pooled"]

SEASON = "season"
COMPONENTS = "rain_components"
ALWAYS_KEPT = frozenset([SEASON, GUIDANCE, NEIGHBOURS])
MAX_VARIABLES = 24
MAX_VARIABLES_TO_CHOOSE_FROM = 64


@dataclass(frozen=True)
class _Memory:
    """How far back each kind of feature looks, in steps."""

    rain_lags: int
    other_lags: int
    window: int
    longest_lag: int
    rain_means: tuple[int, ...]
    other_means: tuple[int, ...]
    fewest: int
    """The values that another variable needs, unless it has half as many as the rain."""


_DAILY = _Memory(7, 3, 8, 30, rain_means=(4, 12, 40, 180), other_means=(5, 30), fewest=400)
_MONTHLY = _Memory(12, 3, 12, 24, rain_means=(3, 12), other_means=(6,), fewest=60)


@dataclass(frozen=True)
class Inputs:
    """Which features to build.

    The `natural` style keeps each variable's units. `standard` measures each against the spread
    of its season, and `window` lays those out as a sequence. `pooled` adds to `standard` what tells
    one station's climate from another's. `chosen`, if set, names the only of the gauge's own
    columns, or whole inputs as `input_of` names them, to keep besides those `ALWAYS_KEPT`.
    """

    lags: Lags | None = None
    decomposition: Decomposition | None = None
    chosen: tuple[str, ...] | None = None

    @property
    def is_summed(self) -> bool:
        """Whether each component of the decomposition gets a model of its own."""
        return self.decomposition is not None and self.decomposition.mode == "sum"

    def table(self, history: History, target: Target, until: int, style: Style) -> Table:
        builder = _Builder(self, history, until, style)
        # A chosen subset is cut from one shared table, which screens no variable out beforehand.
        unchosen = replace(self, chosen=None if self.chosen is None else ())
        base = replace(builder, style="standard") if style == "pooled" else builder
        shared = history.keep((unchosen, until, base.style), base.table)
        own = Table.of(list(builder.of_target(target)))
        values = np.hstack([shared.values, own.values])
        table = Table(shared.columns + own.columns, values, shared.window)
        if self.chosen is not None:
            kept = {*self.chosen, *ALWAYS_KEPT}
            table = table.where(lambda column: column.name in kept or input_of(column) in kept)
        return table.shuffled(history.shuffled) if history.shuffled else table


def input_of(column: Column) -> str:
    """Return what a column is chosen with: its variable, the components, or a lag or mean of rain.

    These names hold whatever the style and the decomposition's settings are.
    """
    if column.variable != RAIN:
        return column.variable
    return COMPONENTS if column.component else re.sub(r"^.+(?=\[t|_mean)", "rain", column.name)


@dataclass(frozen=True)
class _Builder:
    inputs: Inputs
    history: History
    until: int
    style: Style

    def table(self) -> Table:
        overall = [*self._means(), *self._season(), *self._neighbours()]
        if self.style == "window":
            window, shape = self._window()
            return Table.of([*window, *overall], shape)
        return Table.of([*self._rain(), *self._others(), *overall])

    def of_target(self, target: Target) -> Iterator[Feature]:
        """Yield what is usual at the steps forecast, and any guidance for them."""
        normals = self.history.normals(self.until, target.length)
        if self.style == "pooled":
            yield from self.history.keep(("levels", self.until), lambda: list(self._levels()))
        for lead in target.leads:
            steps = self._steps + lead
            if self.style == "natural":
                column = Column(f"normal_mm[t+{lead}]", SEASON, "normal", lead=lead)
                yield column, normals.mean_mm(steps, self._steps)
            else:
                column = Column(f"usual_log_odds[t+{lead}]", SEASON, "odds", lead=lead)
                yield column, normals.log_odds(steps)
            if lead == self.history.guided_lead:
                record, fields = self.history.record, self.history.guidance(lead)
                natural = self.style == "natural"
                yield from guidance_features(record, fields, lead, self.until, natural)
            if self.style == "pooled" or lead == self.history.guided_lead:
                # Guidance is in mm, and so must be set against what is usual.
                wet_mm = normals.mean_mm(steps, self._steps) / (1.0001 - normals.p_dry(steps))
                yield (
                    Column(f"usual_log_depth[t+{lead}]", SEASON, "usual", lead=lead),
                    np.log(wet_mm),
                )
                yield (
                    Column(f"usual_chance[t+{lead}]", SEASON, "usual", lead=lead),
                    1 - normals.p_dry(steps),
                )

    def _neighbours(self) -> Iterator[Feature]:
        if around := self.history.surroundings:
            own = self._variables
            if self.style == "natural":
                own = {k: self.history.seasons.standardise(x, self.until) for k, x in own.items()}
            yield from around.features(own, self.history.seasons, self.until)

    def _levels(self) -> Iterator[Feature]:
        for name in self._variables:
            values = credible(self.history.record.values(name), self.until)
            usual = self.history.seasons.mean(values, self.until)[: len(values)]
            yield Column(f"{name}[t]", name, "state"), np.where(np.isnan(values), usual, values)

    def _rain(self) -> Iterator[Feature]:
        lags = self._lags(self._memory.rain_lags)
        if 1 in lags:
            yield Column("rain_score[t]", RAIN, "state"), self._score
        for lag in lags:
            role = "rain" if lag == 1 else "recent rain" if lag <= 3 else "earlier rain"
            if self.style == "natural":
                yield _lag(f"{RAIN}_anomaly", self._excess_mm, lag, RAIN, role)
            elif lag == 1:
                root = self._anomaly(np.sqrt(self.history.rain))
                yield _lag("rain_root_anomaly", root, lag, RAIN, role)
            else:
                yield _lag("rain_score", self._score, lag, RAIN, role)
            if self.history.daily and lag <= 2:
                yield _lag("wet_anomaly", self._wet, lag, RAIN, role)
        for name, series in self._components.items():
            for lag in self._lags(self._memory.other_lags):
                yield _lag(f"rain_{name}_anomaly", series, lag, RAIN, "component", name)

    def _others(self) -> Iterator[Feature]:
        for name, anomaly in self._variables.items():
            change = anomaly - lagged(anomaly, 2)
            telling = deepest_telling_lag(*self._beside_next_rain(anomaly), self._memory.rain_lags)
            for lag in self._lags(max(telling, self._memory.other_lags)):
                yield _lag(
                    f"{name}_anomaly", anomaly, lag, name, "state" if lag == 1 else "earlier"
                )
                if lag == 1:
                    yield _lag(f"{name}_change", change, lag, name, "state")

    def _window(self) -> tuple[list[Feature], tuple[int, int]]:
        lags = self._lags(self._memory.window)
        channels: list[tuple[str, FloatArray, str, str | None]] = [
            ("rain_score", self._score, RAIN, None),
            *((f"rain_{name}_anomaly", x, RAIN, name) for name, x in self._components.items()),
            *((f"{name}_anomaly", x, name, None) for name, x in self._variables.items()),
        ]
        features = [
            _lag(stem, series * (lag in lags), lag, variable, "window", component)
            for lag in range(max(lags), 0, -1)
            for stem, series, variable, component in channels
        ]
        return features, (max(lags), len(channels))

    def _means(self) -> Iterator[Feature]:
        for steps in self._memory.rain_means:
            role = "state" if self.history.daily and steps == 12 else "rain mean"
            yield Column(f"rain_score_mean{steps}", RAIN, role), fading_mean(self._score, steps)
            if self.history.daily and self.style != "natural":
                column = Column(f"wet_anomaly_mean{steps}", RAIN, "rain mean")
                yield column, fading_mean(self._wet, steps)
        for name, anomaly in self._variables.items():
            for steps in self._memory.other_means:
                column = Column(f"{name}_anomaly_mean{steps}", name, "mean")
                yield column, fading_mean(anomaly, steps)

    def _season(self) -> Iterator[Feature]:
        waves = self.history.seasons.waves[self._steps]
        yield Column("season_sin", SEASON, "season"), waves[:, 1]
        yield Column("season_cos", SEASON, "season"), waves[:, 2]

    def _lags(self, default: int) -> tuple[int, ...]:
        lags = self.inputs.lags
        if isinstance(lags, str):
            seen = self._excess_mm[: self.until + 1]
            return significant_lags(seen, lags, self._memory.longest_lag)
        return lags or tuple(range(1, default + 1))

    def _anomaly(self, series: FloatArray) -> FloatArray:
        seasons = self.history.seasons
        anomaly = seasons.anomaly(series, self.until)
        return anomaly if self.style == "natural" else seasons.standardise(anomaly, self.until)

    def _beside_next_rain(self, anomaly: FloatArray) -> tuple[FloatArray, FloatArray]:
        return np.nan_to_num(anomaly[: self.until]), np.nan_to_num(self._score[1 : self.until + 1])

    def _sensed(self, series: FloatArray) -> FloatArray:
        anomaly = self._anomaly(credible(series, self.until))
        anomaly = without_drift(anomaly) if self.history.daily else anomaly
        return bridged(anomaly, self._score, self.until)

    def _varies(self, series: FloatArray) -> bool:
        """Say whether the training steps hold enough of a series to learn its seasons from."""
        seen = series[: self.until + 1]
        seen = seen[~np.isnan(seen)]
        return len(seen) >= self._fewest_values and seen.min() < seen.max()

    @cached_property
    def _fewest_values(self) -> float:
        half_the_rain = self.history.guided(None).count(self.until) / 2
        return np.clip(half_the_rain, self.history.record.steps_per_year / 2, self._memory.fewest)

    @cached_property
    def _variables(self) -> dict[str, FloatArray]:
        """The other variables' anomalies: of a wide table, those most like the next rain."""
        record = self.history.record
        series = {name: record.values(name) for name in record.predictors}
        anomalies = {name: self._sensed(x) for name, x in series.items() if self._varies(x)}
        most = MAX_VARIABLES if self.inputs.chosen is None else MAX_VARIABLES_TO_CHOOSE_FROM
        if len(anomalies) <= most:
            return anomalies

        def likeness(name: str) -> float:
            seen, rain = self._beside_next_rain(anomalies[name])
            lags = np.nan_to_num([lagged(seen, k + 1) for k in range(self._memory.rain_lags)])
            return np.abs(lags @ rain).max() / (np.linalg.norm(seen) + 1e-12)

        best = sorted(anomalies, key=likeness)[-most:]
        return {name: anomaly for name, anomaly in anomalies.items() if name in best}

    @cached_property
    def _components(self) -> dict[str, FloatArray]:
        if self.inputs.decomposition is None:
            return {}
        components = self.history.components(self.inputs.decomposition)
        return {
            name: self._anomaly(series) if self._varies(series) else np.zeros(len(series))
            for name, series in components.items()
        }

    @cached_property
    def _score(self) -> FloatArray:
        return self.history.normals(self.until).score(self.history.rain, self._steps, self._steps)

    @cached_property
    def _excess_mm(self) -> FloatArray:
        normals = self.history.normals(self.until)
        return self.history.rain - normals.mean_mm(self._steps, self._steps)

    @cached_property
    def _wet(self) -> FloatArray:
        usual = 1 - self.history.normals(self.until).p_dry(self._steps)
        return np.sign(self.history.rain) - usual

    @property
    def _steps(self) -> np.ndarray:
        return np.arange(len(self.history))

    @property
    def _memory(self) -> _Memory:
        return _DAILY if self.history.daily else _MONTHLY


def _lag(
    stem: str, series: FloatArray, lag: int, variable: str, role: str, component: str | None = None
) -> Feature:
    name = f"{stem}[t]" if lag == 1 else f"{stem}[t-{lag - 1}]"
    return Column(name, variable, role, component), lagged(series, lag)
