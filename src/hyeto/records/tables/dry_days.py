"""Diaries and logs of bucket tips, which have an entry only when it rains."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.findings import Fault
from hyeto.records.tables.readings import Readings

_SHORTEST_OUTAGE_DAYS = 60


def with_dry_days(readings: Readings) -> Readings:
    """Return daily readings with 0 on the days between a station's rows, but not in an outage."""
    rows, faults = [readings.rows], list(readings.faults)
    for station, column in readings.rows.groupby("station")["day"]:
        days = np.unique(column)
        absent = np.setdiff1d(np.arange(days[0], days[-1]), days)
        silent = pd.DataFrame({"station": station, "day": absent, "rain": 0.0, "span": 1})
        out = _are_outages(days)[np.searchsorted(days, absent) - 1]
        rows.append(silent[~out])
        finding = "no entry for far longer than this gauge's dry spells"
        faults.append(Fault.on(silent[out], finding, "taken as an outage, and left missing"))
    filled = pd.concat(rows, ignore_index=True)
    weather = readings.weather.reset_index(drop=True).reindex(filled.index)
    return replace(readings, rows=filled, weather=weather, faults=faults)


def _are_outages(days: IntArray) -> BoolArray:
    """Mark the silences between days that are twice as long as one of every other year."""
    silences = np.diff(days)
    rank = max(2, int(np.ptp(days)) // (2 * 365))
    usual = np.sort(silences)[-rank] if len(silences) >= rank else 0
    return silences > max(_SHORTEST_OUTAGE_DAYS, 2 * usual)


def check_has_dry_days(rain: FloatArray, source: str) -> None:
    """Refuse daily rain on (time, station) that has many short gaps where dry days should be."""
    if (rain == 0).any():
        return
    missing = np.isnan(rain)
    gaps = np.count_nonzero(missing[1:] & ~missing[:-1])
    if missing.mean() > 0.2 and gaps > max(5, 0.1 * np.count_nonzero(~missing)):
        raise InputError(
            f"{source}: no day is dry, and {missing.mean():.0%} are blank or absent. Pass "
            "--blank dry if only rain was written down, or else --blank missing."
        )
