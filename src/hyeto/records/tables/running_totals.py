"""Counters, and totals of the month or year so far, as the rain of each step."""

import re

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.days import DAY_S, HOUR_S, MONTH_S, month_starts
from hyeto.records.tables.clocks import Timing
from hyeto.records.tables.names import fold, mentions_rain
from hyeto.records.tables.table import Table

RUNNING = r"cumul|\bacc?um|counter|running|to date|so far"
# Shares of the steps that follow a value above zero. A total falls only when it is reset, and
# holds still while it is dry.
_MOST_FALLS, _LEAST_STILL = 0.12, 0.2
_ROUNDING = 1e-7
_ALIKE = 0.9  # Short of 1, since a reset that rain follows at once does not show.
_ROWS_TO_JUDGE, _FEWEST_STEPS = 50_000, 20


def rises_of_total(
    table: Table, name: str, values: FloatArray, stations: IntArray, timing: Timing
) -> FloatArray | None:
    """Return the rain of each step if a column is a running total, and otherwise None."""
    clock, named = timing.clock, bool(re.search(RUNNING, fold(name)))
    hours = re.search(r"\b(3|6|12|24) (h|hrs?|hours?)\b", fold(name))
    if clock and hours and int(hours[1]) * HOUR_S > timing.interval_s:
        raise _overlapping(table, name)
    if (timing.interval_s == MONTH_S and not named) or _often_stops(values, stations):
        return None

    times = clock.get("instant", timing.days)
    order = np.lexsort((times, stations))
    totals, days = values[order], timing.days[order]
    rises = np.diff(totals, prepend=np.nan)
    rises[1:][(np.diff(stations[order]) != 0) | (np.diff(times[order]) == 0)] = np.nan
    if not _is_total(totals, rises, named, logged=bool(clock)):
        return None
    if timing.interval_s == DAY_S:
        rises[1:][np.diff(days) > 1] = np.nan

    resets = rises < -_ROUNDING
    slips = resets & (totals > -rises)  # Falls that leave over half of the total standing.
    if slips.sum() > max(3, resets.sum() / 3):
        raise _overlapping(table, name)
    if resets.any():
        # A daily or monthly reset does not show as a fall if more rain follows it at once.
        phase = clock["opened"][order] if clock else days - month_starts(days)
        at_usual_time = phase == np.bincount(phase[resets]).argmax()
        if resets.sum() > 0.5 * np.count_nonzero(at_usual_time & (totals > rises)):
            resets |= at_usual_time
    # A counter that slips back a little has not started again from zero.
    totals[slips & (totals > np.nanmax(rises))] = np.nan
    rain = np.empty_like(values)
    rain[order] = np.round(np.where(resets, totals, rises.clip(0)), 9)
    return rain


def is_total_of(name: str, column: FloatArray, rain: FloatArray) -> bool:
    """Say whether a variable on (time, station) is the rain so far, in any unit."""
    rises = np.diff(column, axis=0)
    if np.count_nonzero(rises < -_ROUNDING) > _MOST_FALLS * np.count_nonzero(column > 0):
        return False
    if re.search(RUNNING, fold(name)) and mentions_rain(name):
        return True
    known = (rises >= 0) & np.isfinite(rain[1:])
    if np.count_nonzero(rises > 0) < _FEWEST_STEPS or np.count_nonzero(known) < _FEWEST_STEPS:
        return False
    with np.errstate(invalid="ignore", divide="ignore"):
        return bool(np.corrcoef(rises[known], rain[1:][known])[0, 1] > _ALIKE)


def _often_stops(values: FloatArray, stations: IntArray) -> bool:
    """Say from the first rows whether rain often gives way to zero, which spares sorting all."""
    head = values[np.argsort(stations[:_ROWS_TO_JUDGE], kind="stable")]
    wet = head[:-1] > 0
    return bool(np.count_nonzero(wet & (head[1:] == 0)) > _MOST_FALLS * np.count_nonzero(wet))


def _is_total(totals: FloatArray, rises: FloatArray, named: bool, logged: bool) -> bool:
    """Judge by the changes after rain. A name or a logger makes a total likely beforehand."""
    changes = rises[1:][(totals[:-1] > 0) & np.isfinite(rises[1:])]
    ups, falls = np.count_nonzero(changes > _ROUNDING), np.count_nonzero(changes < -_ROUNDING)
    # Days that share a week's or a month's rain evenly hold still too, but fall as often as rise.
    fewest_ups = 3 if named or logged else 10 + 2 * falls
    return bool(
        len(changes) >= _FEWEST_STEPS
        and falls <= _MOST_FALLS * len(changes)
        and ups >= fewest_ups
        and (named or len(changes) - ups - falls >= _LEAST_STILL * len(changes))
    )


def _overlapping(table: Table, name: str) -> InputError:
    return table.error(
        f"{name!r} looks like a moving sum or a bucket's level, which would count the "
        "same rain many times. Give the rain of each step, and name that column with --rain."
    )
