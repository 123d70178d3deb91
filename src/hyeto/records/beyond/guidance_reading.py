"""Files and DataFrames of a model's forecasts, to the Guidance of a record."""

import re
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.records.beyond import previous_runs
from hyeto.records.beyond.fields import (
    group_members,
    member_quantiles,
    mm_per_unit,
    plain_name,
)
from hyeto.records.beyond.guidance import Guidance
from hyeto.records.beyond.guidance_joining import KEYS, Field, join_fields
from hyeto.records.beyond.leads import (
    RainDay,
    Runs,
    dates_from_runs,
    leads_of,
    run_columns,
    runs_of,
    time_guidance,
)
from hyeto.records.beyond.matching import by_position
from hyeto.records.beyond.numbers import numeric_columns
from hyeto.records.beyond.positions import positions_of
from hyeto.records.days import (
    date_of,
    step_seconds,
)
from hyeto.records.options import ReadOptions
from hyeto.records.record import RAIN, Record
from hyeto.records.sources import each_source, paths_of, source_tables
from hyeto.records.tables.cells import read_numbers
from hyeto.records.tables.clocks import Timing
from hyeto.records.tables.dates import Dates
from hyeto.records.tables.dating import real_rows
from hyeto.records.tables.degrees import degrees_in
from hyeto.records.tables.matching import by_name
from hyeto.records.tables.names import MEASURE_ROLES, TIME_ROLES, fold
from hyeto.records.tables.stations import Stations, find_stations, positions
from hyeto.records.tables.table import Table, quoted

_CHANGE_MM, _FEWEST_RISES = 0.1, 30
_MEMBER_COLUMN = r"(ens(emble)? )?(member|number|realization)( (id|no|number))?|ens(emble)?"


def read_guidance(sources: Any, record: Record, **options: Any) -> Guidance:
    """Return the guidance in a file or DataFrame, or in a list of them, for a record.

    `options` are those that the record was read with. Of these, `day_ends` and `timezone` give the
    rain day, and `missing` and `encoding` hold here too; the others describe the record's own
    file. Where sources overlap, the later one wins.
    """
    given = ReadOptions.of(**options)
    shared = ReadOptions(missing=given.missing, day_ends=given.day_ends, timezone=given.timezone)
    day = RainDay.of(record, shared)
    sources = each_source(sources)
    if not sources:
        raise InputError("No guidance was given. Give a file or a DataFrame.")
    notes: list[str] = []
    tables = [table for source in sources for table in source_tables(source, given.encoding, notes)]
    fields = [field for table in tables for field in _fields(table, record, day, notes)]
    data = join_fields(fields, record, tables[0].source, notes)
    return Guidance(data, tuple(dict.fromkeys(notes)), paths_of(sources))


def _fields(table: Table, record: Record, day: RainDay, notes: list[str]) -> list[Field]:
    monthly = record.step == "month"
    table, dates, runs, used = _dated(table, day.options, monthly, notes)
    member = _member_column(table)
    stations = _stations(table, dates, [*used, *member])
    rows = pd.DataFrame({"station": stations.codes, "run": runs.codes})
    rows["member"] = table.frame[member[0]].factorize()[0] if member else 0
    series = rows.groupby(list(rows), sort=False).ngroup().to_numpy()
    timing = time_guidance(table, dates, series, used, day, monthly)
    rows = rows.assign(date=timing.days, start=runs.starts(dates, timing), **timing.clock)
    rows["lead"], rows["run"] = leads_of(runs, timing, day)
    columns = _columns(table, [*used, *member, stations.column or ""], day.options, notes)
    if timing.clock or (not monthly and runs.times and runs.times.seconds.any()):
        hint = "" if day.stated else " --day-ends and --timezone give the gauge's own."
        done = "guidance was summed into" if timing.clock else "runs were assigned to"
        notes.append(f"{table.source}: {done} days that end at {day}.{hint}")
    rows, columns = _known_in_time(table, rows, columns, runs, notes)
    owners = _owners(table, stations, record, notes)

    seconds = step_seconds(rows["date"].to_numpy(), timing.interval_s)
    usual = np.nanmean(record.data[RAIN].data) * record.steps_per_year / 365.25
    fields = []
    for name, group in group_members(columns).items():
        values = np.column_stack([columns[column] for column in group])
        label = f"{group[0]} {table.units.get(group[0], '')}".strip()
        factor = mm_per_unit(name, label, values, seconds, usual)
        if factor is not None:
            values = np.maximum(values * np.reshape(factor, (-1, 1)), 0)
            _check_not_accumulated(table, name, rows, values[:, 0])
        _check_repeats(table, rows.filter([*KEYS, "run", "member", "instant"]), values)
        steps = _by_step(rows, values, timing, total=factor is not None)
        fields.append(Field(name, _summarised(steps, owners), rain=factor is not None))
    return fields


