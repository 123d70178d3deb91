"""What an outlook forecasts: each season's rain and, from days, its number of wet days."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.beyond.cpt_rain import seasonal_record
from hyeto.records.beyond.grids_reading import cpt_grids
from hyeto.records.beyond.predictors import Predictor
from hyeto.records.beyond.seasons import Season
from hyeto.records.days import months_of
from hyeto.records.months import days_of, monthly_rain, monthly_sums
from hyeto.records.options import ReadOptions
from hyeto.records.quality.faults import without_long_faults
from hyeto.records.reader import read
from hyeto.records.record import RAIN, Record

_SHORTEST_MONTH = 28


@dataclass(frozen=True, eq=False)
class Totals:
    """Monthly values on (month, station), or the `seasons` of a file, each at its last month."""

    record: Record
    rain: Predictor
    wet_days: Predictor | None
    wet_mm: float
    seasons: set[Season]

    @classmethod
    def read(
        cls,
        sources: list[Any],
        wet_mm: float = 1.0,
        /,
        *,
        issued: Any = None,
        stations: Any = None,
        predictors: Any = None,
        **options: Any,
    ) -> Self:
        """Read any record, or CPT files of seasons. The keywords are those of `read`."""
        opened = [cpt_grids(source) for source in sources]
        grids, seasons = [grid for grids in opened for grid in grids], set[Season]()
        in_months = all((grid.last - grid.first + 1 >= _SHORTEST_MONTH).all() for grid in grids)
        if grids and all(opened) and in_months:
            whole, seasons = seasonal_record(grids, ReadOptions.of(**options))
            sources = [whole]
        record = read(sources, issued=issued, stations=stations, predictors=predictors, **options)
        return cls.from_record(record, wet_mm, seasons)

    def without_long_faults(self) -> Self:
        record = without_long_faults(self.record, len(self.record))
        return (
            self if record is self.record else self.from_record(record, self.wet_mm, self.seasons)
        )

    @classmethod
    def from_record(cls, record: Record, wet_mm: float, seasons: set[Season]) -> Self:
        days, rain = days_of(record), record.data[RAIN].data
        first, wet_days = int(months_of(days)[0]), None
        if record.step == "day":
            wet = np.where(np.isnan(rain), np.nan, rain >= wet_mm)
            wet_days = Predictor("", True, first, monthly_sums(days, wet))
            rain = monthly_rain(record)
        return cls(record, Predictor("", True, first, rain), wet_days, wet_mm, seasons)

    @property
    def last_month(self) -> int:
        """The last month with any rain value."""
        known = np.isfinite(self.record.data[RAIN].data).any(axis=1)
        return int(months_of(days_of(self.record)[known])[-1])

    def of(self, months: Predictor, season: Season, years: IntArray) -> FloatArray:
        """Return a season's totals on (year, station); NaN unless all its months are known."""
        steps = season.starts(years)[:, None] + np.arange(season.length)
        if season in self.seasons:
            return months.at(steps[:, -1])
        within = {Season(month % 12, 1) for month in steps[0].tolist()}
        if self.seasons and not within <= self.seasons:
            held = ", ".join(map(str, sorted(self.seasons)))
            raise InputError(f"Cannot forecast {season}: the file holds {held}. Choose from those.")
        return months.at(steps).sum(axis=1)
