"""`outlook`: the chances of a dry, normal or wet season, and whether to believe them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.parallel import using
from hyeto.forecasting.archive.outlooks import run_of
from hyeto.forecasting.archive.store import Folder, add, check_archive
from hyeto.forecasting.seasonal.issuing import Issued, Office
from hyeto.forecasting.seasonal.sources import Sources
from hyeto.forecasting.seasonal.totals import Totals
from hyeto.forecasting.seasonal.years import Base
from hyeto.records.age import check_age
from hyeto.records.beyond.cpt_writing import chances_text, totals_text
from hyeto.records.beyond.seasons import Season
from hyeto.records.options import ReadOptions, iso_date, month_known_by
from hyeto.records.record import Record
from hyeto.records.sources import each_source
from hyeto.report import outlook_words, terminal
from hyeto.report.page import Page
from hyeto.verify.terciles import CHANCES
from hyeto.workflows.arguments import Several, listed, listed_sources
from hyeto.workflows.result import Result, failure_table

_MOST_THRESHOLDS = 50


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class OutlookResult(Result):
    """`outlook` and `skill` have a row per station and season, and `hindcast` one per year too."""

    record: Record
    outlook: pd.DataFrame
    hindcast: pd.DataFrame
    skill: pd.DataFrame
    seasons: Sequence[Issued]
    verdicts: Sequence[str]
    notes: Sequence[str]
    wet_mm: float

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"outlook": self.outlook, "hindcast": self.hindcast, "skill": self.skill}

    def texts(self) -> dict[str, str]:
        """Return each season's chances and mean totals in the format of CPT."""
        files = {}
        for season, rows, *_ in self.seasons:
            about = self.record, season, int(rows["year"].iloc[0])
            files[f"cpt-{season}-chances.tsv"] = chances_text(*about, rows[CHANCES].to_numpy())
            files[f"cpt-{season}-totals.tsv"] = totals_text(*about, rows["mean_mm"].to_numpy())
        return files

    def page(self) -> Page:
        from hyeto.report.outlook import outlook_page

        return outlook_page(self.record, self.seasons, self.verdicts, self.notes, self.wet_mm)

    def summary(self) -> str:
        several = len(self.record.stations) > 1
        shown = self.outlook.head(terminal.MOST_LINES * (1 if several else 12))
        rest = len(self.outlook) - len(shown)
        return terminal.text(
            outlook_words.title(self.record),
            terminal.table(outlook_words.outlook_columns(shown, several), left=1 + several),
            f"... and {rest:,} more." if rest else "",
            terminal.lines(self.verdicts),
            terminal.lines(self.notes, "Note: "),
        )


def outlook(
    source: Any,
    season: Several = None,
    *,
    base: Any = None,
    test_from: Any = None,
    predictors: Any = None,
    guidance: Any = None,
    exceed: Several = None,
    wet: float | None = None,
    issued: Any = None,
    stations: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    archive: Folder | None = None,
    max_age: int | None = None,
    **reading: Any,
) -> OutlookResult:
    """Forecast the total of each `season`, such as "OND" or "Jul", the next time that it comes.

    `source` is as for `read`, with the options in `reading`, or a CPT file with a season a year.
    `predictors` are climate indices and observed fields, and `guidance` is seasonal models. `base`
    is the years that define normal, as in "1991-2020". Each season from `test_from` on is hindcast
    from the years before it. `exceed` lists totals whose chance of being passed is wanted, and
    `wet` (default 1 mm) is the least rain of a wet day. Nothing after `issued` is used.
    `archive` and `max_age` are as for `forecast`.
    """
    check_archive(archive)
    seasons = list(dict.fromkeys(map(Season.parse, listed(season))))
    normal, wet_mm = Base.parse(base), _depths(1 if wet is None else wet, "--wet")[0]
    thresholds = _depths(exceed, "--exceed")
    issued = None if issued is None else iso_date(issued, "--issued")
    test_from = None if test_from is None else iso_date(test_from, "--test-from")
    if (seed or 0) < 0 or wet_mm == 0:
        raise InputError("--wet must be above 0, and --seed must be 0 or more.")
    predictors, guidance = listed_sources(predictors), listed_sources(guidance)
    with using(jobs):
        totals = Totals.read(
            each_source(source), wet_mm, issued=issued, stations=stations, **reading
        )
        check_age(totals.record, max_age, issued)
        sound = totals.without_long_faults()
        sources = Sources.read(sound.record, predictors, guidance, ReadOptions.of(**reading))
        month = issued and month_known_by(issued)
        office = Office(totals, sources, normal, month, test_from, thresholds, seed or 0)
        done = [office.issue(each) for each in seasons or office.default_seasons()]
        if sound is not totals:
            # Faults are found with hindsight, which only the coming season's outlook may have.
            office = replace(office, totals=sound, test_from=None)
            done = [each._replace(outlook=office.issue(each.season).outlook) for each in done]
    notes = [note for each in done for note in each.notes]
    if not predictors and not guidance:
        notes.append("Skill a season ahead needs --predictors or --guidance, and none was given.")
    tables: dict[str, Any] = {
        name: pd.concat([getattr(each, name) for each in done], ignore_index=True)
        for name in ("outlook", "hindcast", "skill")
    }
    if archive is not None:
        add(archive, run_of(tables["outlook"]))
    return OutlookResult(
        **tables,
        record=sources.record,
        sources=sources.record.sources,
        failures=failure_table(totals.record),
        seasons=done,
        verdicts=[outlook_words.verdict(each) for each in done],
        notes=list(dict.fromkeys([*notes, *sources.record.notes])),
        wet_mm=wet_mm,
    )


def _depths(given: Several, option: str) -> list[float]:
    depths = pd.to_numeric(pd.Series(listed(given)), errors="coerce").to_numpy(float)
    if not (np.isfinite(depths) & (depths >= 0)).all() or len(depths) > _MOST_THRESHOLDS:
        shown = ", ".join(map(str, listed(given)))
        raise InputError(
            f"Cannot use {option} {shown}. Give up to {_MOST_THRESHOLDS} depths of 0 mm or more."
        )
    return depths.tolist()
