"""Quality checks on a rain record. They describe what looks wrong; only faults.py acts on it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from hyeto.records.quality.gauge import Flag, Gauge
from hyeto.records.quality.shifts import mean_step, unit_changes
from hyeto.records.quality.spells import false_zeros, gaps
from hyeto.records.quality.values import copies, repeats, suspect_values
from hyeto.records.quality.weekends import weekend_accumulations
from hyeto.records.record import RAIN, Finding, Record

KEPT = "kept; check it against the source"
LEFT_MISSING = "left missing; never counted as zero"

# Each check sees the record without what the earlier ones flagged, so that one fault is reported
# once: a year of false zeros is not also a step in the mean.
_CHECKS = (repeats, copies, false_zeros, unit_changes, suspect_values)


def findings_of(record: Record) -> pd.DataFrame:
    """Return the columns station, first, last, finding and action.

    For each station, what was kept but looks wrong comes first, then what the reader found, then
    the gaps. A finding's text starts with its kind.
    """
    from_reader = defaultdict(list)
    for finding in record.findings:
        from_reader[finding.station].append(finding)
    calendar, dates = Gauge.on_calendar_of(record), record.dates.to_numpy()
    rows: list[tuple] = []
    for station, rain in zip(record.stations, record.data[RAIN].data.T, strict=True):
        gauge = calendar.holding(rain)
        rows += [(station, dates[a], dates[b], text, KEPT) for a, b, text in _doubts(gauge)]
        rows += from_reader.pop(station, [])
        rows += [(station, dates[a], dates[b], text, LEFT_MISSING) for a, b, text in gaps(gauge)]
    rows += [finding for unread in from_reader.values() for finding in unread]
    types = {"first": "datetime64[s]", "last": "datetime64[s]"}
    return pd.DataFrame(rows, columns=Finding._fields).astype(types)


def _doubts(gauge: Gauge) -> Iterator[Flag]:
    for check in _CHECKS:
        rain = gauge.rain.copy()
        for flag in check(gauge):
            rain[flag.first : flag.last + 1] = np.nan
            yield flag
        gauge = gauge.holding(rain)
    yield from mean_step(gauge)
    yield from weekend_accumulations(gauge)
