"""Readings placed on a complete calendar, as a Record."""

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.days import date_of, dates_of, first_days, months_of
from hyeto.records.findings import Fault, fault_findings, left_out_everywhere
from hyeto.records.options import Step
from hyeto.records.record import RAIN, RESERVED, Accumulation, Finding, Record, on_grid
from hyeto.records.tables.categories import IS
from hyeto.records.tables.depths import SINCE_LAST_VALUE
from hyeto.records.tables.duplicates import duplicate_faults
from hyeto.records.tables.giveaways import gives_away
from hyeto.records.tables.readings import Readings
from hyeto.records.tables.running_totals import is_total_of
from hyeto.records.tables.table import distinct, quoted

_LONGEST_ACCUMULATION = 31


def assemble(readings: Readings, notes: list[str]) -> Record:
    """Return the record of some daily or monthly readings."""
    rows, names = readings.rows, readings.stations
    days = rows["day"].to_numpy()
    steps = months_of(days) if readings.monthly else days
    calendar = np.arange(steps.min(), steps.max() + 1)
    shape = (len(calendar), len(names))
    limits.check_values(readings.source, shape[0] * shape[1] * (1 + readings.weather.shape[1]))
    cells = (steps - calendar[0]) * len(names) + rows["station"].to_numpy()
    calendar = first_days(calendar) if readings.monthly else calendar

    rain = _placed(rows["rain"].to_numpy(), cells, shape)
    faults = readings.faults + _duplicates(readings, rain, cells, notes)
    findings = [
        found for fault in faults for found in fault_findings(fault, names, readings.monthly)
    ]
    totals = [] if readings.monthly else _take_accumulations(readings, rain, cells, calendar)
    findings += [_accumulation_finding(total) for total in totals]
    if np.isnan(rain).all():
        raise InputError(
            f"{readings.source}: every rain value is missing. If the rain is in another column, "
            "name it with --rain."
        )
    weather, left_out = _predictors(readings, rain, cells, notes)
    findings += left_out_everywhere(names, left_out)

    data = _dataset(readings, calendar, {RAIN: rain, **weather})
    step: Step = "month" if readings.monthly else "day"
    return Record(data, step, tuple(findings), accumulations=tuple(totals))


def _dataset(readings: Readings, days: IntArray, grids: dict[str, FloatArray]) -> xr.Dataset:
    # By its fast paths xarray does not import Dask to ask whether these are Dask's arrays.
    labels = {"time": dates_of(days), "station": pd.Index(readings.stations, dtype=object)}
    indexes = {name: PandasIndex(index, name) for name, index in labels.items()}
    coords = {name: index.create_variables()[name] for name, index in indexes.items()}
    if not np.isnan(readings.positions).all():
        for name, values in zip(("latitude", "longitude"), readings.positions.T, strict=True):
            coords[name] = on_grid(values)
    variables = {name: on_grid(grid) for name, grid in grids.items()}
    return xr.Dataset(variables, xr.Coordinates(coords, indexes), readings.attrs)


def _placed(values: FloatArray, cells: IntArray, shape: tuple[int, int]) -> FloatArray:
    """Return values on (time, station); where a cell repeats, its last value wins."""
    grid = np.full(shape, np.nan)
    known = np.isfinite(values)
    rows = slice(None) if known.all() else known
    grid.ravel()[cells[rows]] = values[rows]
    return grid


def _duplicates(
    readings: Readings, rain: FloatArray, cells: IntArray, notes: list[str]
) -> list[Fault]:
    values = readings.rows["rain"].to_numpy()
    known = np.isfinite(values)
    if np.count_nonzero(known) == np.count_nonzero(np.isfinite(rain)):
        return []
    replaced = pd.Index(np.where(known, cells, -1)).duplicated(keep="last")
    return duplicate_faults(readings, readings.rows[replaced], rain.take(cells[replaced]), notes)


def _take_accumulations(
    readings: Readings, rain: FloatArray, cells: IntArray, calendar: IntArray
) -> list[Accumulation]:
    """Take the totals over several days out of the daily rain, with the days that they cover."""
    spans, values = readings.rows["span"].to_numpy(), readings.rows["rain"].to_numpy()
    rows = np.flatnonzero(spans != 1)
    rows = rows[values[rows] == rain.take(cells[rows])]
    totals, covered = [], []
    for cell, row in dict(zip(cells[rows], rows, strict=True)).items():
        last, station = divmod(int(cell), rain.shape[1])
        span = int(spans[row])
        if span == SINCE_LAST_VALUE:
            before = rain[max(last - _LONGEST_ACCUMULATION, 0) : last, station][::-1]
            days_missing = int(np.argmax(np.r_[np.isfinite(before), True]))
            span = 1 + max(days_missing, 1)
        covered.append((slice(max(last - span + 1, 0), last + 1), station))
        dates = date_of(calendar[last] - span + 1), date_of(calendar[last])
        totals.append(Accumulation(readings.stations[station], *dates, float(values[row])))
    for days in covered:
        rain[days] = np.nan
    return totals


def _accumulation_finding(total: Accumulation) -> Finding:
    days = (total.last - total.first).days + 1
    finding = f"multi-day total of {total.rain_mm:g} mm over {days} days"
    action = "set to missing as daily rain; counts toward a month that holds all of it"
    return Finding(total.station, total.first, total.last, finding, action)


def _predictors(
    readings: Readings, rain: FloatArray, cells: IntArray, notes: list[str]
) -> tuple[dict[str, FloatArray], list[str]]:
    """Return the other weather on the calendar, and why any column was left out."""
    kept, unused, reasons, giveaways = {}, list(readings.unused), [], set()
    for name, column in readings.weather.items():
        values = _placed(column.to_numpy(), cells, rain.shape)
        if np.isnan(values).all():
            continue
        if gives_away(values, rain):
            giveaways.add(name.partition(IS)[0])
            reasons.append(f"the column {name!r} gives away later rain")
            notes.append(f"{readings.source}: {reasons[-1]}, so it was left out.")
        elif is_total_of(name, values, rain):
            reasons.append(f"the column {name!r} is a running total of the rain")
            notes.append(f"{readings.source}: {reasons[-1]}, so it was left out.")
        elif name in readings.yes_no:
            unused.append(name)
        else:
            kept[name] = values
    # If one of a column's categories gives away later rain, so do the others between them.
    kept = {name: kept[name] for name in kept if name.partition(IS)[0] not in giveaways}
    if unused:
        reasons.append(f"columns of text or flags: {quoted(unused)}")
    labels = distinct(kept, taken=RESERVED)
    return dict(zip(labels, kept.values(), strict=True)), reasons
