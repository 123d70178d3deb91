"""One table to its readings: a row per station and time, with the rain in mm."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.findings import STATION_LEFT_OUT, Fault
from hyeto.records.options import ReadOptions
from hyeto.records.tables.categories import encoded
from hyeto.records.tables.cells import Numbers, is_code
from hyeto.records.tables.clocks import MONTH_S, Timing, time_rows
from hyeto.records.tables.columns import sort_columns
from hyeto.records.tables.dates import Dates
from hyeto.records.tables.dating import check_span, date_rows
from hyeto.records.tables.depths import Depths, option_unit, stated_unit
from hyeto.records.tables.layouts import as_long
from hyeto.records.tables.names import MEASURE_ROLES
from hyeto.records.tables.stations import Stations, find_stations, positions
from hyeto.records.tables.table import Table, listed

_DAYS_TO_SHOW_THE_STEP = 100


@dataclass
class Readings:
    """What one table holds.

    `rows` has `station` (an index into `stations`), `day`, `rain` and `span` (the days that the
    rain covers), and the columns of `Timing.clock`. `weather` has the other variables on the same
    rows. `unused` are the columns of text, and `yes_no` those of `weather` that are only flags.
    """

    source: str
    interval_s: int
    rows: pd.DataFrame
    weather: pd.DataFrame
    stations: list[str] = field(default_factory=list)
    named: bool = True
    positions: FloatArray = field(default_factory=lambda: np.empty((0, 2)))
    faults: list[Fault] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    yes_no: list[str] = field(default_factory=list)
    unit_assumed: bool = False
    revised: bool = False
    attrs: dict[str, str] = field(default_factory=dict)

    @property
    def monthly(self) -> bool:
        return self.interval_s == MONTH_S


def read_table(
    table: Table, options: ReadOptions, last_day: int | None, notes: list[str]
) -> Readings | None:
    """Return a table's readings up to a day, or None if they are all later."""
    table, dates, used = date_rows(as_long(table, options, notes), options, notes)
    if last_day is not None:
        if not (near := dates.days <= last_day + _DAYS_TO_SHOW_THE_STEP).any():
            return None
        table, dates = table.where(near), dates.take(near)
    check_span(table, dates.days, used[0])
    stations = find_stations(table, dates, used, options)
    timing = time_rows(table, dates, stations.codes, used, options)
    # No value is looked at before this cut, so later data can change no decision.
    if last_day is not None and not (known := timing.days <= last_day).all():
        if not known.any():
            return None
        table, dates = table.where(known), dates.take(known)
        codes, present = pd.factorize(stations.codes[known])
        stations = stations._replace(codes=codes, names=[stations.names[code] for code in present])
        clock = {name: values[known] for name, values in timing.clock.items()}
        timing = Timing(timing.interval_s, timing.days[known], clock)
    return _measure(table, dates, timing, stations, [*used, stations.column or ""], options, notes)


def _measure(
    table: Table,
    dates: Dates,
    timing: Timing,
    stations: Stations,
    used: list[str],
    options: ReadOptions,
    notes: list[str],
) -> Readings:
    columns = sort_columns(table, used, timing.interval_s < MONTH_S, options, notes)
    wide = len(columns.rain) > 1
    if wide and len(stations.names) > 1:
        raise table.error(
            f"none of {listed(list(columns.rain))} is named as rain. Choose one with --rain."
        )
    if wide:
        notes.append(
            f"{table.source}: each of the {len(columns.rain)} columns was taken as a gauge."
        )
        taken = {*used, *columns.rain}
        if unread := [name for name in table.with_role(*MEASURE_ROLES) if name not in taken]:
            notes.append(
                f"{table.source}: columns with no numbers were left out: {listed(unread)}."
            )
    has_unreal = dates.unreal.any()
    real = ~dates.unreal if has_unreal else slice(None)
    blocks, faults, units, refused = [], [], [], []
    for gauge, (name, numbers) in enumerate(columns.rain.items()):
        units.append(
            option_unit(options.units)
            if options.units
            else stated_unit(table, name, numbers, notes)
        )
        codes = stations.codes + gauge if gauge else stations.codes
        if has_unreal:
            faults.append(_unreal_dates(table.frame[name], dates, codes))
            numbers.values[dates.unreal] = np.nan
        depths = Depths(table, name, numbers, codes, timing, notes, faults)
        try:
            rain = depths.clean(units[-1])
        except InputError as error:
            refused.append(error)
            if 2 * len(refused) > len(columns.rain):
                raise refused[0] from None
            faults.append(Fault(codes[:1], timing.days[:1], str(error), STATION_LEFT_OUT))
            rain = np.full(len(codes), np.nan)
        block = {"station": codes, "day": timing.days, "rain": rain, "span": depths.spans}
        blocks.append(pd.DataFrame(block | timing.clock, copy=False)[real])
    rows = pd.concat(blocks, ignore_index=True)
    coded = {name: encoded(name, table.frame[name], read) for name, read in columns.others.items()}
    plain = {name: numbers for name, numbers in columns.others.items() if not coded[name]}
    others = {name: numbers for name, numbers in plain.items() if not numbers.are_text}
    weather = {name: _without_codes(numbers)[real] for name, numbers in others.items()}
    weather |= {name: values[real] for parts in coded.values() for name, values in parts.items()}
    unit = next(filter(None, units), None)
    attrs = {"dialect": table.dialect.name, "unit": unit.name if unit else "mm (assumed)"}
    if table.dialect.day_ends and timing.interval_s < MONTH_S:
        attrs["day_ends"] = table.dialect.day_ends
    return Readings(
        table.source,
        timing.interval_s,
        rows,
        pd.DataFrame(weather, index=rows.index, copy=False),
        list(columns.rain) if wide else stations.names,
        wide or stations.named,
        np.full((len(blocks), 2), np.nan) if wide else positions(table, stations),
        faults,
        unused=[name for name in plain if name not in others],
        yes_no=[name for name, numbers in others.items() if numbers.are_yes_no],
        unit_assumed=None in units,
        revised=table.dialect.revised,
        attrs=attrs,
    )


def _unreal_dates(cells: pd.Series, dates: Dates, stations: IntArray) -> Fault:
    """Report what is written on dates that do not exist; a blank or -9999 there is only padding."""
    rows = np.flatnonzero(dates.unreal)
    rows = rows[cells.iloc[rows].astype("str").str.match(r"[^-]", na=False).to_numpy()]
    finding = "an entry after the month's last day, on a date that does not exist"
    return Fault(stations[rows], dates.days[rows].astype(np.int64), finding, "dropped")


def _without_codes(numbers: Numbers) -> FloatArray:
    numbers.values[is_code(numbers.values, lone_from=999)] = np.nan
    return numbers.values
