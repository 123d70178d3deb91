"""`score`: the forecasts that were really issued, against the rain that then fell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from hyeto.core.parallel import using
from hyeto.forecasting.archive import forecasts as archive_forecasts
from hyeto.forecasting.archive import outlooks as archive_outlooks
from hyeto.forecasting.archive.reading import Contents
from hyeto.forecasting.archive.store import Folder, files_of
from hyeto.forecasting.hindcast import VERIFICATION
from hyeto.forecasting.seasonal.totals import Totals
from hyeto.records.record import Record
from hyeto.records.sources import each_source
from hyeto.report import score_words, terminal
from hyeto.report.page import Page
from hyeto.report.stations import titled
from hyeto.workflows.result import Result, failure_table


class Scored(NamedTuple):
    hindcast: pd.DataFrame
    scores: pd.DataFrame


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ScoreResult(Result):
    """`hindcast` and `scores` are those of the `forecasts` or, with none, of the `outlooks`."""

    record: Record
    forecasts: Scored | None
    outlooks: Scored | None
    wet_mm: float
    verdicts: Sequence[str]
    notes: Sequence[str]

    sometimes = ("outlook_hindcast", "outlook_scores")

    @property
    def verdict(self) -> str:
        """Whether what was issued beat climatology."""
        return "\n".join(self.verdicts)

    @property
    def hindcast(self) -> pd.DataFrame:
        """What was issued, beside the rain that fell."""
        return self._first.hindcast.drop(columns=VERIFICATION, errors="ignore")

    @property
    def scores(self) -> pd.DataFrame:
        return self._first.scores

    def tables(self) -> dict[str, pd.DataFrame]:
        also = self.outlooks._asdict() if self.forecasts and self.outlooks else {}
        tables = {f"outlook_{name}": table for name, table in also.items()}
        return {"hindcast": self.hindcast, "scores": self.scores} | tables

    def page(self) -> Page:
        from hyeto.report.findings import record_section
        from hyeto.report.score import forecast_sections, outlook_section

        sections = []
        if self.forecasts:
            hindcast, scores = self.forecasts
            sections += forecast_sections(self.record, scores, hindcast, self.wet_mm)
        if self.outlooks:
            sections.append(outlook_section(self.outlooks.hindcast))
        sections.append(record_section(self.record))
        return Page(self._title, self.verdicts, self.notes, sections, self._extent)

    def summary(self) -> str:
        tables = [score_words.board(self.scores, self.record.step)] if self.forecasts else []
        tables += [score_words.latest_outlooks(self.outlooks.hindcast)] if self.outlooks else []
        return terminal.text(
            f"{self._title}: {self._extent}",
            *map(score_words.as_text, tables),
            terminal.lines(self.verdicts),
            terminal.lines(self.notes, "Note: "),
        )

    @property
    def _first(self) -> Scored:
        return next(filter(None, (self.forecasts, self.outlooks)))

    @property
    def _title(self) -> str:
        return titled("Track record", self.scores["station"].unique())

    @property
    def _extent(self) -> str:
        what, step = ("forecast", self.record.step) if self.forecasts else ("outlook", "month")
        return score_words.extent(self._first.hindcast, what, step)


def score(archive: Folder, source: Any, **reading: Any) -> ScoreResult:
    """Score the forecasts and outlooks in the folder `archive` against the rain in `source`.

    `reading` holds the options of `read`. Where one was issued twice, the first counts. Skill is
    against the climatology that was known on each issue date.
    """
    paths, forecasts, outlooks, verdicts = files_of(archive), None, None, []
    with using(1):
        contents = Contents.of(paths, Totals.read(each_source(source), **reading))
        record, wet_mm = contents.totals.record, contents.totals.wet_mm
        if issued := contents.forecast_hindcast():
            record, wet_mm = issued.record, issued.wet_mm
            scores = archive_forecasts.scores_of(issued.hindcast, wet_mm, record.step)
            forecasts = Scored(issued.hindcast, scores)
            verdicts += score_words.verdicts(scores, record.step)
        if (hindcast := contents.outlook_hindcast()) is not None:
            outlooks = Scored(hindcast, archive_outlooks.scores_of(hindcast))
            verdicts.append(score_words.outlook_verdict(hindcast))
    return ScoreResult(
        record=record,
        forecasts=forecasts,
        outlooks=outlooks,
        wet_mm=wet_mm,
        verdicts=verdicts,
        notes=list(dict.fromkeys([*contents.notes, *contents.damaged, *record.notes])),
        sources=record.sources,
        failures=failure_table(record, "", *(("", "", why) for why in contents.damaged)),
    )
