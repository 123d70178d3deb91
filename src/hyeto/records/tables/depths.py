"""The rain column to depths in mm: its unit, its codes and flags, and what cannot be rain."""

import re
from dataclasses import dataclass, field

import numpy as np

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.findings import STATION_LEFT_OUT, Fault
from hyeto.records.tables.cells import Kind, Numbers, is_code, read_numbers
from hyeto.records.tables.clocks import MONTH_S, Timing
from hyeto.records.tables.dates import DAY_S, first_days, months_of
from hyeto.records.tables.dialects import matching
from hyeto.records.tables.layouts import VALUE
from hyeto.records.tables.names import fold, mentions_rain
from hyeto.records.tables.table import Table
from hyeto.records.tables.units import CHOICES, MM, Unit, unit_in

# A little over the world records of 1,825 mm in a day and 9,300 mm in a month.
MOST_IN_A_DAY_MM, MOST_IN_A_MONTH_MM = 2000, 10000
SINCE_LAST_VALUE = 0
_ROUNDING_MM = 0.01
_MOST_FALLS = 0.12  # The share of steps at which a running total may fall, as it is reset.
_PERIOD = r"((no|number) of )?days( covered| measured)?|period( days| hrs| hours)?|ob day cnt"
_SET_MISSING = "set to missing"


def option_unit(text: str) -> Unit:
    if unit := unit_in(text):
        return unit
    raise InputError(f"--units {text!r} is not known. Give {CHOICES}.")


def stated_unit(table: Table, name: str, numbers: Numbers, notes: list[str]) -> Unit | None:
    """Return the unit that the cells, the header, the dialect or the title gives a column."""
    dialect = table.dialect
    if len(numbers.units) > 1:
        raise table.error(f"the cells of {name!r} have different units. Convert them to one.")
    columns = table.with_role("unit")
    labels = [text for column in columns for text in table.frame[column].iloc[:1].astype("str")]
    spellings = [table.units.get(name, ""), name, *labels, dialect.unit or ""]
    if unit := next(filter(None, [*numbers.units, *map(unit_in, spellings)]), None):
        return unit
    if dialect.unit_if_whole and table.frame[name].dtype == "str":
        cells = table.frame[name]
        if cells.str.contains("[1-9]").any() and not cells.str.contains(".", regex=False).any():
            notes.append(f"{table.source}: whole numbers were taken as {dialect.unit_if_whole}.")
            return option_unit(dialect.unit_if_whole)
    lines = table.title.splitlines()
    own = [line for line in lines if re.match(rf"\W*{re.escape(name)}\b", line)]
    about = [
        line
        for line in lines
        if mentions_rain(line)
        or re.search(r"(?i)\b(units?|unidade?|unit[eé]|einheit|eenheid)\b", line)
    ]
    for chosen in (own, about):
        found = {unit_in(cell) for line in chosen for cell in line.split("\t")} - {None}
        # Metres in a title are the station's height.
        if len(units := {unit for unit in found if unit and unit.mm < 1000}) == 1:
            return units.pop()
    return None


