"""Days summed to months."""

from dataclasses import replace

import numpy as np
import xarray as xr

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.days import dates_of, month_lengths, month_starts, months_of
from hyeto.records.record import RAIN, Record, on_grid

LEAST_SHARE_FOR_A_MEAN = 0.8


def sum_to_months(record: Record) -> Record:
    """Return monthly totals of rain and means of the other variables.

    A month has a total only if each of its days has a value or lies in a multi-day total that the
    month holds whole. A last month that the record does not finish is dropped.
    """
    days = days_of(record)
    grids = {name: monthly_means(days, record.data[name].data) for name in record.predictors}
    grids = {RAIN: monthly_rain(record), **grids}
    variables = {name: on_grid(grid) for name, grid in grids.items()}
    time = dates_of(np.unique(month_starts(days)))
    coords = {**record.data.drop_dims("time").coords.variables, "time": time}
    data = xr.Dataset(variables, coords, record.data.attrs)
    if not record.dates[-1].is_month_end:
        data = data.isel(time=slice(-1))
    if np.isnan(data[RAIN].data).all():
        raise InputError("No month has rain values for all its days. Leave out --step month.")
    return replace(record, data=data, step="month", accumulations=())


def days_of(record: Record) -> IntArray:
    """Return a record's dates as days since 1970."""
    return record.dates.to_numpy().astype("datetime64[D]").astype(np.int64)


def monthly_rain(record: Record) -> FloatArray:
    """Return the total of each month that a daily record touches, NaN unless it is whole."""
    return monthly_sums(days_of(record), _with_accumulations(record))


def monthly_sums(days: IntArray, values: FloatArray) -> FloatArray:
    sums, counts, lengths = _sums(days, values)
    return np.where(counts == lengths, sums.round(9), np.nan)


def monthly_means(days: IntArray, values: FloatArray) -> FloatArray:
    """Return the mean of each month that the days touch, NaN unless most of it is known."""
    sums, counts, lengths = _sums(days, values)
    return sums / np.where(counts >= LEAST_SHARE_FOR_A_MEAN * lengths, counts, np.nan)


def _sums(days: IntArray, values: FloatArray) -> tuple[FloatArray, IntArray, IntArray]:
    months, starts = np.unique(months_of(days), return_index=True)
    lengths = month_lengths(months)[:, None]
    counts = np.add.reduceat(np.isfinite(values), starts, dtype=int)
    return np.add.reduceat(np.nan_to_num(values), starts), counts, lengths


def _with_accumulations(record: Record) -> np.ndarray:
    """Return the daily rain with each multi-day total on its last day, where a month holds it."""
    rain = record.data[RAIN].data.copy()
    columns = {name: column for column, name in enumerate(record.stations)}
    for total in record.accumulations:
        first, last = record.step_at(total.first), record.step_at(total.last)
        inside = first >= 0 and last < len(record) and total.station in columns
        if inside and total.first.replace(day=1) == total.last.replace(day=1):
            days = rain[first : last + 1, columns[total.station]]
            if np.isnan(days).all():
                days[:] = 0
                days[-1] = total.rain_mm
    return rain
