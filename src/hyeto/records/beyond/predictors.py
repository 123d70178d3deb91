"""Climate indices and other observed predictors, each known only once it has been published."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.beyond.fields import is_target
from hyeto.records.beyond.indices import by_last_month, is_centred, without_footer
from hyeto.records.beyond.matching import by_position
from hyeto.records.beyond.numbers import numeric_columns
from hyeto.records.beyond.positions import positions_of
from hyeto.records.days import (
    MONTH_S,
    month_ends,
    month_starts,
    months_of,
)
from hyeto.records.findings import left_out_everywhere
from hyeto.records.months import days_of, monthly_means, monthly_rain
from hyeto.records.options import ReadOptions
from hyeto.records.record import RAIN, RESERVED, Record, on_grid
from hyeto.records.sources import each_source, path_of, paths_of, source_tables
from hyeto.records.tables.clocks import time_rows
from hyeto.records.tables.dating import real_rows
from hyeto.records.tables.giveaways import gives_away
from hyeto.records.tables.layouts import as_long
from hyeto.records.tables.matching import by_name
from hyeto.records.tables.names import MEASURE_ROLES, fold, role
from hyeto.records.tables.objects import frame_table
from hyeto.records.tables.stations import Stations, find_stations, positions
from hyeto.records.tables.table import Table, distinct, quoted

MONTHLY_DELAY_DAYS = 20
_STATIONS_TO_CHECK = 50


@dataclass(frozen=True, eq=False)
class Predictor:
    """Values on (step, station) from the step `first`; one column serves every station.

    Steps are days or months since 1970. A value is published `delay_days` after its step ends.
    """

    name: str
    monthly: bool
    first: int
    values: FloatArray
    delay_days: int = 0

    def at(self, steps: IntArray) -> FloatArray:
        rows = steps - self.first
        inside = (rows >= 0) & (rows < len(self.values))
        return np.where(inside[..., None], self.values.take(rows, axis=0, mode="clip"), np.nan)

    def latest(self, days: IntArray) -> IntArray:
        """Return the last step that had been published by the end of each day."""
        days = days - self.delay_days
        return months_of(days + 1) - 1 if self.monthly else days

    def by_month(self) -> "Predictor":
        """Return the means of the months in which most days have a value."""
        if self.monthly:
            return self
        days = self.first + np.arange(len(self.values))
        means = monthly_means(days, self.values)
        return replace(self, monthly=True, first=int(months_of(days)[0]), values=means)


def delay_of(options: ReadOptions, monthly: bool) -> int:
    return MONTHLY_DELAY_DAYS * monthly if options.delay is None else options.delay


def with_predictors(record: Record, sources: Any, options: ReadOptions) -> Record:
    """Return a record with further variables: at each step, their latest published values."""
    record, predictors = read_predictors(record, sources, options)
    monthly = record.step == "month"
    days = days_of(record)
    ends = month_ends(days) if monthly else days
    shape = record.data[RAIN].shape
    limits.check_values("The predictors", shape[0] * shape[1] * len(predictors))
    variables, notes = {}, []
    for predictor in predictors:
        predictor = predictor.by_month() if monthly else predictor
        values = predictor.at(predictor.latest(ends))
        if np.isnan(values[-1]).all():
            notes.append(f"The predictor {predictor.name!r} has no value for the record's end.")
        values = np.broadcast_to(values, shape).copy()
        variables[predictor.name] = on_grid(values)
    return replace(record, data=record.data.assign(variables), notes=(*record.notes, *notes))


def read_predictors(
    record: Record, sources: Any, options: ReadOptions
) -> tuple[Record, list[Predictor]]:
    """Return the predictors in some files or pandas objects, and the record told of them."""
    sources = each_source(sources)
    notes: list[str] = []
    found: list[Predictor] = []
    for table in (
        table for source in sources for table in _tables(source, options.encoding, notes)
    ):
        columns = _of_table(table, record, options, notes)
        _check_dates(columns, record, table)
        for predictor in columns:
            found = _joined(found, predictor)
    reasons = [_why_not(predictor, record) for predictor in found]
    kept = [predictor for predictor, why in zip(found, reasons, strict=True) if not why]
    names = distinct((each.name for each in kept), taken=[*RESERVED, *record.predictors])
    left_out = [why for why in reasons if why]
    notes += [f"{why[0].upper()}{why[1:]}, so it was left out." for why in left_out]
    record = replace(
        record,
        notes=tuple(dict.fromkeys([*record.notes, *notes])),
        findings=(*record.findings, *left_out_everywhere(record.stations, left_out)),
        sources=record.sources + paths_of(sources),
    )
    return record, [replace(each, name=name) for each, name in zip(kept, names, strict=True)]


def _tables(source: Any, encoding: str | None, notes: list[str]) -> list[Table]:
    if isinstance(source, pd.Series):
        return [frame_table(source.to_frame(source.name or "value"), "The Series", "predictor")]
    if (path := path_of(source)) and not path.is_file():
        raise InputError(f"{source}: there is no such file. Give --predictors a dated table.")
    return source_tables(source, encoding, notes)


def _of_table(
    table: Table, record: Record, options: ReadOptions, notes: list[str]
) -> list[Predictor]:
    table, marks = without_footer(table)
    # The other options describe the record's own file.
    missing, plain = [*options.missing, *marks], ReadOptions()
    labelled = by_last_month(table)
    table, dates, used = real_rows(labelled or as_long(table, plain, notes), plain, notes)
    stations = find_stations(table, dates, used, plain)
    timing = time_rows(table, dates, stations.codes, used, plain)
    monthly = timing.interval_s == MONTH_S
    steps = months_of(timing.days) if monthly else timing.days
    delay = delay_of(options, monthly)
    if monthly or delay:
        notes.append(
            f"{table.source}: a value is used from {delay} days after its "
            f"{'month' if monthly else 'day'} ends. --delay sets the days."
        )
    owners, calendar = _owners(table, stations, record, notes), range(steps.min(), steps.max() + 1)
    predictors = []
    for name, values in _columns(table, [*used, stations.column], missing, notes).items():
        limits.check_values(table.source, len(calendar) * len(stations.names))
        cells = pd.Series(values).groupby([steps, stations.codes])
        if not timing.clock:
            _check_repeats(table, name, cells.nunique())
        grid = (cells.mean() if timing.clock else cells.last()).unstack()
        late = monthly and not labelled and is_centred(name)
        if late:
            notes.append(
                f"{name!r} is a centred three-month mean, and was dated by its last month."
            )
        values = grid.reindex(index=calendar, columns=owners).to_numpy()
        predictors.append(Predictor(name, monthly, calendar[0] + late, values, delay))
    return predictors


def _check_repeats(table: Table, name: str, values_per_date: pd.Series) -> None:
    """Let the later row correct a few dates, but refuse what is really several series."""
    if (again := int((values_per_date > 1).sum())) > max(3, 0.1 * len(values_per_date)):
        raise table.error(
            f"{name!r} has several values on each of {again:,} dates. Give each predictor its own "
            "column; if the rows are of several stations, name that column 'station'."
        )


def _columns(
    table: Table, used: list[str | None], missing: list[str], notes: list[str]
) -> dict[str, FloatArray]:
    indices = [name for name in table.names if fold(name) == "index"]
    names = [name for name in table.with_role(*MEASURE_ROLES) or indices if name not in used]
    columns = numeric_columns(table, names, missing, notes)
    if not columns:
        raise table.error("no column holds numbers. Give a column for each predictor.")
    name = next(iter(columns))
    if len(columns) == 1 and (role(name) == "value" or re.fullmatch(r"ANOM|column \d", name)):
        return {table.stem.partition(".")[0] or name: columns[name]}
    return columns


def _owners(table: Table, stations: Stations, record: Record, notes: list[str]) -> IntArray:
    """Return the table's station for each of the record's, or -1; or the one that serves all."""
    found = by_name(record.stations, stations.names)
    if (found < 0).all():
        if len(stations.names) == 1:
            return np.zeros(1, dtype=int)
        found = by_position(np.column_stack(positions_of(record)), positions(table, stations))
    if (found < 0).all():
        raise table.error(
            f"its stations are {quoted(stations.names, 5)}, and the record's are "
            f"{quoted(record.stations, 5)}. Name them alike, or give each its own column."
        )
    if without := np.array(record.stations)[found < 0].tolist():
        notes.append(f"{table.source} has no predictors for {quoted(without)}.")
    return found


def _check_dates(predictors: list[Predictor], record: Record, table: Table) -> None:
    days, one = days_of(record), predictors[0]
    if all(np.isnan(each.at(_steps(each, days))).all() for each in predictors):
        ends = np.array([0, len(one.values) - 1]) + one.first
        first, last = ends.astype("datetime64[M]" if one.monthly else "datetime64[D]")
        raise table.error(
            f"it runs from {first} to {last}, and the record from {record.dates[0]:%Y-%m-%d} to "
            f"{record.dates[-1]:%Y-%m-%d}. Give predictors for the record's dates."
        )


def _steps(predictor: Predictor, days: IntArray) -> IntArray:
    return months_of(days) if predictor.monthly else days


def _joined(found: list[Predictor], new: Predictor) -> list[Predictor]:
    """Add a predictor, or join it to the one of its name if they agree where both have values."""
    for at, old in enumerate(found):
        if (old.name, old.monthly) == (new.name, new.monthly):
            stop = max(each.first + len(each.values) for each in (old, new))
            steps = np.arange(min(old.first, new.first), stop)
            earlier, later = old.at(steps), new.at(steps)
            differ = np.abs(earlier - later) > 0.5 * np.nanstd(earlier)
            if differ.sum() <= 0.1 * np.isfinite(earlier + later).sum():
                values = np.where(np.isnan(later), earlier, later)
                whole = replace(old, first=int(steps[0]), values=values)
                return [*found[:at], whole, *found[at + 1 :]]
    return [*found, new]


def _why_not(predictor: Predictor, record: Record) -> str | None:
    """Say why a predictor must not be used, judging by its values at their own dates."""
    days, rain, name = days_of(record), record.data[RAIN].data, predictor.name
    if record.step == "month":
        predictor = predictor.by_month()
    elif predictor.monthly:
        days, rain = np.unique(month_starts(days)), monthly_rain(record)
    values = predictor.at(_steps(predictor, days))
    shared = values.shape[1] < rain.shape[1]
    targets = list(rain.T[:_STATIONS_TO_CHECK, :, None]) if shared else [rain]
    if any(is_target(values.ravel(), target.ravel()) for target in targets):
        return f"the predictor {name!r} is the rain itself"
    if any(gives_away(values, target) for target in targets):
        return f"the predictor {name!r} gives away later rain"
    return None
