"""The step of a table, and the rain day to which each hourly or finer reading belongs."""

import contextlib
import datetime
import re
import zoneinfo
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.days import DAY_S, MONTH_S, month_starts
from hyeto.records.options import ReadOptions
from hyeto.records.tables.dates import Dates
from hyeto.records.tables.names import fold
from hyeto.records.tables.spellings import spell_clock, utc_offset
from hyeto.records.tables.stations import STATION_STRIDE, station_times
from hyeto.records.tables.table import Table

_ROWS_TO_SHOW_THE_STEP = 100_000
_STARTS = r"\b(start|begin\w*|from|inicio|debut|von|van)\b"


class Timing(NamedTuple):
    """The usual seconds between readings, and the day (or first of the month) of each row.

    Readings finer than a day also have `clock`: the `instant` at which each ends, in seconds of
    UTC, and the seconds since its rain day `opened` and until it `closes`.
    """

    interval_s: int
    days: IntArray
    clock: dict[str, IntArray]


def time_rows(
    table: Table, dates: Dates, stations: IntArray, columns: list[str], options: ReadOptions
) -> Timing:
    """Return the step of a table and where each row falls in it."""
    gaps = _gaps(dates, stations)
    zone = named_zone(options.timezone) if options.timezone else None
    if len(gaps) and not dates.monthly and np.median(gaps) < 0.8 * DAY_S:
        interval = int(np.median(gaps))
        instants, offsets = _instants(dates.wall, dates.offsets, stations, zone, table)
        stamped = "start" if re.search(_STARTS, fold(columns[0])) else table.dialect.stamped
        if (options.stamped or stamped) == "start":
            instants = instants + interval
        return _in_rain_days(instants, offsets, zone, day_end_s(options.day_ends), interval)
    days: IntArray = dates.days.astype(np.int64)
    if zone and np.isfinite(dates.offsets).all() and dates.seconds.any():
        days = on_wall(dates.wall - dates.offsets.astype(np.int64), zone) // DAY_S
    if dates.monthly or _are_months(np.round(gaps / DAY_S), table):
        return Timing(MONTH_S, month_starts(days), {})
    return Timing(DAY_S, days, {})


def day_end_s(day_ends: str | None) -> int:
    """Return the seconds after midnight at which the rain day ends; midnight is 24:00."""
    seconds = spell_clock(day_ends)[0] if day_ends else 0
    if not 0 <= seconds <= DAY_S:
        raise InputError(f"--day-ends {day_ends!r} is not a time of day. Write it as 09:00.")
    return int(seconds) or DAY_S


def day_end_text(day_ends: str | None) -> str:
    hours, minutes = divmod(day_end_s(day_ends) // 60, 60)
    return f"{hours:02}:{minutes:02}"


def named_zone(name: str) -> datetime.tzinfo:
    if re.fullmatch(r"(?i)(utc|gmt)? ?([+-](0?\d|1[0-4])(:?[0-5]\d)?)?", name):
        offset = utc_offset(f"utc{name}" if name[0] in "+-" else name) or 0
        return datetime.timezone(datetime.timedelta(seconds=offset))
    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"--timezone {name!r} is not known. Give a name such as Europe/Paris, or +01:00."
        ) from None


