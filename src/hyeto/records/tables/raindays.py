"""Hourly and finer readings, summed into rain days."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.days import DAY_S
from hyeto.records.findings import Fault
from hyeto.records.options import ReadOptions
from hyeto.records.tables.dry_days import with_dry_days
from hyeto.records.tables.duplicates import duplicate_faults
from hyeto.records.tables.names import fold
from hyeto.records.tables.readings import Readings
from hyeto.records.tables.stations import station_times

_STEADY_RUN = 12


def sum_to_days(readings: Readings, options: ReadOptions, notes: list[str]) -> Readings:
    """Return daily readings. A day with any reading missing has no total."""
    rows = readings.rows
    keys = station_times(rows["station"].to_numpy(), rows["instant"].to_numpy())
    if not (keys[1:] > keys[:-1]).all():
        order = np.lexsort((rows["rain"].notna(), keys))
        rows, keys = rows.iloc[order], keys[order]
    faults = list(readings.faults)
    gaps = np.diff(keys)
    irregular = np.count_nonzero(gaps > readings.interval_s * 3 // 2) > 0.1 * len(gaps)
    # A log of bucket tips has a row only when it rains.
    tips = irregular and not (rows["rain"] == 0).any()
    if tips:
        whole = rows["rain"].notna().to_numpy()
    else:
        if (repeated := np.r_[gaps == 0, False]).any():
            faults += duplicate_faults(readings, rows[repeated], _later_rain(rows, repeated), notes)
            rows, gaps = rows[~repeated], gaps[gaps > 0]
        whole = _covered(rows, gaps, readings.interval_s)
    stations, days = rows["station"].to_numpy(), rows["day"].to_numpy()
    starts = np.flatnonzero(np.r_[True, (days[1:] != days[:-1]) | (stations[1:] != stations[:-1])])
    daily = pd.DataFrame({"station": stations[starts], "day": days[starts]})
    totals = np.add.reduceat(rows["rain"].to_numpy(), starts).round(9)
    complete = np.logical_and.reduceat(whole, starts)
    if not complete.any() and rows["rain"].notna().any():
        raise InputError(
            f"{readings.source}: readings come about every {readings.interval_s / 60:g} minutes, "
            "but no day has all of them, so no day has a total. Give a longer or a daily record."
        )
    daily = daily.assign(rain=np.where(complete, totals, np.nan), span=1)
    part = daily[~complete & np.logical_or.reduceat(rows["rain"].notna().to_numpy(), starts)]
    faults.append(Fault.on(part, "readings cover only part of the day", "set to missing"))
    weather = _daily_weather(readings.weather, readings.rows, daily)
    readings = replace(readings, interval_s=DAY_S, rows=daily, weather=weather, faults=faults)
    if not tips or options.blank:
        return readings
    notes.append(f"{readings.source}: only rain is logged, so days with no row were taken as dry.")
    return with_dry_days(readings)


def _later_rain(rows: pd.DataFrame, repeated: BoolArray) -> FloatArray:
    return rows["rain"].mask(repeated).bfill().to_numpy()[repeated]


def _covered(rows: pd.DataFrame, gaps: IntArray, interval_s: int) -> BoolArray:
    """Say which readings have a value, and no hole between them and their neighbours in the day."""
    usual = gaps <= interval_s * 3 // 2
    if not usual.all():
        # A logger may be set to a longer interval for part of its life.
        runs = np.cumsum(np.diff(gaps, prepend=0) != 0)
        usual |= (np.bincount(runs)[runs] >= _STEADY_RUN) & (gaps <= DAY_S / 4)
    before = np.r_[False, usual] | (rows["opened"].to_numpy() <= interval_s)
    after = np.r_[usual, False] | (rows["closes"].to_numpy() < interval_s)
    return before & after & rows["rain"].notna().to_numpy()


def _daily_weather(weather: pd.DataFrame, rows: pd.DataFrame, daily: pd.DataFrame) -> pd.DataFrame:
    if not weather.shape[1]:
        return pd.DataFrame(index=daily.index)
    how = {
        name: next((word for word in ("max", "min") if word in fold(name).split()), "mean")
        for name in weather
    }
    return weather.groupby([rows["station"], rows["day"]]).agg(how).reset_index(drop=True)
