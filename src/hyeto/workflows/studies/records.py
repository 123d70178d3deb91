"""Cutting a record down to what a paper used, or to what a small budget can afford."""

from dataclasses import replace

import numpy as np

from hyeto.records.reader import read
from hyeto.records.record import RAIN, Record

RAIN_ONLY = "As in the paper, the inputs are past rain alone."


def rain_only(record: Record) -> Record:
    return replace(record, data=record.data[[RAIN]])


def fullest(record: Record, count: int) -> Record:
    """Return the stations with the most values, of all their variables."""
    known = record.data.to_dataarray().count(["variable", "time"]).to_numpy()
    chosen = np.sort(np.argsort(-known, kind="stable")[:count])
    names = [record.stations[at] for at in chosen]
    return record if names == record.stations else read(record, station=names)
