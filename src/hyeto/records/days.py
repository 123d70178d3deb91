"""Days and months as whole numbers, both counted from January 1970."""

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray

HOUR_S = 3600
DAY_S = 24 * HOUR_S
MONTH_S = 30 * DAY_S  # Marks the step of a monthly table, whatever its months' lengths.


def first_days(months: IntArray) -> IntArray:
    """Return the first day of each month, both counted from 1970."""
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def months_of(days: IntArray | FloatArray) -> IntArray:
    return days.astype(np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def month_lengths(months: IntArray) -> IntArray:
    return first_days(months + 1) - first_days(months)


def month_starts(days: IntArray) -> IntArray:
    """Return the first day of the month that holds each day."""
    return first_days(months_of(days))


def month_ends(days: IntArray) -> IntArray:
    """Return the last day of the month that holds each day."""
    return first_days(months_of(days) + 1) - 1


def step_seconds(days: IntArray, interval_s: int) -> IntArray | int:
    """Return the length of each step: its month's own, if the steps are months."""
    return month_lengths(months_of(days)) * DAY_S if interval_s == MONTH_S else interval_s


def dates_of(days: IntArray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(days.astype("datetime64[D]").astype("datetime64[s]"))


def date_of(day: int) -> pd.Timestamp:
    return pd.Timestamp(np.datetime64(int(day), "D"))
