"""What the reader notices on particular rows, and how it becomes a record's findings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import IntArray
from hyeto.records.days import date_of
from hyeto.records.record import Finding

STATION_LEFT_OUT = "station left out"
_MAX_RUNS = 200


class Fault(NamedTuple):
    """One finding on some rows, each given by its station's index and its day."""

    stations: IntArray
    days: IntArray
    finding: str
    action: str

    @classmethod
    def on(cls, rows: pd.DataFrame, finding: str, action: str) -> Self:
        return cls(rows["station"].to_numpy(), rows["day"].to_numpy(), finding, action)


def fault_findings(fault: Fault, names: Sequence[str], monthly: bool) -> Iterator[Finding]:
    """Return a finding for each run of successive steps, or one in all where runs are many."""
    if not len(fault.days):
        return
    for station, rows in pd.Series(fault.days).groupby(fault.stations):
        days = np.unique(rows)
        breaks = np.flatnonzero(np.diff(days) > (31 if monthly else 1))
        firsts, lasts, finding = days[np.r_[0, breaks + 1]], days[np.r_[breaks, -1]], fault.finding
        if len(firsts) > _MAX_RUNS:
            firsts, lasts, finding = days[:1], days[-1:], f"{finding}, on {len(days):,} dates"
        for first, last in zip(firsts, lasts, strict=True):
            yield Finding(names[station], date_of(first), date_of(last), finding, fault.action)


def left_out_everywhere(stations: Sequence[str], reasons: Sequence[str]) -> list[Finding]:
    """Return the findings about columns, which have no dates and concern every station."""
    return [
        Finding(station, None, None, why, "left out") for station in stations for why in reasons
    ]
