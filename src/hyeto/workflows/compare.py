"""`compare`: models side by side, on years that none of them has seen."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe
from hyeto.records.options import iso_date
from hyeto.records.record import RAIN
from hyeto.report import terminal
from hyeto.report.page import Page
from hyeto.report.stations import titled
from hyeto.report.verdict import network_verdicts, verdicts
from hyeto.verify.groups import rank_tests
from hyeto.verify.scores import pairwise_tests
from hyeto.workflows.arguments import Job, Several
from hyeto.workflows.backtests import Tested, backtested
from hyeto.workflows.outcomes import Outcomes

_FEWEST_TO_RANK = 6  # With fewer stations, no ranking could reach p = 0.05.


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CompareResult(Tested):
    """`cost` has the seconds that each fit took, folds included. It varies, so is not written."""

    scores: pd.DataFrame
    cost: pd.DataFrame
    test_from: pd.Timestamp

    sometimes = ("network_tests",)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Diebold-Mariano tests between every two models; a negative statistic favours `model`."""
        return pairwise_tests(self.verification)

    @cached_property
    def network_tests(self) -> pd.DataFrame:
        """Wilcoxon's signed-rank tests between every two models, on each station's mean skill."""
        skill = self.scores.pivot_table("skill", "station", "model", sort=False).dropna()
        by_model = {model: skill[model].to_numpy() for model in skill}
        rows = rank_tests(by_model, paired=True) if len(skill) >= _FEWEST_TO_RANK else []
        return pd.DataFrame(rows, columns=["model", "against", "statistic", "p_value", "p_holm"])

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"hindcast": self.hindcast, "scores": self.scores, "tests": self.tests}
        return tables | ({"network_tests": self.network_tests} if len(self.network_tests) else {})

    def page(self) -> Page:
        from hyeto.report.compare import compare_page

        tables = self.scores, self.verification, self.importance, self.tests
        said: dict[str, Any] = {"verdicts": self.verdicts, "notes": self.notes}
        return self._explained(compare_page(self.record, *tables, **said, wet_mm=self.request.wet))

    def summary(self) -> str:
        title = titled("Skill against climatology", self.scores["station"].unique())
        return terminal.text(
            f"{title}, tested from {self.test_from:%Y-%m-%d}",
            terminal.leaderboard(self.scores, self.record.step),
            terminal.lines([*network_verdicts(self.scores, self.record.step), *self.verdicts]),
            terminal.lines(self.notes, "Note: "),
        )


def compare(
    source: Any,
    model: Several = None,
    *,
    recipe: Several = None,
    test_from: Any = None,
    lead: int | None = None,
    exceed: Several = None,
    wet: float | None = None,
    lags: Any = None,
    guidance: Several = None,
    issued: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> CompareResult:
    """Train on the steps before `test_from`, then forecast from every later step and score it.

    `model` is a spec or a scikit-learn regressor, a list of them, or a dict of them by name;
    climatology is always added. `test_from` defaults to the start of the record's last quarter.
    The other arguments are those of `forecast`.
    """
    settings = {"lead": lead, "exceed": exceed, "wet": wet, "lags": lags, "seed": seed}
    job = with_climatology(
        Job.of(source, model, recipe, guidance=guidance, issued=issued, **settings, **reading)
    )
    first = first_test_step(job, test_from)
    outcomes = Outcomes.of(job, first - 1, jobs, backtested)
    scores = outcomes.table("scores")
    rivals = scores[scores["model"] != "climatology"]
    return CompareResult(
        scores=scores,
        cost=scores[["station", "model"]]
        .drop_duplicates(ignore_index=True)
        .assign(fit_s=[each.fit_s for each in outcomes.done]),
        test_from=job.record.dates[first],
        verdicts=verdicts(
            rivals if len(rivals) else scores, job.record.step, outcomes.as_climatology, named=True
        ),
        **outcomes.fields(),
    )


def with_climatology(job: Job) -> Job:
    taken = [model for model in job.models if model.name == "climatology"]
    if taken and not taken[0].is_reference:
        raise InputError("The name climatology is kept for the reference. Rename that model.")
    reference = Model("climatology", Recipe(model="climatology"))
    return job if taken else replace(job, models=[*job.models, reference])


def first_test_step(job: Job, test_from: Any) -> int:
    """Return the step at which testing starts: after some rain values, and after any tuning."""
    record = job.record
    known = np.flatnonzero(~np.isnan(record.data[RAIN].data).all(axis=1))
    tuned = [model for model in job.models if model.recipe.tuned_until]
    untouched = [record.step_at(pd.Timestamp(model.recipe.tuned_until)) + 1 for model in tuned]
    if test_from is None:
        first = max([known[-1] + 1 - max((known[-1] + 1 - known[0]) // 4, 1), *untouched])
    else:
        first = record.step_at(iso_date(test_from, "--test-from") - pd.Timedelta(days=1)) + 1
    for model, earliest in zip(tuned, untouched, strict=True):
        if first < earliest or earliest > known[-1]:
            raise InputError(
                f"{model.name} was tuned on data up to {model.recipe.tuned_until}, so only later "
                "dates may score it. Give a later --test-from, on a record that has such dates."
            )
    if not known[0] < first <= known[-1]:
        start, end = record.dates[known[[0, -1]]]
        cause = "The record is too short" if test_from is None else f"Cannot test from {test_from}"
        raise InputError(
            f"{cause}: its rain values run from {start:%Y-%m-%d} to {end:%Y-%m-%d}. "
            "Give a --test-from that leaves some to train on and some to test."
        )
    return int(first)
