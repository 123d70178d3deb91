"""`tune`: choose a model's inputs and settings in the training years, then test them once."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

import hyeto
from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import using
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe
from hyeto.forecasting.tuning.decision import Decision, decide
from hyeto.forecasting.tuning.folds import Folds, digest_of
from hyeto.forecasting.tuning.journal import Journal
from hyeto.forecasting.tuning.runs import Plan, runs_of
from hyeto.forecasting.tuning.tables import Searches
from hyeto.forecasting.tuning.task import Task
from hyeto.records.quality.faults import without_long_faults
from hyeto.report import terminal, tune_words, words
from hyeto.report.page import Page
from hyeto.report.stations import titled
from hyeto.report.verdict import verdicts
from hyeto.workflows.arguments import Job, Several, listed
from hyeto.workflows.backtests import Tested, backtested
from hyeto.workflows.compare import first_test_step, with_climatology
from hyeto.workflows.outcomes import Outcomes


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class TuneResult(Tested):
    """`recipe` is the tuned model, which is the default one unless the search truly beat it."""

    recipe: Recipe
    scores: pd.DataFrame
    test_from: pd.Timestamp
    decision: Decision
    searches: Searches
    journal: Journal | None

    sometimes = ("optimizers", "optimizer_tests")

    @property
    def trials(self) -> pd.DataFrame:
        """A row per evaluation."""
        return self.searches.trials

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """Whether each input is in the recipe, and how often the search chose it."""
        return self.searches.inputs(self.decision.chosen.inputs)

    @property
    def optimizers(self) -> pd.DataFrame:
        """The mean, best, worst and spread of each optimizer's runs, and their selection size."""
        return self.searches.optimizers

    @property
    def optimizer_tests(self) -> pd.DataFrame:
        """ANOVA, and Wilcoxon's rank-sum tests with Holm's correction."""
        return self.searches.tests

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ["trials", "scores", "inputs", "hindcast"]
        names += self.sometimes * (len(self.searches.runs) > 1)
        return {name: getattr(self, name) for name in names}

    def texts(self) -> dict[str, str]:
        return {"recipe.toml": self.recipe.to_toml()}

    def write(self, folder: str | PathLike[str], **options: Any) -> list[Path]:
        written = super().write(folder, **options)
        if self.journal:
            self.journal.close()
        return written

    def page(self) -> Page:
        from hyeto.report.tune import tune_page

        said: dict[str, Any] = {"verdicts": self.verdicts, "notes": self.notes}
        found = self.searches, self.decision, self.recipe
        return tune_page(self.record, self.scores, *found, **said)

    def summary(self) -> str:
        title = titled(f"Tuning {self.recipe.model}", self.scores["station"].unique())
        compared = tune_words.ranking(self.optimizers) if len(self.searches.runs) > 1 else {}
        return terminal.text(
            f"{title}: {words.count(len(self.trials), 'evaluation')}, "
            f"tested from {self.test_from:%Y-%m-%d}",
            terminal.table(compared) if compared else "",
            terminal.lines(tune_words.best_found(self.searches.task, self.decision.best)),
            terminal.leaderboard(self.scores, self.record.step),
            terminal.lines(self.verdicts),
            terminal.lines(self.notes, "Note: "),
        )


def tune(
    source: Any,
    model: str = "auto",
    *,
    optimizer: Several = None,
    budget: int = 100,
    repeats: int = 1,
    search: str = "joint",
    time_limit: float | None = None,
    checkpoint: str | PathLike[str] | None = None,
    test_from: Any = None,
    lead: int | None = None,
    exceed: Several = None,
    wet: float | None = None,
    lags: Any = None,
    issued: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> TuneResult:
    """Search for the inputs and settings of `model` on the steps before `test_from`.

    Each `optimizer` gets `budget` evaluations, `repeats` times; with several of either, random
    search joins them. `search` is joint, inputs-first, inputs or settings, and settings written in
    the spec stay fixed. `time_limit` is in seconds. Finished trials are kept in the folder
    `checkpoint`, and the same call resumes from them. The other arguments are those of `compare`.
    """
    if not isinstance(model, str):
        raise InputError("tune takes one model, as a spec such as 'rf' or 'modwt+elm'.")
    plan = Plan(listed(optimizer), budget, repeats, search, time_limit)
    settings = {"lead": lead, "exceed": exceed, "wet": wet, "lags": lags, "seed": seed}
    job = Job.of(source, model, None, issued=issued, **settings, **reading)
    first, default = first_test_step(job, test_from), job.models[0].recipe
    # The search is handed no step of the test years, so it cannot use one.
    with using(jobs):
        training = without_long_faults(job.record.between(0, first), first - 1)
        folds = Folds.of(training, job.models[0])
    journal = None
    try:
        with using(jobs, job.scheduler):
            task = Task.of(default, folds)
            plan.stages(task)
            journal = None if checkpoint is None else _journal(Path(checkpoint), job, first)
            searches = Searches(task, list(runs_of(task, plan, journal)))
            decision = decide(task, [trial for run in searches.runs for trial in run.trials])
    except FitError:
        # Nothing is left to resume, and the next attempt will be with another model.
        if journal:
            journal.close()
        raise
    finally:
        folds.release()

    last_seen = job.record.dates[first - 1].date()
    recipe = msgspec.structs.replace(task.recipe_of(decision.chosen), tuned_until=last_seen)
    models = [Model("tuned", recipe), Model("default", default)]
    rivals = with_climatology(replace(job, models=models))
    outcomes = Outcomes.of(rivals, first - 1, jobs, backtested)
    scores, step = outcomes.table("scores"), job.record.step
    fields = outcomes.fields(*tune_words.notes(searches, plan, len(job.record.stations)))
    tuned = scores[scores["model"] == "tuned"]
    return TuneResult(
        recipe=recipe,
        scores=scores,
        test_from=job.record.dates[first],
        decision=decision,
        searches=searches,
        journal=journal,
        verdicts=[
            tune_words.verdict(decision, fields["verification"], step, recipe.seed),
            *verdicts(tuned, step, outcomes.as_climatology),
        ],
        **fields,
    )


def _journal(folder: Path, job: Job, first: int) -> Journal:
    recipe = job.models[0].recipe
    depends_on = {
        "data": digest_of(job.record),
        "model": repr((recipe.parts(), recipe.lags)),
        "test period": str(first),
        "lead": str(job.request.lead),
        "seed": str(recipe.seed),
        "version of hyeto": hyeto.__version__,
    }
    return Journal.open(folder, depends_on)