@dataclass
class Depths:
    """One gauge column on its way to mm. `spans` are the days that each value covers."""

    table: Table
    name: str
    numbers: Numbers
    stations: IntArray
    timing: Timing
    notes: list[str]
    faults: list[Fault] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.values = self.numbers.values
        self.spans = np.ones(len(self.values), dtype=np.int16)

    def clean(self, unit: Unit | None) -> FloatArray:
        """Return the depths in mm, with NaN for all that is not a depth."""
        self._drop_text()
        self._apply_dialect()
        unit = unit or MM
        lone_from = 900 / unit.mm if self.timing.interval_s < MONTH_S else 990 / unit.mm
        self._drop(is_code(self.values, lone_from), "missing-value code {}")
        self._take_differences()
        self._to_mm(unit)
        self._drop_impossible()
        return self.values

    def _drop(self, rows: BoolArray, finding: str) -> None:
        """Set values to missing; a {} in the finding stands for the cell."""
        at = np.flatnonzero(rows)
        if not len(at):
            return
        cells = self.table.frame[self.name].iloc[at].astype("str").str.removesuffix(".0")
        codes, texts = cells.str.slice(0, 30).factorize()
        if "{}" not in finding or len(texts) > 50:
            codes, texts = np.zeros(len(at)), [f"{texts[0]} and others"]
        for code, text in enumerate(texts):
            same = at[codes == code]
            fault = Fault(
                self.stations[same], self.timing.days[same], finding.format(text), _SET_MISSING
            )
            self.faults.append(fault)
        self.values[at] = np.nan

    def _refuse_or_drop(self, rows: BoolArray, finding: str, remedy: str, share: float) -> None:
        """Drop a few bad values and say so; many mean that the column is misunderstood."""
        if rows.any():
            rows = self._without_bad_stations(rows, finding, share)
        count = np.count_nonzero(rows)
        if not count:
            return
        row = int(rows.argmax())
        cell = str(self.table.frame[self.name].iloc[row])[:30]
        filled = np.count_nonzero(self.numbers.kinds != Kind.GAP)
        what = f"{finding.format(cell)} in {self.name!r}"
        if count > max(3, share * filled) or count == filled:
            raise self.table.error(
                f"{what}, one of {count:,} like it. If it marks a gap, pass --missing={cell}; "
                f"otherwise {remedy}.",
                row,
            )
        more = f", like {count - 1:,} more" if count > 1 else ""
        self.notes.append(f"{self.table.place(row)}: {what} was {_SET_MISSING}{more}.")
        self._drop(rows, finding)

    def _without_bad_stations(self, rows: BoolArray, finding: str, share: float) -> BoolArray:
        """Leave out the stations that have many bad values, if most have not. Return the rest."""
        filled = np.bincount(self.stations, self.numbers.kinds != Kind.GAP)
        counts = np.bincount(self.stations, rows)
        bad = np.flatnonzero(counts > np.maximum(3, share * filled))
        if 2 * len(bad) > np.count_nonzero(filled):
            return rows
        for station in bad:
            at = np.flatnonzero(rows & (self.stations == station))[:1]
            cell = str(self.table.frame[self.name].iloc[at[0]])[:30]
            cause = f"{finding.format(cell)}, one of {counts[station]:,.0f} like it"
            cause = f"{self.table.place(at[0])}: {cause}. Correct them, or pass --missing={cell}."
            self.faults.append(
                Fault(self.stations[at], self.timing.days[at], cause, STATION_LEFT_OUT)
            )
        theirs = np.isin(self.stations, bad)
        self.values[theirs] = np.nan
        return rows & ~theirs

    def _drop_text(self) -> None:
        kinds = self.numbers.kinds
        if kinds.max() <= Kind.GAP:
            return
        if (ambiguous := kinds == Kind.AMBIGUOUS).any():
            row = int(ambiguous.argmax())
            raise self.table.error(
                f"the comma in {self.table.frame[self.name].iloc[row]!r} could mark decimals or "
                "thousands. Write the numbers without thousands separators, or with a point.",
                row,
            )
        text = (kinds == Kind.TEXT) | (kinds == Kind.YES_NO)
        self._refuse_or_drop(text, "unreadable value '{}'", "name the rain with --rain", 0.1)
        self.spans[kinds == Kind.ACCUMULATED] = SINCE_LAST_VALUE

    def _apply_dialect(self) -> None:
        table, dialect = self.table, self.table.dialect
        if dialect.trace is not None:
            self.values[self.values == dialect.trace] = 0
        self._drop(np.isin(self.values, list(map(float, dialect.missing))), "missing-value code {}")
        self._read_periods()
        template = dialect.flag or ""
        for name in matching(
            f"{template.format(re.escape(self.name))}|{template.format(VALUE)}", table.names
        )[:1]:
            flags = table.frame[name].astype("str").fillna("").str.removesuffix(".0")
            if dialect.accumulated:
                self.spans[flags.str.fullmatch(dialect.accumulated).to_numpy()] = SINCE_LAST_VALUE
            if dialect.failed:
                failed = flags.str.fullmatch(dialect.failed).to_numpy() & (self.values >= 0)
                self._drop(failed, "value {} failed the agency's quality check")

    def _read_periods(self) -> None:
        """Find the column that says how many days, or hours, each value covers."""
        certain = self.table.with_role("period")[:1]
        likely = [name for name in self.table.names if re.fullmatch(_PERIOD, fold(name))]
        for name in certain or (likely if self.timing.interval_s == DAY_S else []):
            days = read_numbers(self.table.frame[name]).values
            days = np.round(days / 24) if np.mean(days == 24) > 0.5 else days
            if certain or np.mean((days == 1) | np.isnan(days)) > 0.5:
                self.spans = np.where((days > 1) & (days < 367), days, self.spans).astype(np.int16)

    def _take_differences(self) -> None:
        """Turn a logger's running total, which seldom falls, into the rain of each step."""
        clock = self.timing.clock
        if not clock and not re.search(r"cumul|\bacc?um|counter|running", fold(self.name)):
            return
        hours = re.search(r"\b(3|6|12|24) (h|hrs?|hours?)\b", fold(self.name))
        if clock and hours and int(hours[1]) * 3600 > self.timing.interval_s:
            raise self._overlapping()
        wet = self.values[:-1] > 0
        often_stops = np.count_nonzero(wet & (self.values[1:] == 0)) > _MOST_FALLS * wet.sum()
        if often_stops and np.mean(self.stations[1:] != self.stations[:-1]) < 0.01:
            return
        order = np.lexsort((clock.get("instant", self.timing.days), self.stations))
        totals = self.values[order]
        rises = np.diff(totals, prepend=np.nan)
        rises[1:][np.diff(self.stations[order]) != 0] = np.nan
        after_rain = rises[1:][(totals[:-1] > 0) & np.isfinite(rises[1:])]
        if len(after_rain) < 20 or np.mean(after_rain < -1e-7) > _MOST_FALLS:
            return
        if np.count_nonzero(after_rain > 0) < 3 or np.mean(np.abs(after_rain) < 1e-7) < 0.2:
            return
        if not clock:
            rises[1:][np.diff(self.timing.days[order]) > 1] = np.nan
        resets = rises < -1e-7
        slight = resets & (totals > -rises)
        if slight.sum() > max(3, resets.sum() / 3):
            raise self._overlapping()
        if clock and resets.any():
            # A daily reset does not show as a fall if rain follows it at once.
            times = clock["opened"][order]
            usual = times == np.bincount(times[resets]).argmax()
            resets |= usual & (resets.sum() > 0.5 * np.count_nonzero(usual & (totals > rises)))
        # A counter that slips back a little has not started again from zero.
        totals[slight & (totals > np.nanmax(rises))] = np.nan
        self.values[order] = np.round(np.where(resets, totals, rises.clip(0)), 9)
        self.notes.append(
            f"{self.table.source}: {self.name!r} is a running total; its rises were taken as rain."
        )

    def _overlapping(self) -> InputError:
        return self.table.error(
            f"{self.name!r} looks like a moving sum or a bucket's level, which would count the "
            "same rain many times. Give the rain of each step, and name that column with --rain."
        )

    def _to_mm(self, unit: Unit) -> None:
        seconds: IntArray | int = self.timing.interval_s
        if unit.per_s and seconds == MONTH_S:
            months = months_of(self.timing.days)
            seconds = (first_days(months + 1) - first_days(months)) * DAY_S
        if unit != MM:
            factor = unit.mm * seconds / unit.per_s if unit.per_s else unit.mm
            self.values = np.round(self.values * factor, 9)

    def _drop_impossible(self) -> None:
        # Packed model output has negatives that are only rounding.
        self.values[np.signbit(self.values) & (self.values > -_ROUNDING_MM)] = 0
        self._refuse_or_drop(
            self.values < 0, "impossible negative rain {}", "write 0 for a trace or a dry day", 0.05
        )
        huge = self.values > MOST_IN_A_MONTH_MM
        if self.timing.interval_s < MONTH_S:
            huge |= (self.values > MOST_IN_A_DAY_MM) & (self.spans == 1)
        self._refuse_or_drop(
            huge, "impossible rain {} (over the world record)", "give the unit with --units", 0.01
        )


