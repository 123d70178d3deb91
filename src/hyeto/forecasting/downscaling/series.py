"""What downscaling gives, by either route."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.records.climate.calendars import Timeline


@dataclass(frozen=True)
class Series:
    """A run's rain at each station, in mm per step, as steps by members."""

    name: str
    timeline: Timeline
    depths: dict[str, FloatArray]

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

    def table(self) -> pd.DataFrame:
        """Return the columns station, run, date, member and rain_mm; labels are categories."""
        runs = [*self.tests, *(future.series for future in self.futures)]
        labels = [run.timeline.labels for run in runs]
        names = {
            "station": pd.Index(list(runs[0].depths)),
            "run": pd.Index([run.name for run in runs]),
            "date": pd.Index(sorted(set().union(*labels))),
        }
        parts = []
        for place, station in enumerate(names["station"]):
            for at, (run, dates) in enumerate(zip(runs, labels, strict=True)):
                steps, members = run.depths[station].shape
                codes = place, at, names["date"].get_indexer(dates).repeat(members)
                part = dict(zip(names, codes, strict=True))
                part["member"] = np.tile(np.arange(1, members + 1, dtype=np.int32), steps)
                parts.append(pd.DataFrame(part | {"rain_mm": run.depths[station].ravel().round(3)}))
        table = pd.concat(parts, ignore_index=True)
        for column, index in names.items():
            table[column] = pd.Categorical.from_codes(table[column], index, ordered=True)
        return table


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
