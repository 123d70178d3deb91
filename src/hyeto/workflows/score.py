"""`score`: the forecasts that were really issued, against the rain that then fell."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.parallel import using
from hyeto.core.progress import track
from hyeto.forecasting.archive import DamagedError, Folder, files_of, load
from hyeto.forecasting.archive_forecasts import KEYS, scores_of, verified
from hyeto.forecasting.hindcast import VERIFICATION
from hyeto.records.months import sum_to_months
from hyeto.records.reader import read
from hyeto.records.record import Record
from hyeto.records.table import listed
from hyeto.report import score_words, words
from hyeto.report.page import Page
from hyeto.workflows.result import FAILURE_COLUMNS, Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ScoreResult(Result):
    """`verification` is the hindcast with the columns that the scores and figures are made from."""

    record: Record
    scores: pd.DataFrame
    verification: pd.DataFrame
    wet_mm: float
    verdicts: Sequence[str]
    notes: Sequence[str]

    @property
    def verdict(self) -> str:
        """Whether the forecasts beat climatology: a sentence per station and model."""
        return "\n".join(self.verdicts)

    @cached_property
    def hindcast(self) -> pd.DataFrame:
        """The forecasts as they were issued, beside the rain that fell."""
        return self.verification.drop(columns=VERIFICATION, errors="ignore")

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"hindcast": self.hindcast, "scores": self.scores}

    def page(self) -> Page:
        from hyeto.report.score import score_page

        said = self.verdicts, self.notes
        return score_page(self.record, self.scores, self.verification, *said, self.wet_mm)

    def summary(self) -> str:
        said = self.verdicts, self.notes
        return score_words.summary(self.scores, self.verification, self.record.step, *said)


def score(archive: Folder, source: Any, **reading: Any) -> ScoreResult:
    """Score the forecasts in the folder `archive` against the rain in `source`.

    `reading` holds the options of `read`. Where a forecast was issued twice, the first counts.
    Skill is against the climatology that was known on each issue date.
    """
    paths, record = files_of(archive), read(source, **reading)
    notes: list[str] = []
    with using(1):
        found = Found.of(paths, record)
        if not found.stations & set(record.stations):
            if len(found.stations) > 1 or len(record.stations) > 1:
                raise InputError(
                    f"{archive} holds forecasts for {listed(sorted(found.stations))}, but the "
                    f"record has {listed(record.stations)}. Give the rain of those stations."
                )
            # A lone gauge takes its file's name, which need not be the one it was forecast from.
            [name] = found.stations
            notes.append(f"The record's {record.stations[0]!r} was taken to be {name!r}.")
            record = replace(record, data=record.data.assign_coords(station=[name]))
            found = Found.of(paths, record)
        record, hindcast = found.forecasts(notes)
        scores = scores_of(hindcast, found.wet_mm[record.step][0], record.step)
    return ScoreResult(
        record=record,
        scores=scores,
        verification=hindcast,
        wet_mm=found.wet_mm[record.step][0],
        verdicts=score_words.verdicts(scores, record.step),
        notes=[*notes, *found.damaged, *record.notes],
        sources=record.sources,
        failures=pd.DataFrame([("", "", why) for why in found.damaged], columns=FAILURE_COLUMNS),
    )


@dataclass(frozen=True)
class Found:
    """An archive's runs beside a record, by step and with the latest issue first."""

    record: Record
    stations: set[str] = field(default_factory=set)
    tables: dict[str, list[pd.DataFrame]] = field(default_factory=dict)
    wet_mm: dict[str, list[float]] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, paths: Sequence[Path], record: Record) -> Self:
        """Read the files one by one, keeping only their tables. A damaged one is passed over."""
        found = cls(record)
        for path in track(paths[::-1], "Runs", len(paths)):
            try:
                run = load(path)
            except DamagedError as error:
                found.damaged.append(str(error))
                continue
            found.stations.update(row.station for row in run.rows)
            (wet_mm := found.wet_mm.setdefault(run.step, [])).append(run.wet_mm)
            if run.step == "month" or record.step == "day":
                table = verified(run, found.monthly if run.step == "month" else record, wet_mm[0])
                found.tables.setdefault(run.step, []).append(table)
        if not found.stations:
            raise InputError(found.damaged[0])
        return found

    @cached_property
    def monthly(self) -> Record:
        return self.record if self.record.step == "month" else sum_to_months(self.record)

    def forecasts(self, notes: list[str]) -> tuple[Record, pd.DataFrame]:
        """Return the record and the hindcast at the finest step that both have."""
        if not self.tables:
            raise InputError("The forecasts are daily and the record is monthly. Give daily rain.")
        record = self.record if "day" in self.tables else self.monthly
        if len(self.wet_mm) > 1:
            other = "Add --step month" if record.step == "day" else "Give daily rain"
            notes.append(f"The archive has daily and monthly forecasts. {other} for the others.")
        if len(set(wet_mm := self.wet_mm[record.step])) > 1:
            notes.append(f"--wet differs between runs, so p_wet is restated for {wet_mm[0]:g} mm.")
        table = _first_issued(pd.concat(self.tables[record.step]), KEYS, record, notes)
        ends = record.date_at(record.steps_at(table["date"].to_numpy()) + 1)
        # The extra day allows for the gauge's time zone.
        late = table.pop("written").dt.tz_localize(None) > ends + pd.Timedelta(days=1)
        if late.any():
            notes.append(
                f"Of {words.count(len(table), 'forecast')}, {late.sum():,} reached the archive "
                "after the rain had fallen, and so cannot have been acted on."
            )
        # A threshold that only some runs had would otherwise come last.
        over = list(table.filter(regex="^p_over_"))
        others = [name for name in table if name not in over]
        at = others.index("p_wet") + 1
        return record, table[[*others[:at], *over, *others[at:]]]


def _first_issued(
    table: pd.DataFrame, keys: list[str], record: Record, notes: list[str]
) -> pd.DataFrame:
    """Return the rows of the record's stations, and of repeats the one that was written first."""
    known = table["station"].isin(record.stations)
    if not known.any():
        raise InputError(f"No {record.step}'s forecast is for {listed(record.stations)}.")
    if absent := sorted(table.loc[~known, "station"].unique()):
        notes.append(f"Not in the record, and so not scored: {listed(absent)}.")
    table = table[known].sort_values([*keys, "written"])
    if repeats := int(table.duplicated(keys).sum()):
        notes.append(f"Only the first issue of a forecast counts: {repeats:,} more were left out.")
    return table.drop_duplicates(keys, ignore_index=True)