def check_assumed_mm(rain: FloatArray, monthly: bool, source: str) -> None:
    """Refuse values in no stated unit that plainly are not millimetres."""
    depths = rain[np.isfinite(rain)]
    wet = depths[depths > 0]
    if len(wet) < 10:
        return
    hundredths, tenths, whole = (
        np.isclose(wet, wet.round(n), rtol=1e-6, atol=0) for n in (2, 1, 0)
    )
    like_inches = hundredths.all() and tenths.mean() < 0.5 and wet.mean() < (12 if monthly else 1)
    tiny = (
        len(wet) >= 100
        and wet.mean() < (5 if monthly else 0.45)
        and wet.max() < (25 if monthly else 6)
    )
    heavy = (
        len(depths) >= 36 and depths.mean() > 500
        if monthly
        else len(wet) >= 100 and wet.mean() > 40
    )
    if tiny and wet.mean() < 5e-4:
        unit, option = "a rate in kg m-2 s-1", "kg/m2/s"
    elif like_inches or tiny:
        unit, option = ("inches", "in") if wet.mean() > 0.03 else ("metres", "m")
    elif whole.all() and heavy:
        unit, option = "tenths of a millimetre", "0.1mm"
    else:
        return
    raise InputError(
        f"{source}: no unit is stated, and the rain looks like {unit}: a wet "
        f"{'month' if monthly else 'day'} averages {wet.mean():.3g}. Pass --units {option}, or "
        "the true unit: --units mm, or --units cm."
    )
