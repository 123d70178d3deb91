"""Files, folders and objects to runs, with the pieces of each run joined."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records.cf import NETCDF, as_dataset, opened_netcdf
from hyeto.records.climate.netcdf import dataset_run
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.climate.sdsm import is_predictor_file, sdsm_run
from hyeto.records.climate.tables import table_run
from hyeto.records.record import Record
from hyeto.records.sources import path_of, source_tables
from hyeto.records.tables.files import file_bytes

_FREE_RUNNING = re.compile(r"(?i)hist|rcp|ssp|sres|20c3m|control|amip|co2|dcpp|decadal")
_IN_FOLDERS = (".dat", ".nc", ".nc4", ".csv")


def files_of(sources: Sequence[Any]) -> list[Any]:
    """Return the sources, with each folder replaced by the data files in it."""
    found = []
    for source in sources:
        if not (path := path_of(source)):
            found.append(source)
        elif path.is_file():
            found.append(path)
        elif inside := sorted(p for p in path.glob("*.*") if p.suffix.lower() in _IN_FOLDERS):
            found += inside
        else:
            raise InputError(f"{path}: there is no such file, or folder of data. Check the path.")
    return found


def read_reanalysis(sources: Sequence[Any], record: Record, notes: list[str]) -> Run:
    """Return all the sources as one run."""
    return reduce(Run.joined, _pieces(sources, "guidance", record, notes))


def read_runs(sources: Sequence[Any], role: str, record: Record, notes: list[str]) -> list[Run]:
    """Return the `historical` or the `future` runs.

    Files whose attributes name the same model, and for a future the same scenario, are one run.
    Without attributes, files of different fields are one run, and so are a historical run's
    files of different dates.
    """
    runs: list[Run] = []
    for piece in _pieces(sources, role, record, notes):
        for at in reversed(range(len(runs))):
            if _belong_together(runs[at], piece, role == "future"):
                runs[at] = runs[at].joined(piece)
                break
        else:
            runs.append(piece)
    return runs


def _belong_together(run: Run, piece: Run, future: bool) -> bool:
    if run.model or piece.model:
        return run.model == piece.model and (run.scenario == piece.scenario or not future)
    if run.timeline.calendar != piece.timeline.calendar or run.overlaps(piece):
        return False
    return run.timeline == piece.timeline or not future


def _pieces(sources: Sequence[Any], role: str, record: Record, notes: list[str]) -> Iterator[Run]:
    for source in sources:
        for run in _read(source, role, record, notes):
            if role == "guidance":
                _check_follows_the_weather(run)
            if record.step == "day" and not run.timeline.daily:
                raise InputError(
                    f"{run.source} is monthly, and the record is daily. Add --step month, or give "
                    "daily fields."
                )
            yield run.monthly() if record.step == "month" and run.timeline.daily else run


def _check_follows_the_weather(run: Run) -> None:
    if _FREE_RUNNING.search(run.scenario) or run.timeline.calendar == "360_day":
        raise InputError(
            f"{run.source} is a free-running climate model ({run.scenario or '360-day years'}), "
            "whose days are not the observed days. Give it as --historical, and reanalysis as "
            "--guidance."
        )


def _read(source: Any, role: str, record: Record, notes: list[str]) -> list[Run]:
    if isinstance(source, xr.Dataset | xr.DataArray):
        data = as_dataset(source, MODEL_RAIN)
        return [dataset_run(data, f"The xarray object given as {role}", role, record)]
    path = path_of(source)
    if path and file_bytes(path, 8).startswith(NETCDF):
        with opened_netcdf(path, str(path)) as data:
            return [dataset_run(data, str(path), path.stem, record)]
    if path and is_predictor_file(path):
        return [sdsm_run(path, record, notes)]
    tables = source_tables(source, record.encoding, notes)
    runs = [table_run(table, record, notes) for table in tables]
    return runs if path else [replace(run, name=role) for run in runs]
