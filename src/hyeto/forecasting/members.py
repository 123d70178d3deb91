"""Traces of the coming rain, and its total to each lead, from the forecasts of single steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.core.parallel import seed_for
from hyeto.distribution import LEVELS, QUANTILES, Distribution
from hyeto.distribution.copula import MAX_STATIONS, Copula, correlation, fading
from hyeto.features.history import History
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.hindcast import hindcasts
from hyeto.forecasting.recipe import Request
from hyeto.records.record import Record

MAX_MEMBERS = 10_000
MAX_ROWS = 20_000_000
EVIDENCE = ["issued", "lead", "observed_mm", "pit", "p_dry"]
"""The columns of a hindcast that dependence is learnt from."""

# What is assumed until a record shows otherwise.
USUAL_PERSISTENCE = {"day": 0.3, "month": 0.1}
_USUAL_BETWEEN = 0.3
_DRAWS_FOR_TOTALS = 4000
# A narrow season, drawn from a year or two, would take their wet spells for the climate.
_FEWEST_IN_SEASON = {"day": 120, "month": 24}


def check_members(members: Any, stations: int, steps: int) -> None:
    """Refuse an ensemble past the limits, before any work is done on it."""
    whole = isinstance(members, int | np.integer) and not isinstance(members, bool)
    if not whole or not 1 <= members <= MAX_MEMBERS:
        raise InputError(
            f"Cannot use --members {members}. Give a whole number, 1 to {MAX_MEMBERS:,}."
        )
    if stations > MAX_STATIONS:
        raise InputError(
            f"Members link at most {MAX_STATIONS:,} stations, and the record has {stations:,}. "
            "Choose some with --station."
        )
    if (rows := int(members) * stations * steps) > MAX_ROWS:
        raise InputError(
            f"--members {members} would give {rows:,} rows, and the limit is {MAX_ROWS:,}. "
            "Ask for fewer members, stations or dates."
        )


def learnt_from(cases: pd.DataFrame, columns: str, names: Any, prior: Any) -> FloatArray:
    """Return the correlation between the `names` in a hindcast's column, issue date by date."""
    rows, dates = cases["issued"].factorize()
    level, depth, p_dry = tables = np.full((3, len(dates), len(names)), np.nan)
    place = pd.Index(names).get_indexer(cases[columns])
    tables[:, rows, place] = cases[["pit", "observed_mm", "p_dry"]].to_numpy().T
    return correlation(level, depth == 0, p_dry, prior)


def between_stations(cases: Mapping[str, pd.DataFrame]) -> FloatArray:
    """Return the correlation between the stations' errors at one lead."""
    joined = pd.concat(cases, names=["at", "row"]).reset_index()
    return learnt_from(joined, "at", list(cases), _USUAL_BETWEEN)


@dataclass(frozen=True)
class Traces:
    """Each station's forecast, a row per lead, and how its steps and the stations go together."""

    margins: Mapping[str, Distribution]
    copula: Copula

    @classmethod
    def learn(
        cls,
        margins: Mapping[str, Distribution],
        held_out: Mapping[str, pd.DataFrame],
        record: Record,
        request: Request,
    ) -> Self:
        """Learn from held-out forecasts or, at a station with none, from its own climatology."""
        leads, persistence, nearest = request.target.leads, [], {}
        usual = fading(len(leads), USUAL_PERSISTENCE[record.step])
        for station in margins:
            cases = held_out[station]
            if cases["observed_mm"].isna().all():
                cases = _against_climatology(record.select(station), request)
            persistence.append(learnt_from(cases, "lead", leads, usual))
            nearest[station] = cases.loc[cases["lead"] == 1, EVIDENCE]
        return cls(margins, Copula(persistence, between_stations(nearest)))

    def members(self, dates: pd.DatetimeIndex, count: int, seed: int) -> pd.DataFrame:
        """Return the columns station, date, member (from 1) and rain_mm."""
        depths = self.copula.sample(list(self.margins.values()), count, seed_for(seed, "members"))
        index = pd.MultiIndex.from_product(
            [list(self.margins), dates, range(1, count + 1)], names=["station", "date", "member"]
        )
        return index.to_frame(index=False).assign(rain_mm=np.ravel(list(depths)))

    def totals(self, forecast: pd.DataFrame, request: Request, seed: int) -> pd.DataFrame:
        """Return the distribution of the rain from the first lead to each, whatever the members.

        The rows and columns are the forecast's, and so are the numbers at the first lead.
        """
        over = {f"p_over_{depth:g}mm": depth for depth in request.exceed}
        columns = ["p_wet", *over, *QUANTILES]
        totals = forecast[
            ["station", "model", "issued", "lead", "date", "mean_mm", *columns]
        ].copy()
        totals["mean_mm"] = totals.groupby("station")["mean_mm"].cumsum()
        first, parts = totals.loc[totals["lead"] == 1, columns].to_numpy(), []
        for at, (station, margin) in enumerate(self.margins.items()):
            sums = self.sums(at, margin, _DRAWS_FOR_TOTALS, seed_for(seed, "totals", station))
            chances = [sums >= request.wet, *(sums > depth for depth in over.values())]
            part = np.vstack([np.mean(chances, axis=2), np.quantile(sums, LEVELS, axis=1)]).T
            part[0] = first[at]
            parts.append(np.maximum.accumulate(part))
        totals[columns] = np.vstack(parts)
        return totals

    def sums(self, at: int, margin: Distribution, draws: int, seed: int) -> FloatArray:
        """Return draws of the running total of a forecast for one station, as leads by draws."""
        [depths] = Copula([self.copula.persistence[at]], np.eye(1)).sample([margin], draws, seed)
        return depths.cumsum(axis=0)


def _against_climatology(record: Record, request: Request) -> pd.DataFrame:
    history, last = History(record), len(record) - 1
    usual = Climatology(_FEWEST_IN_SEASON[record.step]).fit(history, request.target, last)
    return pd.concat(hindcasts(usual, history, request.target, np.arange(last + 1), request, last))
