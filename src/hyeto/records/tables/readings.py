"""One table to its readings: a row per station and time, with the rain in mm."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.days import MONTH_S
from hyeto.records.findings import STATION_LEFT_OUT, Fault
from hyeto.records.options import ReadOptions
from hyeto.records.tables.categories import encoded
from hyeto.records.tables.cells import Numbers, without_codes
from hyeto.records.tables.clocks import Timing, time_rows
from hyeto.records.tables.columns import sort_columns
from hyeto.records.tables.dates import Dates
from hyeto.records.tables.dating import check_span, date_rows
from hyeto.records.tables.depths import Depths, read_spans
from hyeto.records.tables.layouts import as_long
from hyeto.records.tables.names import MEASURE_ROLES
from hyeto.records.tables.rain_unit import stated_unit
from hyeto.records.tables.stations import Stations, find_stations, positions
from hyeto.records.tables.table import Table, quoted
from hyeto.records.tables.units import MM, Unit, option_unit

_DAYS_TO_SHOW_THE_STEP = 100


@dataclass
class Readings:
    """What one table holds.

    `rows` has `station` (an index into `stations`), `day`, `rain` and `span` (the days that the
    rain covers), and the columns of `Timing.clock`. `weather` has the other variables on the same
    rows. If not `named`, the one station has only its file's name. `unused` are the columns of
    text, and `yes_no` those of `weather` that are only flags.
    """

    source: str
    interval_s: int
    rows: pd.DataFrame
    weather: pd.DataFrame
    stations: list[str]
    positions: FloatArray
    named: bool = True
    faults: list[Fault] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    yes_no: list[str] = field(default_factory=list)
    unit_assumed: bool = False
    revised: bool = False
    attrs: dict[str, str] = field(default_factory=dict)

    @property
    def monthly(self) -> bool:
        return self.interval_s == MONTH_S


class _Placed(NamedTuple):
    """A table with each row's time and station. `used` are the columns that gave them."""

    table: Table
    dates: Dates
    timing: Timing
    stations: Stations
    used: list[str]

    def where(self, keep: BoolArray) -> "_Placed":
        codes, present = pd.factorize(self.stations.codes[keep])
        names = [self.stations.names[code] for code in present]
        clock = {name: values[keep] for name, values in self.timing.clock.items()}
        return self._replace(
            table=self.table.where(keep),
            dates=self.dates.take(keep),
            timing=Timing(self.timing.interval_s, self.timing.days[keep], clock),
            stations=self.stations._replace(codes=codes, names=names),
        )

    @property
    def real(self) -> BoolArray | slice:
        """The rows whose dates exist."""
        return ~self.dates.unreal if self.dates.unreal.any() else slice(None)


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
    placed = _Placed(table, dates, timing, stations, [*used, stations.column or ""])
    # No value is looked at before this cut, so later data can change no decision.
    if last_day is not None and not (known := timing.days <= last_day).all():
        if not known.any():
            return None
        placed = placed.where(known)
    return _measure(placed, options, notes)


def _measure(placed: _Placed, options: ReadOptions, notes: list[str]) -> Readings:
    table, stations, interval_s = placed.table, placed.stations, placed.timing.interval_s
    columns = sort_columns(table, placed.used, interval_s < MONTH_S, options, notes)
    if len(columns.rain) > 1:
        stations = _gauges_across(placed, list(columns.rain), notes)
        places = np.full((len(stations.names), 2), np.nan)
    else:
        places = positions(table, stations)
    given = option_unit(options.units) if options.units else None
    units = [given or stated_unit(table, *column, notes) for column in columns.rain.items()]
    rows, faults = _rain_rows(placed, columns.rain, units, options.blank == "dry", notes)
    weather, text, yes_no = _weather(table, columns.others)
    weather = {name: values[placed.real] for name, values in weather.items()}

    unit = next(filter(None, units), None)
    attrs = {"dialect": table.dialect.name, "unit": unit.name if unit else "mm (assumed)"}
    if table.dialect.day_ends and interval_s < MONTH_S:
        attrs["day_ends"] = table.dialect.day_ends
    return Readings(
        table.source,
        interval_s,
        rows,
        weather=pd.DataFrame(weather, index=rows.index, copy=False),
        stations=stations.names,
        positions=places,
        named=stations.named,
        faults=faults,
        unused=text,
        yes_no=yes_no,
        unit_assumed=None in units,
        revised=table.dialect.revised,
        attrs=attrs,
    )


