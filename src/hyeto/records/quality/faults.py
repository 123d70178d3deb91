"""Leaving out faults that last for years, which a model would take for the climate.

Anything shorter stays, since a real drought or a freak season can look the same.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.records.quality.gauge import Flag, Gauge
from hyeto.records.quality.shifts import unit_changes
from hyeto.records.quality.spells import false_zeros
from hyeto.records.record import RAIN, Finding, Record

LEFT_OUT = "left out; correct it in the file"

_YEARS_OF_ZEROS, _YEARS_IN_ANOTHER_UNIT = 1, 2
# Where it is wet less often than this, a rainless year may be true.
_FEWEST_WET_A_YEAR = {"day": 20, "month": 6}
_TYPICAL_WET_MM = {"day": 7, "month": 70}


def without_long_faults(record: Record, until: int) -> Record:
    """Return the record with a gap, a finding and a note for each long fault up to a step.

    No later value is looked at or changed.
    """
    return _without(record, 0, min(until, len(record) - 1), blank=True)


def naming_later_faults(record: Record, until: int) -> Record:
    """Add findings and notes for the faults after a step. Forecasts then could not have known."""
    return _without(record, until + 1, len(record) - 1, blank=False)


def _without(record: Record, start: int, until: int, blank: bool) -> Record:
    """Judge the steps up to `until`, and act on those from `start`."""
    if until < start:
        return record
    rain, calendar = record.data[RAIN].data, Gauge.on_calendar_of(record.between(0, until + 1))
    found = [
        (at, flag._replace(first=max(flag.first, start)))
        for at in range(len(record.stations))
        for flag in _faults(calendar.holding(rain[: until + 1, at]), int(record.steps_per_year))
        if flag.last >= start
    ]
    if not found:
        return record
    rain, findings, notes = rain.copy(), [], []
    for at, flag in found:
        station, (first, last) = record.stations[at], record.dates[[flag.first, flag.last]]
        if blank:
            rain[flag.first : flag.last + 1, at] = np.nan
        findings.append(Finding(station, first, last, flag.text, LEFT_OUT))
        notes.append(f"{station}: {first:%Y-%m-%d} to {last:%Y-%m-%d} is left out: {flag.text}.")
    return replace(
        record.with_values({RAIN: rain}),
        findings=(*findings, *record.findings),
        notes=(*notes, *record.notes),
    )


def _faults(gauge: Gauge, year: int) -> Iterator[Flag]:
    rain = gauge.rain.copy()
    for flag in false_zeros(gauge):
        inside, others = _split(rain, flag)
        wet_a_year = year * np.count_nonzero(others) / max(len(others), year)
        if len(inside) >= _YEARS_OF_ZEROS * year and wet_a_year >= _FEWEST_WET_A_YEAR[gauge.step]:
            rain[flag.first : flag.last + 1] = np.nan
            yield flag
    for flag in unit_changes(gauge.holding(rain)):
        inside, others = _split(rain, flag)
        if min(len(inside), len(others)) < _YEARS_IN_ANOTHER_UNIT * year:
            continue
        # The check places each change only to within a month or so.
        margin, end = year // 6, len(rain) - 1
        if _oddness(inside, gauge.step) >= _oddness(others, gauge.step):
            yield Flag(max(flag.first - margin, 0), min(flag.last + margin, end), flag.text)
            continue
        # The check points to the shorter part, but it is the rest that is not in mm.
        text = "step change in the unit: these amounts look less like mm than the others do"
        if flag.first > margin:
            yield Flag(0, flag.first + margin, text)
        if flag.last < end - margin:
            yield Flag(flag.last - margin, end, text)
        return


def _split(rain: FloatArray, flag: Flag) -> tuple[FloatArray, FloatArray]:
    """Return the known values inside a flagged span, and outside it."""
    inside, known = np.zeros(len(rain), bool), ~np.isnan(rain)
    inside[flag.first : flag.last + 1] = True
    return rain[inside & known], rain[~inside & known]


def _oddness(rain: FloatArray, step: str) -> float:
    """Return how far the mean wet depth is from that of a middling climate, as a log ratio."""
    return abs(float(np.log(rain[rain > 0].mean() / _TYPICAL_WET_MM[step])))
