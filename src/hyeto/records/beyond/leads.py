"""Which step each row of guidance describes, and at which lead it was known.

A forecast is issued when the gauge's rain day ends, so a run belongs to the rain day in which it
came out. Its lead is the number of steps from that day to the one that it describes.
"""

import re
from typing import NamedTuple, Self

import msgspec
import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.days import DAY_S, HOUR_S, MONTH_S, first_days, months_of
from hyeto.records.options import ReadOptions
from hyeto.records.record import Record
from hyeto.records.tables.cells import Kind, read_numbers
from hyeto.records.tables.clocks import (
    Timing,
    day_end_s,
    day_end_text,
    named_zone,
    on_wall,
    time_rows,
)
from hyeto.records.tables.dates import Dates, read_dates
from hyeto.records.tables.names import fold
from hyeto.records.tables.table import Table

# From a global model's initial time until its run can be downloaded.
RUN_DELAY_S = 6 * HOUR_S
_LEAD = r"(forecast )?(lead ?(time)?|horizon|step)( (in )?(days?|d|months?|hours?|hrs?|h))?"
_ISSUED = r"(date |forecast )?(issued?|published|made)( (at|on|date|time|datetime|utc))*"
_STARTED = r"(model |forecast )?(init\w*|run|base|reference|reftime|origin)( (date|time|utc))*"


class RainDay(NamedTuple):
    """When the gauge's day ends, and by how many days that is after the date which it is given."""

    options: ReadOptions
    days_late: int
    stated: bool

    @classmethod
    def of(cls, record: Record, options: ReadOptions) -> Self:
        """Return the rain day that the user gives, or else the one that the record states."""
        stated = record.data.attrs.get("day_ends", "")
        found = re.match(r"(\d\d:\d\d) (UTC\S*|\w+/[\w/+-]+|[+-][\d:]+)?", stated)
        if options.day_ends or not found:
            return cls(options, 0, bool(options.day_ends))
        zone = found[2] or options.timezone
        options = msgspec.structs.replace(options, day_ends=found[1], timezone=zone)
        return cls(options, int("next day" in stated), True)

    def __str__(self) -> str:
        date = "the next day" if self.days_late else "the date"
        zone = self.options.timezone or "as written"
        return f"{day_end_text(self.options.day_ends)} {zone} on {date}"

    def holding(self, times: Dates, delay_s: int) -> IntArray:
        """Return the rain day that is under way a while after each time."""
        wall = times.wall + delay_s
        if self.options.timezone and np.isfinite(times.offsets).all():
            wall = on_wall(wall - times.offsets.astype(np.int64), named_zone(self.options.timezone))
        return (wall - day_end_s(self.options.day_ends)) // DAY_S + 1 - self.days_late


class Runs(NamedTuple):
    """A table's runs: their `lead`, or the `times` at which they started or came out."""

    columns: list[str]
    lead: FloatArray | None = None
    lead_in_hours: bool = False
    times: Dates | None = None
    delay_s: int = 0

    @property
    def codes(self) -> FloatArray | int:
        """A value that is the same on the rows of one series."""
        if self.times is not None:
            return self.times.wall.astype(float)
        return 0 if self.lead is None or self.lead_in_hours else self.lead

    def starts(self, dates: Dates, timing: Timing) -> FloatArray | IntArray | float:
        """Return a value that is the same on the rows of one run, or NaN if runs are not given."""
        if self.times is not None:
            return self.times.wall
        if self.lead is None:
            return np.nan
        if self.lead_in_hours:
            return dates.wall - self.lead * HOUR_S
        return (months_of(timing.days) if timing.interval_s == MONTH_S else timing.days) - self.lead


def run_columns(table: Table) -> list[str]:
    return [name for pattern in (_LEAD, _ISSUED, _STARTED) for name in _named(table, pattern)]


