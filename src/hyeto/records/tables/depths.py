"""The rain column to depths in mm: its unit, its codes and flags, and what cannot be rain."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.records.days import (
    DAY_S,
    MONTH_S,
    step_seconds,
)
from hyeto.records.findings import STATION_LEFT_OUT, Fault
from hyeto.records.tables.cells import COMMON_GAPS, Kind, Numbers, is_code, read_numbers
from hyeto.records.tables.clocks import Timing
from hyeto.records.tables.dialects import matching
from hyeto.records.tables.layouts import VALUE
from hyeto.records.tables.names import fold
from hyeto.records.tables.running_totals import rises_of_total
from hyeto.records.tables.table import Table
from hyeto.records.tables.units import MM, Unit

# A little over the world records of 1,825 mm in a day and 9,300 mm in a month.
_MOST_IN_A_DAY_MM, _MOST_IN_A_MONTH_MM = 2000, 10000
# From these depths on, even a single run of nines is likelier a code than a storm.
_RARE_DAY_MM, _RARE_MONTH_MM = 900, 990
SINCE_LAST_VALUE = 0  # The span of a total that does not say how many days it covers.
_ROUNDING_MM = 0.01
_PERIOD = r"((no|number) of )?days( covered| measured)?|period( days| hrs| hours)?|ob day cnt"
_CODE = "missing-value code {}"
_SET_MISSING = "set to missing"


def read_spans(table: Table, interval_s: int) -> IntArray:
    """Return the days that each row's rain covers: 1, unless a column of days or hours has more."""
    spans = np.ones(len(table), dtype=np.int16)
    certain = table.with_role("period")[:1]
    likely = [name for name in table.names if re.fullmatch(_PERIOD, fold(name))]
    for name in certain or (likely if interval_s == DAY_S else []):
        days = read_numbers(table.frame[name]).values
        days = np.round(days / 24) if np.mean(days == 24) > 0.5 else days
        if certain or np.mean((days == 1) | np.isnan(days)) > 0.5:
            spans = np.where((days > 1) & (days < 367), days, spans).astype(np.int16)
    return spans