def _gaps(dates: Dates, stations: IntArray) -> IntArray:
    """Return the seconds between each station's successive times. Rows in order are sampled."""
    times = dates.take(slice(_ROWS_TO_SHOW_THE_STEP)).wall
    if 0.02 < np.mean(np.diff(times, append=0) < 0) < 0.98:
        times = dates.wall
    gaps = np.ediff1d(np.sort(station_times(stations[: len(times)], times), kind="stable"))
    return gaps[(gaps > 0) & (gaps < STATION_STRIDE // 2)]


def _are_months(gaps_days: FloatArray, table: Table) -> bool:
    if not len(gaps_days) or np.mean(gaps_days <= 1) > 0.05:
        return False
    usual = np.median(gaps_days)
    if np.mean(gaps_days >= 27) > 0.9 and gaps_days.min() < 360:
        return True
    if (len(gaps_days) > 3 or usual > 360) and np.mean(np.abs(gaps_days - usual) <= 1) > 0.8:
        raise table.error(
            f"the dates are about {usual:.0f} days apart, and a record must be monthly, daily or "
            "finer. If they were misread, pass --date or --date-format."
        )
    return False


def on_wall(instants: IntArray, zone: datetime.tzinfo) -> IntArray:
    """Return times in UTC as a zone's clocks show them, both in seconds since 1970."""
    times = pd.DatetimeIndex(instants.astype("datetime64[s]"), tz="UTC")
    return times.tz_convert(zone).tz_localize(None).asi8


def _in_zone(wall: IntArray, stations: IntArray, zone: datetime.tzinfo) -> pd.DatetimeIndex:
    """Place clock times in a zone; the hour that autumn repeats is summer time the first time."""
    first = ~pd.Index(station_times(stations, wall)).duplicated()
    times = pd.DatetimeIndex(wall.astype("datetime64[s]"))
    return times.tz_localize(zone, ambiguous=first, nonexistent="NaT")


def _instants(
    wall: IntArray,
    offsets: FloatArray,
    stations: IntArray,
    zone: datetime.tzinfo | None,
    table: Table,
) -> tuple[IntArray, IntArray]:
    """Return the times in UTC, and the offset of the file's clock at each."""
    stated = np.isfinite(offsets[0]) and np.isfinite(offsets).all()
    if not stated and not zone:
        return wall, np.zeros(1, dtype=np.int64)
    instants = wall - offsets.astype(np.int64) if stated else wall
    if zone and not stated:
        times = _in_zone(wall, stations, zone)
        if times.hasnans:
            raise table.error(
                f"this time did not exist in {zone}, where the clocks went forward. If the logger "
                "keeps one time all year, give its offset instead, as in --timezone +01:00.",
                int(times.isna().argmax()),
            )
        instants = times.asi8
    elif name := table.fact("timezone", r"\w+/[\w/-]+"):
        # A header gives one offset, but the times under it may follow the zone's clock changes.
        with contextlib.suppress(InputError):
            times = _in_zone(wall, stations, named_zone(name))
            if not times.hasnans and len(set(np.diff(times.asi8))) < len(set(np.diff(wall))):
                instants = times.asi8
    return instants, wall - instants


def _in_rain_days(
    instants: IntArray, offsets: IntArray, zone: datetime.tzinfo | None, ends_s: int, interval: int
) -> Timing:
    """Date each reading by the day on which its rain day ends."""
    if not zone and np.ptp(offsets) == 0:
        # All days are equally long.
        opened = instants + (offsets[0] + DAY_S - ends_s - 1)
        days = opened // DAY_S
        opened -= days * DAY_S - 1
        return Timing(
            interval, days, {"instant": instants, "opened": opened, "closes": DAY_S - opened}
        )
    first, last = instants.min() // DAY_S - 3, instants.max() // DAY_S + 3
    wall_ends = np.arange(first, last) * DAY_S + ends_s
    if zone:
        times = pd.DatetimeIndex(wall_ends.astype("datetime64[s]"))
        summer = np.ones(len(times), dtype=bool)
        ends = times.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward").asi8
    else:
        order = np.argsort(instants, kind="stable")
        wall = np.maximum.accumulate((instants + offsets)[order])
        nearest = np.searchsorted(wall, wall_ends).clip(max=len(wall) - 1)
        ends = wall_ends - offsets[order[nearest]]
    day = np.searchsorted(ends, instants)
    clock = {
        "instant": instants,
        "opened": instants - ends[day - 1],
        "closes": ends[day] - instants,
    }
    return Timing(interval, first + day, clock)
