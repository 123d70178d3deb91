"""Keeping long faults out of training, where a model would take them for the climate."""

from dataclasses import replace

import numpy as np

from hyeto.records.quality.gauge import Gauge
from hyeto.records.quality.shifts import unit_changes
from hyeto.records.quality.spells import false_zeros
from hyeto.records.record import RAIN, Finding, Record

LEFT_OUT = "left out of training; check it against the source"


def without_long_faults(record: Record, until: int) -> Record:
    """Return the record with a gap for each year or more of false zeros, or of another unit.

    Only the steps up to `until` are judged or changed. Anything shorter stays, since a real
    drought or a freak season can look the same.
    """
    rain, year = record.data[RAIN].data, int(record.steps_per_year)
    calendar = Gauge.on_calendar_of(record.between(0, until + 1))
    findings: list[Finding] = []
    for at, station in enumerate(record.stations):
        for check in false_zeros, unit_changes:
            for first, last, text in check(calendar.holding(rain[: until + 1, at])):
                if np.count_nonzero(~np.isnan(rain[first : last + 1, at])) >= year:
                    rain = rain if findings else rain.copy()  # Most records need no copy.
                    rain[first : last + 1, at] = np.nan
                    start, end = record.dates[[first, last]]
                    findings.append(Finding(station, start, end, text, LEFT_OUT))
    if not findings:
        return record
    return replace(record.with_values({RAIN: rain}), findings=(*findings, *record.findings))
