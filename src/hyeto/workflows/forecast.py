"""`forecast`: the coming days or months, and whether to believe it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.parallel import using
from hyeto.distribution import Distribution
from hyeto.forecasting.archive.forecasts import rows_of
from hyeto.forecasting.archive.store import Folder, Forecast, ForecastRun, add, check_archive
from hyeto.forecasting.backtest import Backtest
from hyeto.forecasting.members import EVIDENCE, Traces, check_members
from hyeto.forecasting.recipe import Recipe
from hyeto.records.quality import KEPT, findings_of
from hyeto.records.record import RAIN, Record
from hyeto.report import terminal, words
from hyeto.report.page import Page
from hyeto.report.stations import titled
from hyeto.report.totals import totals_section
from hyeto.report.verdict import network_verdicts, verdicts
from hyeto.workflows.arguments import Job, Several
from hyeto.workflows.backtests import Tested, outcome_of
from hyeto.workflows.outcomes import Case, Outcome, Outcomes

# A station's hindcast takes some 4 MB, far more than all its other tables.
MOST_HINDCASTS = 25


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ForecastResult(Tested):
    """`recipe` rebuilds the forecast from the data; it is None for a user's own regressor.

    Of a network, `hindcast` has the first 25 stations. `compare` gives every station's.
    """

    forecast: pd.DataFrame
    skill: pd.DataFrame
    recipe: Recipe | None
    members: pd.DataFrame | None = None
    totals: pd.DataFrame | None = None

    sometimes = ("members", "totals")

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {name: getattr(self, name) for name in ("forecast", "skill", "members", "totals")}
        return {name: table for name, table in tables.items() if table is not None}

    def texts(self) -> dict[str, str]:
        return {"recipe.toml": self.recipe.to_toml()} if self.recipe else {}

    def page(self) -> Page:
        from hyeto.report.forecast import forecast_page

        tables = self.forecast, self.skill, self.verification, self.importance
        said: dict[str, Any] = {"verdicts": self.verdicts, "notes": self.notes}
        page = forecast_page(self.record, *tables, **said, wet_mm=self.request.wet)
        if self.members is not None and self.totals is not None:
            totals = totals_section(self.totals, self.members["member"].max(), self.record.step)
            page = replace(page, sections=[page.sections[0], totals, *page.sections[1:]])
        return self._explained(page)

    def summary(self) -> str:
        title = titled("Rain forecast", self.forecast["station"].unique())
        issued = _iso(self.forecast["issued"].max(), self.record.step)
        return terminal.text(
            f"{title}, from readings up to {issued} (model: {self.forecast['model'].iloc[0]})",
            terminal.forecast_table(self.forecast, self.record.step, self.request.wet),
            terminal.lines([*network_verdicts(self.skill, self.record.step), *self.verdicts]),
            terminal.lines(self.notes, "Note: "),
        )


def forecast(
    source: Any,
    model: Any = None,
    *,
    recipe: Any = None,
    lead: int | None = None,
    exceed: Several = None,
    wet: float | None = None,
    members: int | None = None,
    lags: Any = None,
    guidance: Several = None,
    issued: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    archive: Folder | None = None,
    **reading: Any,
) -> ForecastResult:
    """Forecast the `lead` steps (default 3) after the last rain value.

    `source` is a file, several, or a pandas or xarray object. `model` is a spec (default "auto")
    or a scikit-learn regressor; `recipe` is a saved one. `wet` (default 1 mm) is the least depth
    that counts as rain, and `exceed` lists depths whose chance of being passed is wanted.
    `guidance` is a weather model's output. Nothing after `issued` is used. `members` asks for that
    many traces, and the totals to each lead. `archive` is a folder to keep the forecast in.

    Further keywords are the options of `read`, and `boundary`, `min_coverage`, `max_age` and
    `scheduler` as on the command line. The forecast is fitted on all the data, and its verdict
    comes from folds that chain forward.
    """
    check_archive(archive)
    settings = {"lead": lead, "exceed": exceed, "wet": wet, "lags": lags, "seed": seed}
    job = Job.of(source, model, recipe, guidance=guidance, issued=issued, **settings, **reading)
    if len(job.models) > 1:
        raise InputError("A forecast takes one --model or one --recipe. Use compare for several.")
    if members is not None:
        check_members(members, len(job.record.stations), job.request.lead)
    last = int(np.flatnonzero(~np.isnan(job.record.data[RAIN].data).all(axis=1))[-1])
    known = replace(job, record=job.record.between(0, last + 1))
    issue = partial(_issue, for_members=members is not None, for_archive=archive is not None)
    outcomes = Outcomes.of(known, last, jobs, issue)
    ahead, skill = outcomes.table("forecast"), outcomes.table("scores")
    result = ForecastResult(
        forecast=ahead,
        skill=skill,
        **({} if members is None else _with_members(outcomes, members)),
        recipe=job.models[0].recipe if job.models[0].regressor is None else None,
        verdicts=verdicts(skill, job.record.step, outcomes.as_climatology),
        **outcomes.fields(
            *_about_dates(job.record, last, ahead),
            *_about_doubts(outcomes.job.record),
            *_about_guidance(ahead, job.record.step),
        ),
    )
    if archive is not None:
        rows = [row for each in outcomes.done for row in each.for_archive]
        add(archive, ForecastRun(step=job.record.step, wet_mm=job.request.wet, rows=rows))
    return result


@dataclass(frozen=True, kw_only=True)
class _Issued(Outcome):
    """A station's forecast as a table and whole, with what members and the archive need of it."""

    forecast: pd.DataFrame
    ahead: Distribution
    evidence: pd.DataFrame
    for_archive: list[Forecast]


