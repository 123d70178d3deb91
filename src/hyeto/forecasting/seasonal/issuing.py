"""Which year and lead a season is forecast at, and what is said of its inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.forecasting.seasonal.candidates import Signal
from hyeto.forecasting.seasonal.modes import standardised
from hyeto.forecasting.seasonal.regression import FEWEST_YEARS
from hyeto.forecasting.seasonal.runs import Plan, Run
from hyeto.forecasting.seasonal.sources import MONTH_END, Issue, Sources, forecasts_of
from hyeto.forecasting.seasonal.tables import Tables
from hyeto.forecasting.seasonal.totals import Totals
from hyeto.forecasting.seasonal.years import Base
from hyeto.records.beyond.fields import is_target
from hyeto.records.beyond.grids import Grid
from hyeto.records.beyond.predictors import Predictor
from hyeto.records.beyond.seasons import Season, month_dates
from hyeto.records.days import months_of
from hyeto.records.tables.table import quoted

_LONGEST_LEAD = 6
_STALE_YEARS = 10
_STATIONS_TO_CHECK = 20


class Issued(NamedTuple):
    """A season's tables. `overall` scores all the stations' hindcasts as one.

    `early` does so at the outlook's own lead, where that is longer than the hindcasts'. A `blind`
    outlook has predictors, but none for its year. `unskilled` counts the stations that were given
    a third each, and `weights` are the mean over stations.
    """

    season: Season
    outlook: pd.DataFrame
    hindcast: pd.DataFrame
    skill: pd.DataFrame
    overall: dict[str, float]
    early: dict[str, float] | None
    blind: bool
    unskilled: int
    weights: pd.Series
    notes: list[str]


@dataclass(frozen=True)
class Office:
    """All that the seasons of one run share."""

    totals: Totals
    sources: Sources
    base: Base
    issued: pd.Timestamp | None
    test_from: pd.Timestamp | None
    exceed: list[float]
    seed: int

    @property
    def now(self) -> int:
        """The month of issue, or else the record's last."""
        if self.issued is None:
            return self.totals.last_month
        return (self.issued.year - 1970) * 12 + self.issued.month - 1

    def default_seasons(self) -> list[Season]:
        """Return the one season of the rain's file or of the models, or the next three months."""
        modelled = {season for model in self.sources.models.values() for season in model.seasons}
        for seasons in (self.totals.seasons, modelled):
            if len(seasons) == 1:
                return list(seasons)
        length = max([season.length for season in self.totals.seasons if season.length > 1] or [3])
        return [Season((self.now + 1) % 12, length)]

    def issue(self, season: Season) -> Issued:
        notes: list[str] = []
        plan = self._plan(season)
        sources = self._with_fair_models(plan, notes)
        tested = self._run(plan, sources)
        tested.rain.check()
        issue, own = self._latest_issue(plan, sources), tested
        if issue != plan.issue:
            own = _no_better_than(tested, self._run(plan._replace(issue=issue), sources))
            notes.append(_about_the_lead(own.rain.plan))
        signals = list(sources.signals(season, plan.years, issue))
        notes += [*_about_signals(signals, plan), *_about_years(tested.rain)]
        outlook, made = own.outlook(), own.rain.outlook
        if self.issued is None and not _informed(signals):
            outlook["issued"] = month_dates(np.array(self.now))
            outlook["lead"] = plan.starts[-1] - self.now
        return Issued(
            season,
            outlook,
            tested.hindcast(),
            tested.skill(),
            overall=tested.rain.overall,
            early=None if own is tested else own.rain.overall,
            blind=bool(signals) and all(np.isnan(each.values[-1]).all() for each in signals),
            unskilled=int(np.sum(tested.rain.unskilled | own.rain.unskilled)),
            weights=made.weights[made.masks == ""].mean(),
            notes=notes,
        )

    def _run(self, plan: Plan, sources: Sources) -> Tables:
        signals, totals = list(sources.signals(plan.season, plan.years, plan.issue)), self.totals

        def run_on(months: Predictor) -> Run:
            return Run.of(plan, totals.of(months, plan.season, plan.years), signals)

        wet_days = run_on(totals.wet_days) if totals.wet_days else None
        return Tables(totals.record, run_on(totals.rain), wet_days, self.exceed)

    def _plan(self, season: Season) -> Plan:
        year, issue = season.year_after(self.now), Issue()
        if self.issued is None:
            for model in self.sources.models.values():
                year = _last_year_with_a_run(model, season, year)
        else:
            # A monthly record's steps are dated the 1st, and stand for the whole month.
            names_a_month = self.issued.day == 1 and self.totals.record.step == "month"
            day = MONTH_END if names_a_month or self.issued.is_month_end else self.issued.day
            issue = Issue(int(season.starts(np.array(year))) - self.now, day)
        # A season that ends in the record's first year may start in the one before.
        first = min(_year_of(self.totals.rain.first), year) - 1
        return Plan(season, np.arange(first, year + 1), issue, self.base, self.test_from, self.seed)

    def _latest_issue(self, plan: Plan, sources: Sources) -> Issue:
        """With no date of issue, take the shortest lead that has any predictor yet."""
        if self.issued is None:
            for issue in map(Issue, range(1, _LONGEST_LEAD + 1)):
                if _informed(list(sources.signals(plan.season, plan.years[-2:], issue))):
                    return issue
        return plan.issue

    def _with_fair_models(self, plan: Plan, notes: list[str]) -> Sources:
        """Drop the models that have no runs for the season, or that are the rain itself."""
        kept, days = {}, plan.issue.days(plan.starts)
        rain = self.totals.of(self.totals.rain, plan.season, plan.years)
        for name, model in self.sources.models.items():
            values = forecasts_of(model, plan.season, plan.years, days)
            if np.isnan(values).all():
                notes.append(
                    f"{model.source} has no run for {plan.season} that began by the outlook's date "
                    "of issue, so it was left out."
                )
            elif _holds_target(values, rain):
                notes.append(f"The guidance {name!r} is the rain that fell, so it was left out.")
            else:
                kept[name] = model
        return replace(self.sources, models=kept)