def _dated(
    table: Table, options: ReadOptions, monthly: bool, notes: list[str]
) -> tuple[Table, Dates, Runs, list[str]]:
    """Return the dated rows, their dates and runs, and the columns that gave those."""
    about_runs = run_columns(table)
    rest = table.with_frame(table.frame.drop(columns=about_runs))
    if not rest.with_role(*TIME_ROLES):
        runs = runs_of(table, options, notes)
        if (dates := dates_from_runs(runs, monthly)) is not None:
            return table, dates, runs, about_runs
    valid = [name for name in rest.with_role("date") if re.match("valid|target", fold(name))]
    options = msgspec.structs.replace(options, date=next(iter(valid), None))
    rest, dates, used = real_rows(rest, options, notes)
    table = table.where(table.frame.index.isin(rest.frame.index))
    return table, dates, runs_of(table, options, notes), used + about_runs


def _member_column(table: Table) -> list[str]:
    """Return the column of members' names or numbers, if any. A field may be called so too."""
    for name in [name for name in table.names if re.fullmatch(_MEMBER_COLUMN, fold(name))][:1]:
        numbers = read_numbers(table.frame[name])
        if numbers.are_text or not np.nansum(numbers.values % 1):
            return [name]
    return []


def _stations(table: Table, dates: Dates, used: list[str]) -> Stations:
    """Dates repeat for leads and members too, so only a column named as a station is one."""
    labels = table.with_role("station", "latitude", "longitude")
    labels += [name for name in table.names if fold(name) in ("name", "id") and name not in used]
    return find_stations(table.with_frame(table.frame[labels]), dates, [], ReadOptions())


def _columns(
    table: Table, used: list[str], options: ReadOptions, notes: list[str]
) -> dict[str, FloatArray]:
    names = [name for name in table.with_role(*MEASURE_ROLES) if name not in used]
    columns = numeric_columns(table, names, options.missing, notes)
    if not columns:
        raise table.error("no column holds a forecast. Give a column for each member or field.")
    return columns


def _known_in_time(
    table: Table,
    rows: pd.DataFrame,
    columns: dict[str, FloatArray],
    runs: Runs,
    notes: list[str],
) -> tuple[pd.DataFrame, dict[str, FloatArray]]:
    """Return the rows, with their leads, that were out before a forecast of their date."""
    if previous := previous_runs.by_days_back(columns):
        earlier = {column for backs in previous.values() for column in backs.values()}
        if stitched := [plain_name(column) for column in columns if column not in earlier]:
            notes.append(f"{table.source}: left out {quoted(stitched)}. {previous_runs.STITCHED}.")
        leads = dict(previous_runs.at_leads(columns, rows, notes))
        absent = np.full(len(rows), np.nan)
        rows = pd.concat([rows.assign(lead=lead) for lead in leads or [0]], ignore_index=True)
        columns = {
            name: np.concatenate([known.get(name, absent) for known in leads.values()] or [absent])
            for name in previous
        }
    elif not runs.columns and table.dialect.name == "open-meteo":
        raise table.error(
            f"{previous_runs.STITCHED}. Download precipitation_previous_day1, "
            "precipitation_previous_day2 and so on from the Previous Runs API."
        )
    elif not runs.columns:
        notes.append(f"{table.source} has no lead or issued column, so it serves lead 1 only.")
    ahead = rows["lead"].to_numpy() >= 1
    if not ahead.any():
        raise table.error(
            "no run was out before the day or month that it describes began, so none is a "
            "forecast. Give guidance with a lead of 1 or more."
        )
    if not ahead.all():
        notes.append(
            f"{table.source}: {np.count_nonzero(~ahead):,} rows were left out, because their run "
            "was not out before the day or month that they describe began."
        )
    return rows[ahead], {name: values[ahead] for name, values in columns.items()}