def _issue(case: Case, for_members: bool, for_archive: bool) -> Iterator[_Issued]:
    backtest = Backtest.fit(case.model, case.history, case.request, case.until)
    outcome = outcome_of(backtest, case)
    table, ahead = backtest.forecast(), backtest.distributions()
    # Parts of the hindcast are copied, since a view would keep the whole table alive.
    evidence = outcome.hindcast[EVIDENCE if for_members else []].copy()
    if case.place >= MOST_HINDCASTS:
        outcome = replace(outcome, hindcast=outcome.hindcast[:0].copy())
    rows = list(rows_of(backtest, table, ahead)) if for_archive else []
    yield _Issued(**vars(outcome), forecast=table, ahead=ahead, evidence=evidence, for_archive=rows)


def _with_members(outcomes: Outcomes[_Issued], count: int) -> dict[str, Any]:
    job, ahead = outcomes.job, outcomes.table("forecast")
    done = dict(zip(ahead["station"].unique(), outcomes.done, strict=True))
    margins = {station: each.ahead for station, each in done.items()}
    held_out = {station: each.evidence for station, each in done.items()}
    dates, seed = pd.DatetimeIndex(ahead["date"].unique()), job.models[0].recipe.seed
    with using(1):
        traces = Traces.learn(margins, held_out, job.record, job.request)
        members = traces.members(dates, count, seed)
        return {"members": members, "totals": traces.totals(ahead, job.request, seed)}


def _about_dates(record: Record, last: int, ahead: pd.DataFrame) -> Iterator[str]:
    step, issued = record.step, _iso(record.dates[last], record.step)
    past = last + ahead["lead"] < record.step_at(pd.Timestamp.now())
    if past.any():
        which = "The forecast dates are" if past.all() else "Some of the forecast dates are"
        yield f"{which} already past: the last rain value used is of {issued}."
    if gap := len(record) - 1 - last:
        yield (
            f"The record ends in {words.count(gap, step)} with no rain value, so it is forecast "
            f"from its last one, of {issued}."
        )
    known = ~np.isnan(record.data[RAIN].data[last::-1])
    for station, late in zip(record.stations, known.argmax(axis=0), strict=True):
        if late:
            own = _iso(record.dates[last - late], step)
            yield f"{station} has no rain value after {own}, and is forecast from what it has."


def _about_doubts(record: Record) -> Iterator[str]:
    """Name long doubts that were kept, as they may be real. A network has its report."""
    if len(record.stations) == 1:
        findings = findings_of(record)
        for doubt in findings[findings["action"] == KEPT].itertuples():
            if record.step_at(doubt.last) - record.step_at(doubt.first) > len(record) / 10:
                span = words.period(doubt.first, doubt.last, record.step)
                yield f"Check {span}, which the forecast learnt from: {doubt.finding}."


def _about_guidance(ahead: pd.DataFrame, step: str) -> Iterator[str]:
    if "guided" in ahead and not ahead["guided"].all():
        without = ahead[~ahead["guided"]]
        dates = words.period(without["date"].min(), without["date"].max(), step)
        some = (
            "" if len(without) == ahead["date"].isin(without["date"]).sum() else " at some stations"
        )
        yield f"For {dates} the forecast{some} is made without guidance: see the column guided."


def _iso(date: pd.Timestamp, step: str) -> str:
    return date.strftime("%Y-%m-%d" if step == "day" else "%Y-%m")