def _year_of(month: int) -> int:
    return 1970 + int(month) // 12


def _last_year_with_a_run(model: Grid, season: Season, earliest: int) -> int:
    years = np.arange(earliest, max(_year_of(months_of(model.last).max()), earliest) + 1)
    runs = forecasts_of(model, season, years, Issue().days(season.starts(years)))
    return int(years[np.isfinite(runs).any(axis=1)].max(initial=earliest))


def _no_better_than(near: Tables, far: Tables) -> Tables:
    """Return the runs of a longer lead, which can have no skill where a shorter one has none."""
    far = replace(far, rain=far.rain.as_usual(near.rain.unskilled))
    if near.wet_days and far.wet_days:
        far = replace(far, wet_days=far.wet_days.as_usual(near.wet_days.unskilled))
    return far


def _informed(signals: list[Signal]) -> bool:
    return any(s.kind != "weather" and np.isfinite(s.values[-1]).any() for s in signals)


def _holds_target(field: FloatArray, rain: FloatArray) -> bool:
    """Say whether some cell of a field, on (year, cell), is some station's rain."""
    for target in rain.T[:: rain.shape[1] // _STATIONS_TO_CHECK + 1]:
        both = np.isfinite(target) & np.isfinite(field).any(axis=1)
        if both.sum() >= FEWEST_YEARS:
            cells = np.nan_to_num(standardised(field[both]))
            likeness = np.abs((target[both] - target[both].mean()) @ cells)
            closest = np.argmax(likeness / np.maximum(cells.std(axis=0), 1e-9))
            if is_target(field[both, closest], target[both]):
                return True
    return False


def _about_the_lead(plan: Plan) -> str:
    month = (plan.starts[-1] - plan.issue.lead).astype("datetime64[M]")
    return (
        f"The predictors end early, so {plan.season} {plan.years[-1]} is forecast from {month}, "
        f"{plan.issue.lead} months before it starts. --issued {month} gives the hindcasts at this "
        "lead too."
    )


def _about_years(run: Run) -> Iterator[str]:
    base, year, (first, last) = run.plan.base, run.outlook.year, run.outlook.base
    if base.stated and (first, last) != (base.first, base.last):
        yield (
            f"Normal for {run.plan.season} is from {first}-{last}: the record does not have all of "
            f"{base.first}-{base.last} before {year}."
        )
    if run.hindcasts and year - (latest := run.hindcasts[-1].year) > _STALE_YEARS:
        yield (
            f"The last total for {run.plan.season} is of {latest}, and the outlook is for {year}. "
            "The climate or the predictors may have changed since."
        )


def _about_signals(signals: list[Signal], plan: Plan) -> Iterator[str]:
    given = [signal for signal in signals if signal.kind in ("index", "field")]
    if late := [signal.name for signal in given if np.isnan(signal.values[-1]).all()]:
        yield f"{plan.season} {plan.years[-1]} is forecast without {quoted(late)}: not in yet."
    few = [s.name for s in given if np.isfinite(s.values[:-1]).any(axis=1).sum() < FEWEST_YEARS]
    if few:
        yield (
            f"{quoted(few)} cannot be used without {FEWEST_YEARS} earlier years. For a model, give "
            "its hindcasts too, on the same grid."
        )
