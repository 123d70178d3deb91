"""The papers' ways of scoring that see the future. They give labelled scores and nothing else."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from hyeto.core.errors import FitError, InputError
from hyeto.forecasting.protocols import Trial
from hyeto.forecasting.shuffling import SPLITS, shuffled_hindcast
from hyeto.records.record import Record
from hyeto.verify.scores import scores
from hyeto.workflows.arguments import Job, Several
from hyeto.workflows.compare import first_test_step, with_climatology
from hyeto.workflows.outcomes import Case, Failure, Outcome, Outcomes
from hyeto.workflows.studies.experiment import Experiment


def leaky_scores(
    study: Experiment, protocol: str, record: Record, model: Several, **settings: Any
) -> pd.DataFrame:
    """Return the models' scores under a protocol of `audit`, or on shuffled steps."""
    recipe = settings.pop("recipe", None)
    job = Job.of(record, model, recipe, seed=study.shared["seed"], **settings)
    until = first_test_step(job, study.shared["test_from"]) - 1
    if protocol in SPLITS:
        # These score other steps than the test years, so they need a climatology of their own.
        job, until = with_climatology(job), len(record) - 1
    test = partial(_under, protocol, study.shared["seed"])
    outcomes = Outcomes.of(job, until, study.shared["jobs"], test, causal=False)
    study.failures.append(outcomes.fields()["failures"])
    return outcomes.table("scores")


def _under(protocol: str, seed: int, case: Case) -> Iterator[Outcome | Failure]:
    model, history, request = case.model, case.history, case.request
    try:
        if protocol in SPLITS:
            found = scores(shuffled_hindcast(model, history, protocol, seed), request.wet)
            row = {"station": case.station, "model": model.name, "protocol": protocol, "lead": 1}
            table = pd.DataFrame([row | found])
        else:
            _, table = Trial(model, history, request, case.until).verify(protocol)
        yield Outcome(scores=table)
    except (InputError, FitError) as error:
        yield case.failure(error, protocol)
