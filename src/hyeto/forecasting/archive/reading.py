"""A whole archive beside the rain that fell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.progress import track
from hyeto.forecasting.archive import forecasts as archive_forecasts
from hyeto.forecasting.archive import outlooks as archive_outlooks
from hyeto.forecasting.archive.store import DamagedError, ForecastRun, OutlookRun, load
from hyeto.forecasting.seasonal.totals import Totals
from hyeto.records.months import sum_to_months
from hyeto.records.record import Record
from hyeto.records.tables.table import quoted

# A table per run is slow to make, and the rows of all the runs are too large to hold.
_ROWS_AT_ONCE = 5000


class Forecasts(NamedTuple):
    """`record` has the forecasts' step, and `wet_mm` is the least depth that `p_wet` counts."""

    record: Record
    hindcast: pd.DataFrame
    wet_mm: float


@dataclass(frozen=True)
class Contents:
    """The runs as tables, the latest issue first. `forecasts` and `wet_mm` are by step."""

    totals: Totals
    stations: set[str] = field(default_factory=set)
    forecasts: dict[str, list[pd.DataFrame]] = field(default_factory=dict)
    wet_mm: dict[str, list[float]] = field(default_factory=dict)
    outlooks: list[pd.DataFrame] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, paths: Sequence[Path], totals: Totals) -> Self:
        """Read the files, keeping only their tables. A damaged one is passed over."""
        found, record = cls(totals), totals.record
        for runs in found._batches(paths):
            found._take(runs)
        if not found.stations:
            raise InputError(found.damaged[0])
        if found.stations & set(record.stations):
            return found
        if len(found.stations) > 1 or len(record.stations) > 1:
            raise InputError(
                f"The archive holds forecasts for {quoted(sorted(found.stations))}, but the record "
                f"has {quoted(record.stations)}. Give the rain of those stations."
            )
        # A lone gauge takes its file's name, which need not be the one it was forecast from.
        [name] = found.stations
        renamed = replace(record, data=record.data.assign_coords(station=[name]))
        found = cls.of(paths, replace(totals, record=renamed))
        found.notes.append(f"The record's {record.stations[0]!r} was taken to be {name!r}.")
        return found

    def forecast_hindcast(self) -> Forecasts | None:
        """Return the forecasts of the finest step that the record can score, if there are any."""
        if not self.forecasts:
            if not self.outlooks:
                raise InputError(
                    "The forecasts are daily and the record is monthly. Give daily rain."
                )
            if self.wet_mm:
                self.notes.append("The daily forecasts were not scored: they need daily rain.")
            return None
        record = self.totals.record if "day" in self.forecasts else self._monthly
        if len(self.wet_mm) > 1:
            other = "Add --step month" if record.step == "day" else "Give daily rain"
            self.notes.append(f"There are daily and monthly forecasts. {other} for the others.")
        if len(set(wet_mm := self.wet_mm[record.step])) > 1:
            self.notes.append(f"--wet differs between runs, so p_wet is for {wet_mm[0]:g} mm.")
        table = self._first_issued(self.forecasts[record.step], archive_forecasts.KEYS, "forecasts")
        # A threshold that only some runs had would otherwise come last.
        over = list(table.filter(regex="^p_over_"))
        others = [name for name in table if name not in over]
        at = others.index("p_wet") + 1
        return Forecasts(record, table[[*others[:at], *over, *others[at:]]], wet_mm[0])

    def outlook_hindcast(self) -> pd.DataFrame | None:
        if not self.outlooks:
            return None
        return self._first_issued(self.outlooks, archive_outlooks.KEYS, "outlooks")

    def _batches(self, paths: Sequence[Path]) -> Iterator[list[ForecastRun | OutlookRun]]:
        runs, rows = [], 0
        for path in track(paths[::-1], "Runs", len(paths)):
            try:
                runs.append(load(path))
            except DamagedError as error:
                self.damaged.append(str(error))
                continue
            rows += len(runs[-1].rows)
            if rows >= _ROWS_AT_ONCE:
                yield runs
                runs, rows = [], 0
        yield runs

    def _take(self, runs: Sequence[ForecastRun | OutlookRun]) -> None:
        self.stations.update(row.station for run in runs for row in run.rows)
        if outlooks := [run for run in runs if isinstance(run, OutlookRun)]:
            self.outlooks.append(archive_outlooks.verified(outlooks, self.totals))
        for step in "day", "month":
            if own := [run for run in runs if isinstance(run, ForecastRun) and run.step == step]:
                self.wet_mm.setdefault(step, []).extend(run.wet_mm for run in own)
                record = self._monthly if step == "month" else self.totals.record
                if record.step == step:
                    table = archive_forecasts.verified(own, record, self.wet_mm[step][0])
                    self.forecasts.setdefault(step, []).append(table)

    @cached_property
    def _monthly(self) -> Record:
        record = self.totals.record
        return record if record.step == "month" else sum_to_months(record)

    def _first_issued(self, tables: list[pd.DataFrame], keys: list[str], what: str) -> pd.DataFrame:
        """Return the rows of the record's stations, and of repeats the one written first."""
        table, stations = pd.concat(tables, ignore_index=True), self.totals.record.stations
        known = table["station"].isin(stations)
        if not known.any():
            raise InputError(f"None of the {what} is for {quoted(stations)}. Give other stations.")
        if absent := sorted(table.loc[~known, "station"].unique()):
            self.notes.append(f"Not in the record, and so not scored: {quoted(absent)}.")
        table = table[known].sort_values([*keys, "written"])
        if repeats := int(table.duplicated(keys).sum()):
            self.notes.append(
                f"Only the first issue counts. Repeated {what} left out: {repeats:,}."
            )
        table = table.drop_duplicates(keys, ignore_index=True)
        # The extra day allows for the gauge's time zone.
        delay = table.pop("written").dt.tz_localize(None) - table.pop("ended")
        if late := int((delay > pd.Timedelta(days=1)).sum()):
            self.notes.append(
                f"{what.capitalize()} that reached the archive after the rain had fallen, too late "
                f"to act on: {late:,} of {len(table):,}."
            )
        return table