def runs_of(table: Table, options: ReadOptions, notes: list[str]) -> Runs:
    """Return the leads and the times of issue that a table's columns give."""
    runs = Runs(run_columns(table))
    for name in _named(table, _LEAD)[:1]:
        in_hours = bool(re.search(r"\b(hours?|hrs?|h)$", fold(name)))
        runs = runs._replace(lead=_leads(table, name), lead_in_hours=in_hours)
    issued = _named(table, _ISSUED)
    for name in (issued or _named(table, _STARTED))[:1]:
        times = read_dates(table, name, options.date_format, notes)
        if (unknown := np.isnan(times.days)).any():
            message = f"{name!r} is not a date here. Say when the run came out."
            raise table.error(message, int(unknown.argmax()))
        runs = runs._replace(times=times, delay_s=0 if issued else RUN_DELAY_S)
    return runs


def _named(table: Table, pattern: str) -> list[str]:
    return [name for name in table.names if re.fullmatch(pattern, fold(name))]


def _leads(table: Table, name: str) -> FloatArray:
    numbers = read_numbers(table.frame[name].astype("str").str.replace(r" ?days?$", "", regex=True))
    if (wrong := (numbers.kinds != Kind.NUMBER) | (numbers.values % 1 != 0)).any():
        message = f"{name!r} is not a whole number here. Give the days or months ahead, from 1."
        raise table.error(message, int(wrong.argmax()))
    return numbers.values


def dates_from_runs(runs: Runs, monthly: bool) -> Dates | None:
    """Return the dates described, for a table that gives only the run and the lead."""
    if runs.times is None or runs.lead is None:
        return None
    if runs.lead_in_hours:
        valid = Dates.of_seconds(runs.times.wall + runs.lead * HOUR_S)
        return valid._replace(offsets=runs.times.offsets)
    if monthly:
        months = months_of(runs.times.days) + runs.lead.astype(np.int64)
        return Dates.of_days(first_days(months).astype(float))
    return Dates.of_days(runs.times.days + runs.lead)


def time_guidance(
    table: Table, dates: Dates, series: IntArray, columns: list[str], day: RainDay, monthly: bool
) -> Timing:
    """Return the rain day or the month of each row; `series` tells repeated dates apart."""
    days = dates.days.astype(np.int64)
    months = months_of(days)
    one_a_month = len(np.unique(days)) == len(np.unique(months))
    if monthly:
        if not one_a_month:
            raise table.error("the record is monthly, and this is not. Give monthly guidance.")
        return Timing(MONTH_S, first_days(months), {})
    if dates.monthly or (one_a_month and len(np.unique(months)) > 2):
        raise table.error("this guidance is monthly, and the record daily. Add --step month.")
    if np.ptp(dates.seconds) <= HOUR_S and len(np.unique(dates.wall)) == len(np.unique(days)):
        return Timing(DAY_S, days, {})
    timing = time_rows(table, dates, series, columns, day.options)
    return timing._replace(days=timing.days - day.days_late) if timing.clock else timing


def leads_of(runs: Runs, timing: Timing, day: RainDay) -> tuple[IntArray, FloatArray]:
    """Return each row's lead, and a number that is higher for the later of two runs."""
    if runs.times is not None:
        timed = runs.times.seconds.any()
        out = day.holding(runs.times, runs.delay_s) if timed else runs.times.days.astype(np.int64)
        monthly = timing.interval_s == MONTH_S
        lead = months_of(timing.days) - months_of(out) if monthly else timing.days - out
        return lead, runs.times.wall.astype(float)
    if runs.lead is None:
        return np.ones(len(timing.days), dtype=np.int64), np.zeros(len(timing.days))
    if runs.lead_in_hours:
        until_end = runs.lead * HOUR_S - RUN_DELAY_S + timing.clock.get("closes", 0)
        return (until_end // max(timing.interval_s, DAY_S)).astype(np.int64), -runs.lead
    return runs.lead.astype(np.int64), -runs.lead