def _owners(table: Table, stations: Stations, record: Record, notes: list[str]) -> pd.DataFrame:
    """Return pairs of a `station` of the table and an `owner`, which is the record's or ""."""
    names = record.stations
    found = by_name(names, stations.names)
    if (found < 0).all() and (stations.named or len(names) > 1):
        found = by_position(np.column_stack(positions_of(record)), _places(table, stations))
    if (found < 0).all():
        if stations.named:
            raise table.error(
                f"its stations are {quoted(stations.names, 5)}, and the record's are "
                f"{quoted(names, 5)}. Name them alike, or leave out the station column."
            )
        return pd.DataFrame({"station": [0], "owner": [""]})
    if stations.named and (without := [names[at] for at in np.flatnonzero(found < 0)]):
        notes.append(f"{table.source} has no guidance for {quoted(without)}.")
    return pd.DataFrame({"station": found, "owner": names})[found >= 0]


def _places(table: Table, stations: Stations) -> FloatArray:
    """Return the positions of a table's stations; Open-Meteo lists them above the header."""
    listing = {row[0]: row[1:3] for row in table.above if len(row) > 2}
    if list(listing.get("location_id", [])) != ["latitude", "longitude"]:
        return positions(table, stations)
    rows = (listing.get(name, ["", ""]) for name in stations.names)
    return np.array([[degrees_in(cell) for cell in row] for row in rows])


def _check_repeats(table: Table, keys: pd.DataFrame, values: FloatArray) -> None:
    distinct = keys.assign(total=values.sum(axis=1)).dropna().drop_duplicates()
    if (again := distinct.duplicated(list(keys))).any():
        raise table.error(
            f"{again.sum():,} rows repeat a date with other values, the first on "
            f"{date_of(distinct['date'][again].iloc[0]):%Y-%m-%d}. Remove them, or tell them "
            "apart with a column station, lead, issued or member."
        )


def _check_not_accumulated(table: Table, name: str, rows: pd.DataFrame, rain: FloatArray) -> None:
    """Refuse rain that never falls within a run: many models give the total since its start."""
    ordered = rows.assign(rain=rain).sort_values("instant" if "instant" in rows else "date")
    earlier = ordered.groupby(["station", "start", "member"])["rain"].shift()
    changes = (ordered["rain"] - earlier)[earlier > _CHANGE_MM]
    rises, falls = (changes > _CHANGE_MM).sum(), (changes < -_CHANGE_MM).sum()
    if rises >= _FEWEST_RISES and not falls:
        raise table.error(
            f"{name!r} only ever rises within a run, like a total since the run began. Give the "
            "rain of each step: subtract from each value the one before it."
        )


def _by_step(rows: pd.DataFrame, values: FloatArray, timing: Timing, total: bool) -> pd.DataFrame:
    """Return a row for each member and step, from the latest run. A day needs all its hours."""
    keys = [*KEYS, "member"]
    frame = pd.DataFrame(values, rows.index).join(rows)[np.isfinite(values).any(axis=1)]
    frame = frame.sort_values("run", kind="stable")
    frame = frame.drop_duplicates(keys + ["instant"] * bool(timing.clock), keep="last")
    columns = list(range(values.shape[1]))
    if not timing.clock:
        return frame.set_index(keys)[columns]
    days = frame.assign(length=frame["opened"] + frame["closes"]).groupby(keys)
    needed = days["length"].first() // timing.interval_s
    steps = days[columns].sum().round(9) if total else days[columns].mean()
    return steps.where(days[columns].count().ge(needed, axis=0))


def _summarised(steps: pd.DataFrame, owners: pd.DataFrame) -> pd.DataFrame:
    """Return each step's value, or its members' quantiles, at the record's stations."""
    members = steps.unstack("member")
    values = members.to_numpy(dtype=float)
    summary = member_quantiles(values) if values.shape[1] > 1 else values
    owned = pd.DataFrame(summary, members.index).dropna().reset_index().merge(owners, on="station")
    return owned.drop(columns="station").rename(columns={"owner": "station"}).set_index(KEYS)