@dataclass
class Depths:
    """One gauge column on its way to mm. `spans` are the days that each value covers."""

    table: Table
    name: str
    numbers: Numbers
    stations: IntArray
    timing: Timing
    spans: IntArray
    notes: list[str]
    faults: list[Fault] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.values = self.numbers.values

    def clean(self, unit: Unit, blank_is_dry: bool) -> FloatArray:
        """Return the depths in mm, with NaN for all that is not a depth."""
        self._check_separators()
        if blank_is_dry:
            self._fill_blanks()
        self._drop_text()
        self._apply_dialect()
        rare_mm = _RARE_DAY_MM if self.timing.interval_s < MONTH_S else _RARE_MONTH_MM
        self._drop(is_code(self.values, lone_from=rare_mm / unit.mm), _CODE)
        self._take_rises()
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
            advice = self._advice(rows, remedy)
            raise self.table.error(f"{what}, one of {count:,} like it. {advice}", row)
        more = f", like {count - 1:,} more" if count > 1 else ""
        self.notes.append(f"{self.table.place(row)}: {what} was {_SET_MISSING}{more}.")
        self._drop(rows, finding)

    def _advice(self, rows: BoolArray, remedy: str) -> str:
        """Offer --missing only for a cell that repeats as a code does."""
        counts = self.table.frame[self.name][rows].astype("str").value_counts()
        if 3 * counts.iloc[0] < counts.sum():
            return f"{remedy.capitalize()}."
        code = counts.index[0][:30]
        return f"If {code} marks a gap, pass --missing={code}; otherwise {remedy}."

    def _without_bad_stations(self, rows: BoolArray, finding: str, share: float) -> BoolArray:
        """Leave out the stations that have many bad values, if most have not. Return the rest."""
        filled = np.bincount(self.stations, self.numbers.kinds != Kind.GAP)
        counts = np.bincount(self.stations, rows)
        bad = np.flatnonzero(counts > np.maximum(3, share * filled))
        if 2 * len(bad) > np.count_nonzero(filled):
            return rows
        for station in bad:
            own = rows & (self.stations == station)
            at = np.flatnonzero(own)[:1]
            cell = str(self.table.frame[self.name].iloc[at[0]])[:30]
            cause = (
                f"{self.table.place(at[0])}: {finding.format(cell)}, one of {counts[station]:,.0f} "
                f"like it. {self._advice(own, 'correct them')}"
            )
            self.faults.append(
                Fault(self.stations[at], self.timing.days[at], cause, STATION_LEFT_OUT)
            )
        theirs = np.isin(self.stations, bad)
        self.values[theirs] = np.nan
        return rows & ~theirs

    def _check_separators(self) -> None:
        """Refuse 1,234 where nothing shows what a comma means, and 1.234 among whole hundreds."""
        mark, doubtful = "comma", self.numbers.kinds == Kind.AMBIGUOUS
        if self.timing.interval_s == MONTH_S and not doubtful.any() and (self.values >= 500).any():
            fractions = self.values % 1 > 0
            thousands = (self.values > 1) & (self.values < 10)
            if (
                thousands[fractions].all()
                and (self.values.round(1) != self.values)[fractions].any()
            ):
                mark, doubtful = "point", fractions
        if doubtful.any():
            row = int(doubtful.argmax())
            raise self.table.error(
                f"the {mark} in '{self.table.frame[self.name].iloc[row]}' could mark decimals or "
                "thousands. Write the numbers without thousands separators.",
                row,
            )

    def _fill_blanks(self) -> None:
        """Write 0 in the blanks between each station's first value and its last."""
        cells, days = self.table.frame[self.name], self.timing.days
        blank = (cells.isna() | cells.isin([*COMMON_GAPS, "-"])).to_numpy()
        written = pd.Series(days).mask(blank).groupby(self.stations)
        inside = (days >= written.transform("min")) & (days <= written.transform("max"))
        self.values[blank & inside.to_numpy()] = 0

    def _drop_text(self) -> None:
        kinds = self.numbers.kinds
        if kinds.max() <= Kind.GAP:
            return
        text = (kinds == Kind.TEXT) | (kinds == Kind.YES_NO)
        self._refuse_or_drop(text, "unreadable value '{}'", "name the rain with --rain", 0.1)
        self.spans[(kinds == Kind.ACCUMULATED) & (self.spans == 1)] = SINCE_LAST_VALUE

    def _apply_dialect(self) -> None:
        table, dialect = self.table, self.table.dialect
        if dialect.trace is not None:
            self.values[self.values == dialect.trace] = 0
        self._drop(np.isin(self.values, dialect.missing), _CODE)
        if not dialect.flag:
            return
        pattern = "|".join(dialect.flag.format(name) for name in (re.escape(self.name), VALUE))
        for name in matching(pattern, table.names)[:1]:
            flags = table.frame[name].astype("str").fillna("").str.removesuffix(".0")
            if dialect.accumulated:
                self.spans[flags.str.fullmatch(dialect.accumulated).to_numpy()] = SINCE_LAST_VALUE
            if dialect.failed:
                failed = flags.str.fullmatch(dialect.failed).to_numpy() & (self.values >= 0)
                self._drop(failed, "value {} failed the agency's quality check")

    def _take_rises(self) -> None:
        rises = rises_of_total(self.table, self.name, self.values, self.stations, self.timing)
        if rises is not None:
            self.values = rises
            note = f"{self.name!r} is a running total; its rises were taken as rain."
            self.notes.append(f"{self.table.source}: {note}")

    def _to_mm(self, unit: Unit) -> None:
        if unit != MM:
            seconds = step_seconds(self.timing.days, self.timing.interval_s)
            self.values = np.round(self.values * unit.mm_in(seconds), 9)

    def _drop_impossible(self) -> None:
        # Packed model output has negatives that are only rounding.
        self.values[np.signbit(self.values) & (self.values > -_ROUNDING_MM)] = 0
        remedy = "give depths, not anomalies, with 0 for a trace or a dry day"
        self._refuse_or_drop(self.values < 0, "impossible negative rain {}", remedy, 0.05)
        huge = self.values > _MOST_IN_A_MONTH_MM
        if self.timing.interval_s < MONTH_S:
            huge |= (self.values > _MOST_IN_A_DAY_MM) & (self.spans == 1)
        self._refuse_or_drop(
            huge, "impossible rain {} (over the world record)", "give the unit with --units", 0.01
        )
