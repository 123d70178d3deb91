"""Rain and other weather on (time, station), on a complete calendar."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import xarray as xr

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.beyond.guidance import Guidance
from hyeto.records.options import Step

RAIN = "rain_mm"
GAUGES_ARE_PREDICTORS = "A basin's weightiest gauges are also its predictors."
RESERVED = (RAIN, "time", "date", "station", "latitude", "longitude")


def on_grid(values: np.ndarray) -> xr.Variable:
    """Label values on (time, station), or one per station, without the checks that import Dask."""
    return xr.Variable(("time", "station")[-values.ndim :], values, fastpath=True)


class Finding(NamedTuple):
    """Something noticed in a record, between two dates, and what was done about it."""

    station: str
    first: pd.Timestamp | None
    last: pd.Timestamp | None
    finding: str
    action: str


class Accumulation(NamedTuple):
    """A total over several days, which are all missing as daily rain."""

    station: str
    first: pd.Timestamp
    last: pd.Timestamp
    rain_mm: float


@dataclass(frozen=True, eq=False)
class Record:
    """One gauge or many.

    `data` holds `rain_mm` and the other variables as floats on (time, station). Every day, or
    every month dated the 1st, has a row, and a gap is NaN. `latitude` and `longitude` are
    coordinates on `station` where known. `notes` are assumptions that users must see, such as
    the unit or a column left out; `sources` are the files read. Where the stations are basins,
    `outlines` has their shapes in degrees. `left_out` says why a station could not be read.
    `encoding` is the code page that the user gave, which holds for the files read beside it too.
    """

    data: xr.Dataset
    step: Step
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()
    accumulations: tuple[Accumulation, ...] = ()
    guidance: Guidance | None = None
    outlines: Mapping[str, Any] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None

    def __len__(self) -> int:
        return self.data.sizes["time"]

    @property
    def stations(self) -> list[str]:
        return [str(name) for name in self.data.variables["station"].data]

    @property
    def predictors(self) -> list[str]:
        """The variables other than rain."""
        return [str(name) for name in self.data.data_vars if name != RAIN]

    @cached_property
    def dates(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.data.variables["time"].data)

    @property
    def steps_per_year(self) -> float:
        return 365.25 if self.step == "day" else 12

    def values(self, variable: str = RAIN) -> FloatArray:
        """Return one variable of a one-station record."""
        return self.data.variables[variable].data.squeeze(axis=1)

    def select(self, station: str) -> Self:
        """Return the record of one station."""
        findings = tuple(found for found in self.findings if found.station == station)
        data, guidance = self.data.sel(station=[station]), self.guidance
        if guidance:
            own = np.isin(guidance.data["station"].data, ["", station])
            guidance = replace(guidance, data=guidance.data.isel(row=own))
        outlines = {station: self.outlines[station]} if self.outlines else {}
        return replace(self, data=data, findings=findings, guidance=guidance, outlines=outlines)

    def between(self, start: int, stop: int) -> Self:
        """Return the steps from `start` up to but not including `stop`."""
        return replace(self, data=self.data.isel(time=slice(start, stop)))

    def with_values(self, grids: Mapping[str, FloatArray]) -> Self:
        """Return the record with these variables, each on (time, station), added or replaced."""
        return replace(self, data=self.data.assign({k: on_grid(x) for k, x in grids.items()}))

    def date_at(self, steps: IntArray) -> pd.DatetimeIndex:
        """Return the dates of steps counted from the first, beyond the record's ends too."""
        return pd.DatetimeIndex((self._start + steps).astype("datetime64[s]"))

    def step_at(self, date: pd.Timestamp) -> int:
        """Return the step that holds a date, which may lie outside the record."""
        return int(self.steps_at(np.array(date.to_datetime64())))

    def steps_at(self, dates: np.ndarray) -> IntArray:
        return (dates.astype(self._start.dtype) - self._start).astype(int)

    def to_frame(self) -> pd.DataFrame:
        """Return the columns station, date, rain_mm and then the other variables."""
        frame = self.data[[RAIN, *self.predictors]].reset_coords(drop=True)
        return (
            frame.to_dataframe(["station", "time"]).rename_axis(["station", "date"]).reset_index()
        )

    @cached_property
    def _start(self) -> np.datetime64:
        unit = "D" if self.step == "day" else "M"
        return self.dates[0].to_datetime64().astype(f"datetime64[{unit}]")
