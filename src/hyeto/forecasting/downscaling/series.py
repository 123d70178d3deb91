"""What downscaling takes and gives, by either route."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.forecasting.downscaling.projections import Projection
from hyeto.records.climate.calendars import Timeline
from hyeto.records.record import Record


class Setup(NamedTuple):
    """The observations, the climate models, and the step of the record that the test starts at."""

    record: Record
    projections: Sequence[Projection]
    first_test: int
    model_name: str
    members: int
    wet_mm: float
    seed: int


@dataclass(frozen=True)
class Series:
    """A run's rain at each station, in mm per step, as steps by members."""

    name: str
    timeline: Timeline
    depths: dict[str, FloatArray]

    @classmethod
    def of_columns(
        cls, name: str, timeline: Timeline, stations: Sequence[str], depths: FloatArray
    ) -> Self:
        """Return depths that are steps by stations as a series of one member."""
        return cls(name, timeline, dict(zip(stations, depths.T[:, :, None], strict=True)))

    def __getitem__(self, rows: slice) -> Self:
        depths = {station: each[rows] for station, each in self.depths.items()}
        return type(self)(self.name, self.timeline[rows], depths)


class Future(NamedTuple):
    """A downscaled future, beside the same model's downscaled historical run."""

    series: Series
    baseline: Series
    scenario: str

    @property
    def later(self) -> Series:
        """The part that change is measured on: what follows the baseline, or else all of it."""
        year = self.series.timeline.year
        start = int(np.searchsorted(year, self.baseline.timeline.year[-1], side="right"))
        return self.series[start:] if start < len(year) else self.series


@dataclass(frozen=True)
class Downscaled:
    """`tests` are the held-out years: one from reanalysis, or one per model whose rain is mapped.

    `raw` is each test's rain before mapping. `scores` are those of steps paired by date, and
    `outside` has the share of each future that lies beyond the training range, field by field.
    """

    tests: Sequence[Series]
    futures: Sequence[Future]
    outside: pd.DataFrame
    raw: Sequence[Series] = ()
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    failures: Mapping[str, Exception] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def table(self) -> pd.DataFrame:
        """Return the columns station, run, date, member and rain_mm; labels are categories."""
        runs = [*self.tests, *(future.series for future in self.futures)]
        labels = [run.timeline.labels for run in runs]
        stations, names = list(runs[0].depths), [run.name for run in runs]
        dates = pd.Categorical(np.concatenate(labels), ordered=True)
        run_codes = np.repeat(np.arange(len(runs)), list(map(len, labels)))
        members = runs[0].depths[stations[0]].shape[1]

        def for_every_row(steps: pd.Categorical) -> pd.Categorical:
            codes = np.tile(steps.codes.repeat(members), len(stations))
            return pd.Categorical.from_codes(codes, dtype=steps.dtype)

        rain = np.concatenate([run.depths[station] for station in stations for run in runs]).ravel()
        columns = {
            "station": pd.Categorical(stations, stations, True).repeat(len(dates) * members),
            "run": for_every_row(pd.Categorical.from_codes(run_codes, pd.Index(names), True)),
            "date": for_every_row(dates),
            "member": np.tile(np.arange(1, members + 1, dtype=np.int32), len(rain) // members),
            "rain_mm": rain.round(3),
        }
        return pd.DataFrame(columns, copy=False)


OUTSIDE_COLUMNS = ["station", "run", "field", "share"]
ANY_FIELD = "any"


def outside_range(
    seen: Mapping[str, FloatArray], future: Mapping[str, FloatArray]
) -> dict[str, float]:
    """Return the share of steps on which each field, and any, passes what was `seen`."""
    beyond = {
        name: (values < np.nanmin(seen[name])) | (values > np.nanmax(seen[name]))
        for name, values in future.items()
    }
    beyond[ANY_FIELD] = np.any(list(beyond.values()), axis=0)
    return {name: float(each.mean()) for name, each in beyond.items()}
