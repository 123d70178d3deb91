"""Reshaping a record to what a paper used, or to what a small budget can afford."""

from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from hyeto.core.arrays import IntArray
from hyeto.records.reader import read
from hyeto.records.record import GAUGES_ARE_PREDICTORS, RAIN, Record, on_grid


def rain_only(record: Record) -> Record:
    notes = tuple(note for note in record.notes if note != GAUGES_ARE_PREDICTORS)
    return replace(record, data=record.data[[RAIN]], notes=notes)


def fullest(record: Record, count: int, before: pd.Timestamp | None = None) -> Record:
    """Return the stations with the most values, of all their variables, on steps with rain."""
    data = (record if before is None else record.between(0, record.step_at(before))).data
    has_rain = ~np.isnan(data[RAIN].data)
    known = sum(np.count_nonzero(has_rain & ~np.isnan(x.data), axis=0) for x in data.values())
    chosen = np.sort(np.argsort(np.negative(known), kind="stable")[:count])
    return read(record, station=[record.stations[at] for at in chosen])


def latest(record: Record, steps: int, test_from: pd.Timestamp | None) -> Record:
    """Return the last `steps` up to the last rain value, and more if few would precede the test."""
    stop = np.flatnonzero(~np.isnan(record.data[RAIN].data).all(axis=1))[-1] + 1
    start = stop - steps
    if test_from is not None:
        start = min(start, record.step_at(test_from) - 3 * steps // 4)
    return record.between(start, stop) if start > 0 else record


def end_to_end(record: Record) -> tuple[Record, IntArray]:
    """Return a network as one long station, and where its steps went, as stations by steps.

    Each station starts a whole number of years after the last, so every row keeps its season.
    """
    years = len(record) // record.steps_per_year + 1
    starts = np.round(np.arange(len(record.stations)) * years * record.steps_per_year)
    steps = starts.astype(int)[:, None] + np.arange(len(record))
    columns = {name: on_grid(x.data.T.reshape(-1, 1)) for name, x in record.data.items()}
    name = record.stations[0] if len(starts) == 1 else f"{len(starts)} stations pooled"
    data = xr.Dataset(columns, {"time": record.date_at(steps.ravel()), "station": [name]})
    return Record(data.reindex(time=record.date_at(np.arange(steps.max() + 1))), record.step), steps
