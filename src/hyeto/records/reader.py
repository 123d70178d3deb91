"""The one way in: files, pandas objects and xarray objects to a Record."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records.beyond.positions import with_positions
from hyeto.records.findings import STATION_LEFT_OUT, date_of
from hyeto.records.months import sum_to_months
from hyeto.records.options import ReadOptions, iso_date, month_known_by
from hyeto.records.record import RAIN, Record
from hyeto.records.tables.assembly import assemble
from hyeto.records.tables.clocks import day_end_s
from hyeto.records.tables.depths import check_assumed_mm
from hyeto.records.tables.files import file_stem, file_tables
from hyeto.records.tables.joining import choose_stations, join, join_parts
from hyeto.records.tables.objects import dataset_table, frame_table, series_table
from hyeto.records.tables.readings import Readings, read_table
from hyeto.records.tables.table import NoTableError, Table, listed


def read(
    source: Any,
    *,
    issued: pd.Timestamp | str | None = None,
    stations: Any = None,
    predictors: Any = None,
    **options: Any,
) -> Record:
    """Return the record in a file, a pandas or xarray object, or a list of them.

    Several sources are pieces of one record or stations of one network. Nothing later than
    `issued` is used, for any decision. `stations` is a file or DataFrame of positions,
    `predictors` are tables of climate indices or other observations, and `options` are the fields
    of ReadOptions. A Record passes through, with these, `station` and `step` applied.
    """
    settings = ReadOptions.of(**options)
    day_end_s(settings.day_ends)
    last = None if issued is None else iso_date(issued, "--issued")
    sources = each_source(source)
    if len(sources) == 1 and isinstance(sources[0], Record):
        record = _narrowed(sources[0], settings, last)
    else:
        record = _from_sources(sources, settings, last)
    if record.step == "month" and last is not None and (ended := month_known_by(last)) < last:
        return read(source, issued=ended, stations=stations, predictors=predictors, **options)
    if stations is not None:
        record = with_positions(record, stations)
    if settings.step == "day" and record.step == "month":
        raise InputError("The record is monthly, and has no days. Leave out --step day.")
    if settings.step == "month" and record.step == "day":
        record = sum_to_months(record)
    if predictors is None:
        return record
    from hyeto.records.beyond.predictors import with_predictors  # It reads through this module.

    return with_predictors(record, predictors, settings)


def each_source(source: Any) -> list[Any]:
    """Return one source, or a list or tuple of them, as a list."""
    return list(source) if isinstance(source, list | tuple) else [source]


def _from_sources(sources: list[Any], options: ReadOptions, last: pd.Timestamp | None) -> Record:
    if not sources:
        raise InputError("No record was given. Give a file, or a pandas or xarray object.")
    notes: list[str] = []
    last_day = None if last is None else (last - date_of(0)).days
    pieces, refused = [], {}
    for source in sources:
        is_file = isinstance(source, str | os.PathLike)
        stem = file_stem(Path(source)) if is_file else "gauge"
        try:
            parts = _parts(source_tables(source, notes), options, last_day, notes)
            pieces += join_parts(parts, stem, notes)
        except InputError as error:
            refused[stem] = _told_apart(error, source, sources)
            if not (is_file and Path(source).is_file()) or len(refused) > len(sources) / 2:
                raise refused[stem] from None
    if not pieces and refused:
        raise next(iter(refused.values()))
    if not pieces:
        raise InputError(f"The record starts after --issued {last:%Y-%m-%d}. Give a later date.")
    record = assemble(join(pieces, options, notes), notes)
    # A file is done without only where each is a station: a lost piece would harm them all.
    if refused and not 1 < len(pieces) == len(record.stations):
        raise next(iter(refused.values()))
    notes += [f"{stem} was left out. {error}" for stem, error in refused.items()]
    record = replace(record, left_out={stem: str(error) for stem, error in refused.items()})
    _check_assumed_units(record, pieces, notes)
    paths = tuple(Path(source) for source in sources if isinstance(source, str | os.PathLike))
    record = replace(record, notes=tuple(dict.fromkeys(notes)), sources=paths)
    return _without_empty_stations(record)


def _told_apart(error: InputError, source: Any, sources: list[Any]) -> InputError:
    """Add the folder to an error about one of several files of the same name."""
    names = [Path(each).name for each in sources if isinstance(each, str | os.PathLike)]
    if any(str(error).startswith(name) for name in names if names.count(name) > 1):
        return InputError(f"{Path(source).parent.name}/{error}")
    return error


def source_tables(source: Any, notes: list[str]) -> list[Table]:
    """Return the tables in one file or object."""
    if isinstance(source, str | os.PathLike):
        return file_tables(Path(source).expanduser(), notes)
    if isinstance(source, pd.DataFrame):
        return [frame_table(source, "The DataFrame", "gauge")]
    if isinstance(source, pd.Series):
        return [series_table(source)]
    if isinstance(source, xr.Dataset | xr.DataArray):
        return [dataset_table(source, "The xarray object", "gauge")]
    if isinstance(source, Record):
        return [dataset_table(source.data, "The Record", "gauge")]
    raise InputError(
        f"A {type(source).__name__} cannot be read as a record. Give the path of a file, or a "
        "pandas or xarray object with dates."
    )


def _parts(
    tables: list[Table], options: ReadOptions, last_day: int | None, notes: list[str]
) -> list[Readings]:
    """Read the tables of one source, passing over sheets of annual totals or averages."""
    parts, errors = [], []
    for table in tables:
        try:
            parts.append(read_table(table, options, last_day, notes))
        except NoTableError as error:
            errors.append(error)
            notes.append(f"{table.source} has no dates, and was not read.")
    if not parts:
        raise errors[0]
    return [part for part in parts if part]


def _check_assumed_units(record: Record, pieces: list[Readings], notes: list[str]) -> None:
    assumed = [piece for piece in pieces if piece.unit_assumed]
    rain = record.data[RAIN].data
    for piece in assumed:
        own = np.isin(record.stations, piece.stations) | (len(pieces) > 1 and not piece.named)
        first, last = (date_of(piece.rows["day"].agg(end)) for end in ("min", "max"))
        check_assumed_mm(
            rain[record.dates.slice_indexer(first, last), own], record.step == "month", piece.source
        )
    if assumed:
        others = f" and {len(assumed) - 1} more" if len(assumed) > 1 else ""
        files = f"{assumed[0].source}{others}"
        notes.append(f"{files}: no unit is stated, so mm was assumed. --units sets another.")


def _narrowed(record: Record, options: ReadOptions, last: pd.Timestamp | None) -> Record:
    if chosen := choose_stations(options.station, record.stations, "The Record"):
        record = _with_stations(record, chosen)
    if last is None:
        return record
    record = record.between(0, max(record.step_at(last) + 1, 0))
    if record.data[RAIN].isnull().all():
        raise InputError(
            f"The record has no rain up to --issued {last:%Y-%m-%d}. Give a later date."
        )
    findings = (found for found in record.findings if found.first is None or found.first <= last)
    return _without_empty_stations(replace(record, findings=tuple(findings)))


def _without_empty_stations(record: Record) -> Record:
    empty = np.isnan(record.data[RAIN].data).all(axis=0)
    if not empty.any():
        return record
    names = np.array(record.stations)
    bad = {
        each.station: each.finding for each in record.findings if each.action == STATION_LEFT_OUT
    }
    causes = {name: bad.get(name, "It has no rain values.") for name in names[empty].tolist()}
    notes = [f"{name} was left out. {causes[name]}" for name in causes if name in bad]
    if blank := [name for name in causes if name not in bad]:
        notes.append(f"Stations with no rain values were left out: {listed(blank)}.")
    record = replace(record, notes=(*record.notes, *notes), left_out={**record.left_out, **causes})
    return _with_stations(record, names[~empty].tolist())


def _with_stations(record: Record, names: list[str]) -> Record:
    findings = tuple(found for found in record.findings if found.station in names)
    return replace(record, data=record.data.sel(station=names), findings=findings)
