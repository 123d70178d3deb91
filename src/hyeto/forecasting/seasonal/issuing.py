"""Which year and lead a season is forecast at, and the tables that come of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.forecasting.seasonal.candidates import Signal
from hyeto.forecasting.seasonal.modes import standardised
from hyeto.forecasting.seasonal.normals import spi
from hyeto.forecasting.seasonal.regression import FEWEST_YEARS
from hyeto.forecasting.seasonal.runs import Plan, Run, rain_columns, wet_day_columns
from hyeto.forecasting.seasonal.sources import Issue, Sources, forecasts_of
from hyeto.forecasting.seasonal.totals import Totals
from hyeto.forecasting.seasonal.years import TOO_SHORT, Base
from hyeto.records.beyond.fields import is_target
from hyeto.records.beyond.seasons import Season, month_dates
from hyeto.records.tables.dates import first_days, months_of
from hyeto.records.tables.table import listed

_LONGEST_LEAD = 6
_STALE_YEARS = 10
_STATIONS_TO_CHECK = 20


class Issued(NamedTuple):
    """A season's tables. `overall` scores all the stations as one, and `weights` are their mean."""

    season: Season
    outlook: pd.DataFrame
    hindcast: pd.DataFrame
    skill: pd.DataFrame
    overall: dict[str, float]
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
        rain = self.totals.of(self.totals.rain, season, plan.years)
        sources = self._with_fair_models(plan, rain, notes)
        series = [rain]
        if self.totals.wet_days:
            series.append(self.totals.of(self.totals.wet_days, season, plan.years))

        def runs_of(plan: Plan) -> list[Run]:
            signals = list(sources.signals(season, plan.years, plan.issue))
            return [Run.of(plan, totals, signals) for totals in series]

        runs, latest = runs_of(plan), self._latest(plan, sources)
        runs[0].checked()
        if latest.issue != plan.issue:
            early = runs_of(latest)
            runs = [run.with_outlook_of(other) for run, other in zip(runs, early, strict=True)]
            notes.append(_about_the_lead(latest, early[0]))
        signals = list(sources.signals(season, plan.years, latest.issue))
        notes += [*_about_signals(signals, plan), *_about_years(runs[0])]
        years = list(self._rows(runs, latest))
        outlook = years.pop()
        if self.issued is None and not _informed(signals):
            outlook["issued"] = month_dates(np.array(self.now))
            outlook["lead"] = plan.starts[-1] - self.now
        observed = self._observed(runs)
        hindcast = pd.concat([outlook[:0], *years], ignore_index=True).assign(**observed)
        hindcast = hindcast[hindcast["masked"] != TOO_SHORT]
        skill = pd.concat([outlook[["station", "season"]], runs[0].skill], axis=1)
        for wet_days in runs[1:]:
            skill["wet_days_rpss"] = wet_days.skill["rpss"]
        weights = runs[0].outlook.weights[runs[0].outlook.masks == ""].mean()
        return Issued(season, outlook, hindcast, skill, runs[0].overall, weights, notes)

    def _plan(self, season: Season) -> Plan:
        year, issue = season.year_after(self.now), Issue()
        if self.issued is not None:
            # A monthly record's steps are dated the 1st, and stand for the whole month.
            whole = self.issued.is_month_end or (self.issued.day, self.totals.record.step) == (
                1,
                "month",
            )
            lead = int(season.starts(np.array(year))) - self.now
            issue = Issue(lead, 31 if whole else self.issued.day)
        else:
            for model in self.sources.models.values():
                years = np.arange(year, max(1971 + months_of(model.last).max() // 12, year + 1))
                run = forecasts_of(model, season, years, issue.days(season.starts(years)))
                year = int(years[np.isfinite(run).any(axis=1)].max(initial=year))
        first = min(1969 + self.totals.rain.first // 12, year - 1)
        return Plan(season, np.arange(first, year + 1), issue, self.base, self.test_from, self.seed)

    def _latest(self, plan: Plan, sources: Sources) -> Plan:
        """With no date of issue, take the shortest lead that has any predictor yet."""
        for lead in range(1, _LONGEST_LEAD + 1) if self.issued is None else ():
            if _informed(list(sources.signals(plan.season, plan.years[-2:], Issue(lead)))):
                return plan._replace(issue=Issue(lead))
        return plan

    def _with_fair_models(self, plan: Plan, rain: FloatArray, notes: list[str]) -> Sources:
        """Drop the models that have no runs for the season, or that are the rain itself."""
        kept, days = {}, plan.issue.days(plan.starts)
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

    def _rows(self, runs: list[Run], latest: Plan) -> Iterator[pd.DataFrame]:
        plan, record = runs[0].plan, self.totals.record
        for rain, *wet_days in zip(*(run.all_years() for run in runs), strict=True):
            start = plan.season.starts(np.array(rain.year))
            issue = latest.issue if rain is runs[0].outlook else plan.issue
            month = start - issue.lead
            day = first_days(month) if issue.day == 31 else issue.days(start)
            columns = {
                "station": record.stations,
                "issued": day.astype("datetime64[D]").astype("datetime64[s]"),
                "season": str(plan.season),
                "year": rain.year,
                **rain_columns(rain, self.exceed),
            }
            for each in wet_days:
                days = first_days(start + plan.season.length) - first_days(start)
                columns |= wet_day_columns(each, int(days))
            base = "-".join(map(str, rain.base))
            columns |= {"lead": issue.lead, "base": base, "masked": rain.masks}
            if "name" in record.data.coords:
                columns["name"] = record.data["name"].data
            yield pd.DataFrame(columns)

    @staticmethod
    def _observed(runs: list[Run]) -> dict[str, FloatArray]:
        rain = runs[0]
        index = [spi(each.usual, x) for each, x in zip(rain.hindcasts, rain.observed, strict=True)]
        observed = {"observed_mm": rain.observed.ravel(), "observed_spi": np.ravel(index)}
        return observed | ({"observed_wet_days": runs[1].observed.ravel()} if runs[1:] else {})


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


def _about_the_lead(plan: Plan, run: Run) -> str:
    month = (plan.starts[-1] - plan.issue.lead).astype("datetime64[M]")
    rpss = run.overall["rpss"]
    return (
        f"The predictors end early, so {plan.season} {plan.years[-1]} is forecast from {month}, "
        f"{plan.issue.lead} months before it starts"
        + (f", a lead at which the RPSS is {rpss:z.2f}" if np.isfinite(rpss) else "")
        + f". The verdict is for the month before; --issued {month} gives it for this lead."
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
        yield f"{plan.season} {plan.years[-1]} is forecast without {listed(late)}: not in yet."
    few = [s.name for s in given if np.isfinite(s.values[:-1]).any(axis=1).sum() < FEWEST_YEARS]
    if few:
        yield (
            f"{listed(few)} cannot be used without {FEWEST_YEARS} earlier years. For a model, give "
            "its hindcasts too, on the same grid."
        )
