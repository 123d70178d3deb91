"""One season's outlook with its hindcasts and their scores."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.core.progress import track
from hyeto.forecasting.seasonal.candidates import Signal
from hyeto.forecasting.seasonal.regression import FEWEST_YEARS
from hyeto.forecasting.seasonal.sources import Issue
from hyeto.forecasting.seasonal.years import TOO_SHORT, Base, Outlook
from hyeto.records.beyond.seasons import Season
from hyeto.records.days import first_days
from hyeto.verify.terciles import SCORES, categories, tercile_scores

_YEARS_BEFORE_TESTING = 15


class Plan(NamedTuple):
    """`years` run from the record's first to the one forecast."""

    season: Season
    years: IntArray
    issue: Issue
    base: Base
    test_from: pd.Timestamp | None
    seed: int

    @property
    def starts(self) -> IntArray:
        return self.season.starts(self.years)

    def tested(self, totals: FloatArray, signals: list[Signal]) -> IntArray:
        """Return the rows to hindcast: by default, all but the first 15 that have predictors."""
        known = np.flatnonzero(np.isfinite(totals[:-1]).any(axis=1))
        if self.test_from is None:
            given = [np.isfinite(x.values).any(axis=1) for x in signals if x.kind != "weather"]
            informed = known[known >= min((years.argmax() for years in given), default=0)]
            known = informed if len(informed) > FEWEST_YEARS else known
            return known[int(np.clip(len(known) // 2, FEWEST_YEARS, _YEARS_BEFORE_TESTING)) :]
        known = known[FEWEST_YEARS:]
        return known[self.starts[known].astype("datetime64[M]") >= self.test_from.to_datetime64()]

    def outlook(self, totals: FloatArray, signals: list[Signal], row: int) -> Outlook:
        # Far ahead of a long season, last year's has not yet ended.
        ends = first_days(self.starts[:row] + self.season.length) - 1
        ended = ends <= self.issue.days(self.starts[row])
        return Outlook.of(
            self.years, np.where(ended[:, None], totals[:row], np.nan), signals, self.base
        )


@dataclass(frozen=True, eq=False)
class Run:
    """`observed` is on (hindcast, station). `overall` pools the stations of `skill`."""

    plan: Plan
    outlook: Outlook
    hindcasts: list[Outlook]
    observed: FloatArray
    skill: pd.DataFrame
    overall: dict[str, float]

    @classmethod
    def of(cls, plan: Plan, totals: FloatArray, signals: list[Signal]) -> Self:
        """Hindcast and forecast `totals`, which are on (year, station).

        A station whose hindcasts were no better than a third each is given a third each.
        """
        rows = plan.tested(totals, signals)
        hindcasts = [
            plan.outlook(totals, signals, at) for at in track(rows, "Hindcasts", len(rows))
        ]
        shape, observed = (len(rows), totals.shape[1]), totals[rows]
        chances = np.reshape([each.chances for each in hindcasts], (*shape, 3))
        limits = np.reshape([each.limits for each in hindcasts], (-1, 2))
        category = categories(observed.ravel(), limits).reshape(shape)
        scored, years = np.isfinite(observed + chances[..., 0]), np.indices(shape)[0]
        skill = pd.DataFrame(
            [
                tercile_scores(chances[own, at], category[own, at], rows[own], plan.seed)
                for at, own in enumerate(scored.T)
            ],
            columns=SCORES,
        )
        overall = tercile_scores(chances[scored], category[scored], years[scored], plan.seed)
        outlook = plan.outlook(totals, signals, len(totals) - 1)
        run = cls(plan, outlook, hindcasts, observed, skill, overall)
        return run.as_usual(run.unskilled)

    @property
    def unskilled(self) -> BoolArray:
        return self.skill["rpss"].to_numpy() <= 0

    def as_usual(self, stations: BoolArray) -> Self:
        """Return the run with climatology as its outlook at some stations."""
        return replace(self, outlook=self.outlook.as_usual(stations))

    def check(self) -> None:
        """Refuse a run with no outlook, or without the hindcasts that were asked for."""
        season, base = self.plan.season, self.plan.base
        if (self.outlook.masks == TOO_SHORT).all():
            stated = base.stated and base.last < self.outlook.year
            raise InputError(
                f"An outlook needs {FEWEST_YEARS} years with a whole total for {season}, and the "
                f"record has {self.outlook.base_years.max()}"
                + (f" in {base.first}-{base.last}. Give another --base." if stated else ".")
                + " A season with any day or month missing has no total."
            )
        if self.plan.test_from is not None and not self.hindcasts:
            raise InputError(
                f"No {season} from --test-from {self.plan.test_from:%Y-%m-%d} on has a total, with "
                f"{FEWEST_YEARS} years before it. Give an earlier date, or none."
            )
