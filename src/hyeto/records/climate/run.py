"""The fields of a reanalysis or of a climate model's run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.climate.calendars import Timeline, step_number
from hyeto.records.days import DAY_S
from hyeto.records.months import LEAST_SHARE_FOR_A_MEAN
from hyeto.records.tables.units import CHOICES, MM, unit_in

MODEL_RAIN = "pr"
"""The name of the model's own rain, which is in mm per day even in a monthly run."""


@dataclass(frozen=True, eq=False)
class Run:
    """Fields as steps by the record's stations, NaN in gaps, with the `units` that were stated.

    `source` names the files in messages. `name` is the run's in results. `model` and `scenario`
    come from a file's attributes, and are empty without any. `rain_column` is the file's own name
    for the rain.
    """

    source: str
    name: str
    timeline: Timeline
    fields: Mapping[str, FloatArray]
    units: Mapping[str, str]
    model: str = ""
    scenario: str = ""
    rain_column: str = MODEL_RAIN

    @classmethod
    def of_rows(
        cls,
        source: str,
        name: str,
        calendar: str,
        dates: Sequence[IntArray],
        fields: Mapping[str, FloatArray],
        units: Mapping[str, str],
    ) -> Self:
        """Lay out rows by their year, month and day. Several rows a day are averaged."""
        year, month, day = dates
        numbers = step_number(calendar, year, month, day)
        months = step_number("month", year, month, 1)
        if not fields or not len(numbers):
            raise InputError(f"{source}: it holds no field of numbers. Give another file.")
        # The days that a row covers, which is a fraction if rows come several times a day.
        days: IntArray | float = len(np.unique(numbers)) / len(numbers)
        if len(np.unique(months)) == len(np.unique(numbers)) > 1:
            following = step_number(calendar, year + month // 12, month % 12 + 1, 1)
            days = (following - step_number(calendar, year, month, 1))[:, None]
            calendar, numbers = "month", months
        timeline = Timeline.spanning(calendar, numbers)
        limits.check_values(source, timeline.size * sum(x.shape[1] for x in fields.values()))
        if MODEL_RAIN in fields:
            rate = _mm_per_day(fields[MODEL_RAIN], units.get(MODEL_RAIN, ""), days, source)
            fields, units = {**fields, MODEL_RAIN: rate}, {**units, MODEL_RAIN: "mm/day"}
        means = {key: _means(values, numbers, timeline) for key, values in fields.items()}
        return cls(source, name, timeline, means, units)

    def __getitem__(self, rows: slice) -> Self:
        fields = {name: values[rows] for name, values in self.fields.items()}
        return replace(self, timeline=self.timeline[rows], fields=fields)

    def in_years(self, first: int, last: int) -> Self:
        return self[self.timeline.rows_between((first, 1, 1), (last, 12, 31))]

    def monthly(self) -> Self:
        """Return the means of the months that have most of their days."""
        months = step_number("month", *self.timeline.parts)
        timeline, fields = Timeline.spanning("month", months), {}
        for name, values in self.fields.items():
            known = np.add.reduceat(~np.isnan(values), np.unique(months, return_index=True)[1])
            enough = known >= LEAST_SHARE_FOR_A_MEAN * timeline.days[:, None]
            fields[name] = np.where(enough, _means(values, months, timeline), np.nan)
        return replace(self, timeline=timeline, fields=fields)

    def on(self, timeline: Timeline) -> Self:
        """Return the run on other steps, date by date, of its own calendar or the real one."""
        numbers = step_number(timeline.calendar, *self.timeline.parts)
        fields = {name: _means(values, numbers, timeline) for name, values in self.fields.items()}
        return replace(self, timeline=timeline, fields=fields)

    def overlaps(self, other: Self) -> bool:
        """Say whether both hold some field at the same time."""
        ours, theirs = self.timeline, other.timeline
        apart = max(ours.first, theirs.first) >= min(ours.numbers[-1], theirs.numbers[-1])
        return not apart and not self.fields.keys().isdisjoint(other.fields)

    def joined(self, other: Self) -> Self:
        """Return the run with another piece's dates and fields. Where both have one, ours stays."""
        calendar = self.timeline.calendar
        if other.timeline.calendar != calendar:
            raise InputError(
                f"{other.source} has the calendar {other.timeline.calendar}, and {self.source} has "
                f"{calendar}. Give the files of one run, on one calendar."
            )
        check_units(self, other, list(self.fields))
        span = Timeline.spanning(calendar, np.append(self.timeline.numbers, other.timeline.numbers))
        fields = dict(self.on(span).fields)
        for name, values in other.on(span).fields.items():
            ours = fields.get(name, values)
            fields[name] = np.where(np.isnan(ours), values, ours)
        source = self.source.removesuffix(" and others") + " and others"
        units = {**other.units, **self.units}
        return replace(self, source=source, timeline=span, fields=fields, units=units)


def check_units(run: Run, other: Run, names: Sequence[str]) -> None:
    """Refuse two parts of one model's output that state different units for a field."""
    for name in names:
        ours, theirs = run.units.get(name), other.units.get(name)
        if ours and theirs and _plain(ours) != _plain(theirs):
            raise InputError(
                f"{other.source}: {name!r} is in {theirs}, but in {ours} in {run.source}. "
                "Convert one of them, so that the units agree."
            )


def _plain(unit: str) -> str:
    return "".join(filter(str.isalnum, unit.replace("/s", "s-1").lower()))


def _means(values: FloatArray, numbers: IntArray, timeline: Timeline) -> FloatArray:
    return pd.DataFrame(values).groupby(numbers).mean().reindex(timeline.numbers).to_numpy(float)


def _mm_per_day(values: FloatArray, label: str, days: IntArray | float, source: str) -> FloatArray:
    unit = unit_in(label) if label else MM
    if unit is None:
        raise InputError(
            f"{source}: the rain, {MODEL_RAIN!r}, has the units {label!r}. Give it in {CHOICES}."
        )
    # Models' numerics leave specks of negative rain.
    return np.maximum(values, 0) * (unit.mm_in(days * DAY_S) / days)
