"""What a user can hand over as data: the path of a file, or a pandas or xarray object."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records.cf import as_dataset
from hyeto.records.record import Record
from hyeto.records.tables.files import file_tables
from hyeto.records.tables.objects import dataset_table, frame_table, series_table
from hyeto.records.tables.table import Table


def each_source(source: Any) -> list[Any]:
    """Return one source, or a list or tuple of them, as a list."""
    return list(source) if isinstance(source, list | tuple) else [source]


def path_of(source: Any) -> Path | None:
    """Return the path that a source is, or None for an object."""
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


def paths_of(sources: Iterable[Any]) -> tuple[Path, ...]:
    return tuple(filter(None, map(path_of, sources)))


def source_tables(source: Any, encoding: str | None, notes: list[str]) -> list[Table]:
    """Return the tables in one file or object."""
    if path := path_of(source):
        return file_tables(path, encoding, notes)
    if isinstance(source, pd.DataFrame):
        return [frame_table(source, "The DataFrame", "gauge")]
    if isinstance(source, pd.Series):
        return [series_table(source)]
    if isinstance(source, xr.Dataset | xr.DataArray):
        return [dataset_table(as_dataset(source, "rain"), "The xarray object", "gauge")]
    if isinstance(source, Record):
        return [dataset_table(source.data, "The Record", "gauge")]
    raise InputError(
        f"A {type(source).__name__} cannot be read as a record. Give the path of a file, or a "
        "pandas or xarray object with dates."
    )
