"""The fields of several tables of guidance, joined and checked against the record."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.beyond.fields import LEVELS, is_target
from hyeto.records.days import dates_of
from hyeto.records.record import RAIN, Record

KEYS = ["station", "date", "lead"]


class Field(NamedTuple):
    """One column of values, or one for each level, indexed by station, date and lead."""

    name: str
    values: pd.DataFrame
    rain: bool


def join_fields(pieces: list[Field], record: Record, source: str, notes: list[str]) -> xr.Dataset:
    """Return the data of a Guidance. Where pieces of a field overlap, the later one wins."""
    fields = _joined(pieces, record)
    _check_dates(fields, record, source)
    kept = [field for field in fields if not _gives_away(field, record, notes)]
    return _dataset(kept, fields[0].values.index[:0])


def _joined(fields: list[Field], record: Record) -> list[Field]:
    """Join the pieces of each field."""
    own = any((field.values.index.get_level_values("station") != "").any() for field in fields)
    joined = []
    for name in dict.fromkeys(field.name for field in fields):
        pieces = [field for field in fields if field.name == name]
        frames = [_at_each(f.values, record.stations) if own else f.values for f in pieces]
        # A single value among ensembles is an ensemble whose members agree.
        values = pd.concat(frames).ffill(axis=1)
        values = values[~values.index.duplicated(keep="last")]
        joined.append(Field(name, values, max(pieces, key=lambda f: len(f.values)).rain))
    return joined


def _at_each(values: pd.DataFrame, stations: list[str]) -> pd.DataFrame:
    """Repeat for each station the values that serve them all."""
    if not len(values) or values.index[0][0]:
        return values
    limits.check_values("The guidance", values.size * len(stations))
    return pd.concat(dict.fromkeys(stations, values.droplevel("station")), names=["station"])


def _dates(index: pd.Index) -> pd.DatetimeIndex:
    return dates_of(index.get_level_values("date").to_numpy(dtype=np.int64))


def _check_dates(fields: list[Field], record: Record, source: str) -> None:
    dates = _dates(pd.concat([field.values[0] for field in fields]).index)
    if not len(dates):
        raise InputError(f"{source}: no day has guidance for all its hours. Give whole days.")
    if not dates.isin(record.dates).any():
        raise InputError(
            f"{source}: the guidance runs from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}, "
            f"and the record from {record.dates[0]:%Y-%m-%d} to {record.dates[-1]:%Y-%m-%d}. "
            "Give past forecasts for the record's dates too: they calibrate the new ones."
        )


def _gives_away(field: Field, record: Record, notes: list[str]) -> bool:
    index = field.values.index
    steps = record.dates.get_indexer(_dates(index))
    owners = pd.Index(record.stations).get_indexer(index.get_level_values("station"))
    middle = field.values.iloc[:, field.values.shape[1] // 2].to_numpy()[steps >= 0]
    rain = record.data[RAIN].data
    steps, owners = steps[steps >= 0], owners[steps >= 0]
    targets = rain[steps].T if (owners < 0).all() else [rain[steps, owners]]
    if found := any(is_target(middle, target) for target in targets):
        notes.append(f"The guidance {field.name!r} is the rain that fell, so it was left out.")
    return found


def _dataset(fields: list[Field], index: pd.Index) -> xr.Dataset:
    index = index.append([field.values.index for field in fields]).unique().sort_values()
    data = xr.Dataset(
        coords={
            "station": ("row", index.get_level_values("station").to_numpy(dtype=object)),
            "date": ("row", _dates(index)),
            "lead": ("row", index.get_level_values("lead").to_numpy(dtype=np.int64)),
        }
    )
    for name, values, rain in fields:
        grid, attrs = values.reindex(index).to_numpy(), {"rain": True} if rain else {}
        label = f"{name} field" if name in [*KEYS, "row", "level"] else name
        if grid.shape[1] == 1:
            data[label] = ("row", grid[:, 0], attrs)
        else:
            data = data.assign_coords(level=LEVELS).assign({label: (("row", "level"), grid, attrs)})
    return data
