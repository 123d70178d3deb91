"""The papers' ways of scoring that see the future. They give labelled scores and nothing else."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.arrays import IntArray
from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import seed_for, using
from hyeto.core.progress import stage
from hyeto.forecasting.models import Model
from hyeto.forecasting.protocols import WHOLE_SERIES, Trial
from hyeto.forecasting.recipe import Recipe
from hyeto.forecasting.shuffling import Fold, dealt, fold_hindcast, folds_of, rmse_on
from hyeto.forecasting.tuning.folds import Folds
from hyeto.forecasting.tuning.journal import Journal
from hyeto.forecasting.tuning.task import Task
from hyeto.optimize.trials import Candidate, best_of, search
from hyeto.records.record import Record
from hyeto.verify.scores import scores
from hyeto.workflows.arguments import Job, Several
from hyeto.workflows.compare import first_test_step, with_climatology
from hyeto.workflows.outcomes import Case, Failure, Outcome, Outcomes
from hyeto.workflows.studies.experiment import Experiment


def whole_series_scores(
    study: Experiment, record: Record, model: Several, **settings: Any
) -> pd.DataFrame:
    """Return the models' scores on the test years, when the record is decomposed in one piece."""
    job = Job.of(record, model, None, seed=study.seed, **settings)
    until = first_test_step(job, study.test_from) - 1
    return _scores(study, job, until, WHOLE_SERIES, _on_whole_series)


def withheld_scores(
    study: Experiment, protocol: str, record: Record, recipe: Several, folds: Sequence[IntArray]
) -> pd.DataFrame:
    """Return the scores at lead 1 when each fold's steps are forecast from all the other steps.

    These are not the test years, so climatology is scored on them too.
    """
    job = with_climatology(Job.of(record, None, recipe, seed=study.seed, lead=1))
    return _scores(study, job, len(record) - 1, protocol, partial(_on_folds, folds))


def picked_on_folds(
    study: Experiment, task: Task, count: int, optimizer: str, budget: int
) -> Recipe:
    """Return the candidate with the least RMSE on `count` shuffled folds of the training years."""
    folder = study.journal(f"{count}-folds")
    journal = Journal.open(folder, {"data": task.folds.digest}) if folder else None
    with using(study.jobs):
        trials = search(
            partial(_rmse, task, count),
            task.space,
            task.default.inputs,
            optimizer=optimizer,
            budget=budget,
            seed=seed_for(study.seed, optimizer, count),
            start=[task.default],
            parsimony=0,
            known=journal.outcomes() if journal else None,
            keep=journal.keep if journal else None,
        )
    _shuffled.cache_clear()
    return task.recipe_of(best_of(trials).candidate)


def _scores(
    study: Experiment, job: Job, until: int, protocol: str, test: Callable[[Case], pd.DataFrame]
) -> pd.DataFrame:
    work = partial(_labelled, protocol, test)
    with stage(protocol.capitalize()):
        outcomes = Outcomes.of(job, until, study.jobs, work, causal=False)
    study.failures.append(outcomes.fields()["failures"])
    return outcomes.table("scores")


def _labelled(
    protocol: str, test: Callable[[Case], pd.DataFrame], case: Case
) -> Iterator[Outcome | Failure]:
    try:
        yield Outcome(scores=test(case).assign(protocol=protocol))
    except (InputError, FitError) as error:
        yield case.failure(error, protocol)


def _on_whole_series(case: Case) -> pd.DataFrame:
    return Trial(case.model, case.history, case.request, case.until).verify(WHOLE_SERIES)[1]


def _on_folds(folds: Sequence[IntArray], case: Case) -> pd.DataFrame:
    hindcast = pd.concat(fold_hindcast(case.model, fold) for fold in folds_of(case.history, folds))
    row = {"station": case.station, "model": case.model.name, "lead": 1}
    return pd.DataFrame([row | scores(hindcast, case.request.wet)])


def _rmse(task: Task, count: int, candidate: Candidate) -> float:
    model = Model(task.recipe.model, task.recipe_of(candidate))
    stations = _shuffled(task.folds, count, task.recipe.seed)
    return float(np.mean([rmse_on(model, folds) for folds in stations]))


@lru_cache(maxsize=1)
def _shuffled(training: Folds, count: int, seed: int) -> list[list[Fold]]:
    """Return each station's folds. They are kept, so a process derives their features once."""
    return [folds_of(each, dealt(len(each), count, seed)) for each in training.stations]
