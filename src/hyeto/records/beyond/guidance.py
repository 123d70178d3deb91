"""A model's forecasts for the dates that hyeto forecasts, known beforehand."""

from dataclasses import dataclass
from pathlib import Path

import xarray as xr


@dataclass(frozen=True, eq=False)
class Guidance:
    """Fields along the dimension `row`, whose coordinates are `station`, `date` and `lead`.

    A row describes `date`, and was known when a forecast `lead` steps before it was issued. Its
    station is one of the record's, or "" for all of them. No two rows share all three. A single
    field has a value per row, NaN where it is absent. An ensemble also has the dimension `level`:
    its members' quantiles at the 19 reported levels, so their number may change. A field that is
    known to be rain has the attribute `rain`, true, and is in mm per step.
    """

    data: xr.Dataset
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()
