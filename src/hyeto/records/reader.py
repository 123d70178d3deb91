"""The one way in: files, pandas objects and xarray objects to a Record."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.records.beyond.positions import with_positions
from hyeto.records.beyond.predictors import with_predictors
from hyeto.records.days import date_of
from hyeto.records.decoding import code_page
from hyeto.records.errors import NoTableError
from hyeto.records.findings import STATION_LEFT_OUT
from hyeto.records.months import sum_to_months
from hyeto.records.options import ReadOptions, iso_date, month_known_by
from hyeto.records.record import RAIN, Record
from hyeto.records.sources import each_source, path_of, paths_of, source_tables
from hyeto.records.tables.assembly import assemble
from hyeto.records.tables.clocks import day_end_s
from hyeto.records.tables.dry_days import check_has_dry_days
from hyeto.records.tables.files import file_stem
from hyeto.records.tables.joining import choose_stations, join, join_parts
from hyeto.records.tables.rain_unit import check_assumed_mm
from hyeto.records.tables.readings import Readings, read_table
from hyeto.records.tables.table import Table, quoted
from hyeto.records.tables.units import ASSUMED_MM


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
    # These two are refused even where the source has no use for them.
    day_end_s(settings.day_ends)
    encoding = settings.encoding and code_page(settings.encoding)
    last = None if issued is None else iso_date(issued, "--issued")
    sources = each_source(source)
    if len(sources) == 1 and isinstance(sources[0], Record):
        record = _narrowed(sources[0], settings, last)
    else:
        record = _from_sources(sources, settings, last)
    if record.step == "month" and last is not None and (ended := month_known_by(last)) < last:
        return read(source, issued=ended, stations=stations, predictors=predictors, **options)
    if encoding:
        record = replace(record, encoding=encoding)
    if stations is not None:
        record = with_positions(record, stations)
    if settings.step == "day" and record.step == "month":
        raise InputError("The record is monthly, and has no days. Leave out --step day.")
    if settings.step == "month" and record.step == "day":
        record = sum_to_months(record)
    return record if predictors is None else with_predictors(record, predictors, settings)


def _from_sources(sources: list[Any], options: ReadOptions, last: pd.Timestamp | None) -> Record:
    if not sources:
        raise InputError("No record was given. Give a file, or a pandas or xarray object.")
    notes: list[str] = []
    last_day = None if last is None else (last - date_of(0)).days
    pieces, refused = _pieces(sources, options, last_day, notes)
    if not pieces and not refused:
        raise InputError(f"The record starts after --issued {last:%Y-%m-%d}. Give a later date.")
    record = assemble(join(pieces, options, notes), notes) if pieces else None
    # A file is done without only where each is a station: a lost piece would harm them all.
    if record is None or (refused and not 1 < len(pieces) == len(record.stations)):
        raise next(iter(refused.values()))
    notes += [f"{stem} was left out. {error}" for stem, error in refused.items()]
    if record.step == "day" and not options.blank:
        check_has_dry_days(record.data[RAIN].data, pieces[0].source)
    _check_assumed_units(record, pieces, notes)
    record = replace(
        record,
        notes=tuple(dict.fromkeys(notes)),
        sources=paths_of(sources),
        left_out={stem: str(error) for stem, error in refused.items()},
    )
    return _without_empty_stations(record)


def _pieces(
    sources: list[Any], options: ReadOptions, last_day: int | None, notes: list[str]
) -> tuple[list[Readings], dict[str, InputError]]:
    """Return what the sources hold, and by their stems the files that are bad, if few are."""
    pieces, refused = [], {}
    for source in sources:
        path = path_of(source)
        stem = file_stem(path) if path else "gauge"
        try:
            tables = source_tables(source, options.encoding, notes)
            pieces += join_parts(_parts(tables, options, last_day, notes), stem, notes)
        except InputError as error:
            if not (path and path.is_file()):
                raise
            refused[stem] = _told_apart(error, path, sources)
            if len(refused) > len(sources) / 2:
                raise refused[stem] from None
    return pieces, refused


def _told_apart(error: InputError, path: Path, sources: list[Any]) -> InputError:
    """Add the folder to an error about one of several files of the same name."""
    namesakes = sum(other.name == path.name for other in paths_of(sources))
    if namesakes > 1 and str(error).startswith(path.name):
        return InputError(f"{path.parent.name}/{error}")
    return error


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
        depths = rain[record.dates.slice_indexer(first, last), own]
        check_assumed_mm(depths, record.step == "month", piece.source)
    if assumed:
        others = f" and {len(assumed) - 1} more" if len(assumed) > 1 else ""
        files = f"{assumed[0].source}{others}"
        notes.append(f"{files}: {ASSUMED_MM}")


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
        notes.append(f"Stations with no rain values were left out: {quoted(blank)}.")
    record = replace(record, notes=(*record.notes, *notes), left_out={**record.left_out, **causes})
    return _with_stations(record, names[~empty].tolist())


def _with_stations(record: Record, names: list[str]) -> Record:
    findings = tuple(found for found in record.findings if found.station in names)
    return replace(record, data=record.data.sel(station=names), findings=findings)