def _gauges_across(placed: _Placed, gauges: list[str], notes: list[str]) -> Stations:
    """Return the stations of a table that has a column for each."""
    table = placed.table
    if len(placed.stations.names) > 1:
        raise table.error(f"none of {quoted(gauges)} is named as rain. Choose one with --rain.")
    notes.append(f"{table.source}: each of the {len(gauges)} columns was taken as a gauge.")
    taken = {*placed.used, *gauges}
    if unread := [name for name in table.with_role(*MEASURE_ROLES) if name not in taken]:
        notes.append(f"{table.source}: columns with no numbers were left out: {quoted(unread)}.")
    return placed.stations._replace(names=gauges, named=True)


def _rain_rows(
    placed: _Placed,
    columns: dict[str, Numbers],
    units: list[Unit | None],
    blank_is_dry: bool,
    notes: list[str],
) -> tuple[pd.DataFrame, list[Fault]]:
    """Return the rain of one column after another. A bad gauge is left out, if most are sound."""
    table, dates, timing, real = placed.table, placed.dates, placed.timing, placed.real
    spans = read_spans(table, timing.interval_s)
    blocks, faults, refused = [], [], []
    for gauge, (name, numbers) in enumerate(columns.items()):
        codes = placed.stations.codes + gauge
        if dates.unreal.any():
            faults.append(_unreal_dates(table.frame[name], dates, codes))
            numbers.values[dates.unreal] = np.nan
        depths = Depths(table, name, numbers, codes, timing, spans.copy(), notes, faults)
        try:
            rain = depths.clean(units[gauge] or MM, blank_is_dry)
        except InputError as error:
            refused.append(error)
            if 2 * len(refused) > len(columns):
                raise refused[0] from None
            faults.append(Fault(codes[:1], timing.days[:1], str(error), STATION_LEFT_OUT))
            rain = np.full(len(codes), np.nan)
        block = {"station": codes, "day": timing.days, "rain": rain, "span": depths.spans}
        blocks.append(block | timing.clock)
    rows = {key: _joined([block[key][real] for block in blocks]) for key in blocks[0]}
    return pd.DataFrame(rows, copy=False), faults


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return np.concatenate(arrays) if len(arrays) > 1 else arrays[0]


def _weather(
    table: Table, columns: dict[str, Numbers]
) -> tuple[dict[str, FloatArray], list[str], list[str]]:
    """Return the other variables, the columns of text, and the variables that are yes or no."""
    plain: dict[str, FloatArray] = {}
    coded: dict[str, FloatArray] = {}
    text = []
    for name, numbers in columns.items():
        if parts := encoded(name, table.frame[name], numbers):
            coded |= parts
        elif numbers.are_text:
            text.append(name)
        else:
            plain[name] = without_codes(numbers.values)
    return plain | coded, text, [name for name in plain if columns[name].are_yes_no]


def _unreal_dates(cells: pd.Series, dates: Dates, stations: IntArray) -> Fault:
    """Report what is written on dates that do not exist; a blank or -9999 there is only padding."""
    rows = np.flatnonzero(dates.unreal)
    rows = rows[cells.iloc[rows].astype("str").str.match(r"[^-]", na=False).to_numpy()]
    finding = "an entry after the month's last day, on a date that does not exist"
    return Fault(stations[rows], dates.days[rows].astype(np.int64), finding, "dropped")
