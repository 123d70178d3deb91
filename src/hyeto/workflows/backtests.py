"""Running every model at every station, so that one failure does not stop the rest."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import parallel_map, using
from hyeto.distribution import Distribution
from hyeto.features.history import History
from hyeto.forecasting.archive.forecasts import rows_of
from hyeto.forecasting.archive.store import Forecast
from hyeto.forecasting.backtest import FEWEST_VALUES, Backtest
from hyeto.forecasting.guided import FEWEST_GUIDED, Guided
from hyeto.forecasting.hindcast import VERIFICATION
from hyeto.forecasting.learner import Fit
from hyeto.forecasting.models import Model
from hyeto.forecasting.network import Network
from hyeto.forecasting.recipe import Request
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.page import Page
from hyeto.report.stations import MOST_CHARTED
from hyeto.workflows.arguments import Job
from hyeto.workflows.explain import explanations
from hyeto.workflows.result import Result, failure_table

# Worker processes take seconds to start, which a few stations would not repay.
_FEWEST_FOR_PROCESSES = 6
# A station's hindcast takes some 4 MB, far more than all its other tables.
MOST_HINDCASTS = 25


@dataclass(frozen=True)
class Outcome:
    """One model's tables at one station. The fitted model is kept only if it will be charted.

    `evidence` holds the hindcast's columns that were asked for in place of the whole.
    """

    forecast: pd.DataFrame
    hindcast: pd.DataFrame
    scores: pd.DataFrame
    is_climatology: bool
    notes: tuple[str, ...]
    backtest: Backtest | None
    ahead: Distribution | None = None
    for_archive: Sequence[Forecast] = ()
    evidence: pd.DataFrame | None = None
    fit_s: float = np.nan


@dataclass(frozen=True)
class Failure:
    station: str
    model: str
    error: InputError | FitError


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Tested(Result):
    """A result that rests on backtests.

    `verification` is the hindcast with the columns that the scores and figures are made from.
    """

    record: Record
    request: Request
    verification: pd.DataFrame
    verdicts: Sequence[str]
    notes: Sequence[str]
    backtests: Sequence[Backtest]

    @property
    def verdict(self) -> str:
        """Whether the forecasts beat climatology: a sentence per station and model."""
        return "\n".join(self.verdicts)

    @cached_property
    def hindcast(self) -> pd.DataFrame:
        """The forecasts of steps that the model had not seen, beside the rain that fell."""
        return self.verification.drop(columns=VERIFICATION, errors="ignore")

    @cached_property
    def importance(self) -> pd.DataFrame:
        """How much each input mattered at lead 1, at the stations that the report charts."""
        with using(1):
            return pd.concat([each.importance() for each in self.backtests], ignore_index=True)

    def fitted(self, model: str | None = None, lead: int = 1) -> Fit:
        """Return the first station's final `estimator` for a lead, with its `inputs`' names."""
        for backtest in self.backtests:
            for fit in backtest.fits:
                if lead in fit.leads and model in (None, backtest.model.name):
                    return fit
        raise InputError(f"{model or 'The model'} has no fitted estimator for lead {lead}.")

    def _explained(self, page: Page) -> Page:
        """Return the page with each model's own sections before the last, on the record."""
        own = [section for each in self.backtests for section in explanations(each)]
        return replace(page, sections=[*page.sections[:-1], *own, page.sections[-1]])


@dataclass(frozen=True)
class Outcomes:
    """What came of a job."""

    job: Job
    done: Sequence[Outcome]
    failed: Sequence[Failure]

    @classmethod
    def of(
        cls,
        job: Job,
        until: int,
        jobs: int | None,
        at_station: "AtStation | None" = None,
        evidence: Sequence[str] | None = None,
    ) -> "Outcomes":
        """Train up to the step `until`, and test. `at_station` does that in another way.

        Given `evidence`, only those columns of each hindcast come back, and whole hindcasts only
        from the first stations.
        """
        test = partial(at_station or _at_station, request=job.request, until=until)
        work, names = partial(_trimmed, test, evidence), job.record.stations
        few = len(names) < _FEWEST_FOR_PROCESSES
        # A few stations would leave a cluster idle, so there each model is a task of its own.
        batches = [[model] for model in job.models] if few and job.scheduler else [job.models]
        pool_seed = next((model.recipe.seed for model in job.models if model.is_auto), None)
        with using(jobs, job.scheduler):
            network = Network.fit(job.record, job.request.target, until, pool_seed)
            # Made one by one, since together they hold every station several times over.
            tasks = (
                (at, network.history(at), each) for at in range(len(names)) for each in batches
            )
            if few and not job.scheduler:
                results = list(map(work, tasks))
            else:
                results = parallel_map(work, tasks, "Stations", count=len(names) * len(batches))
        everything = [each for station in results for each in station]
        done = [each for each in everything if isinstance(each, Outcome)]
        failed = [each for each in everything if isinstance(each, Failure)]
        # Climatology finishing alone is no result, if the input ruled out all that was asked for.
        asked = {model.name for model in job.models if not model.is_reference}
        refused = [f for f in failed if isinstance(f.error, InputError) and f.model in asked]
        if refused and len(refused) == len(asked) * len(names):
            raise refused[0].error
        if not done:
            raise FitError(f"{failed[0].model} failed at {failed[0].station}: {failed[0].error}.")
        return cls(job, done, failed)

    @property
    def as_climatology(self) -> set[tuple[str, str]]:
        """The stations and models whose forecast is climatology."""
        plain = (each.scores.iloc[0] for each in self.done if each.is_climatology)
        return {(row["station"], row["model"]) for row in plain}

    def table(self, name: str) -> pd.DataFrame:
        return pd.concat([getattr(each, name) for each in self.done], ignore_index=True)

    def fields(self, *notes: str) -> dict[str, Any]:
        """Return the fields that every `Tested` result has, but for its verdicts."""
        record = self.job.record
        failures = [(each.station, each.model, str(each.error)) for each in self.failed]
        said = [
            *notes,
            *record.notes,
            *(record.guidance.notes if record.guidance else ()),
            *(note for each in self.done for note in each.notes),
        ]
        said += [f"{model} failed at {station}: {cause}" for station, model, cause in failures]
        return {
            "record": record,
            "request": self.job.request,
            "sources": self.job.sources,
            "verification": self.table("hindcast"),
            "notes": list(dict.fromkeys(said)),
            "backtests": [each.backtest for each in self.done if each.backtest],
            "failures": failure_table(
                record, ", ".join(m.name for m in self.job.models), *failures
            ),
        }


AtStation = Callable[..., list[Outcome | Failure]]


def _trimmed(
    test: AtStation, evidence: Sequence[str] | None, task: tuple[int, History, Sequence[Model]]
) -> list[Outcome | Failure]:
    at, history, models = task
    results = test((history, at < MOST_CHARTED), models=models)
    for place, each in enumerate(results):
        if evidence is not None and isinstance(each, Outcome):
            # Copied, since a view would keep the whole table alive.
            hindcast = each.hindcast if at < MOST_HINDCASTS else each.hindcast[:0].copy()
            columns = each.hindcast[list(evidence)].copy()
            results[place] = replace(each, hindcast=hindcast, evidence=columns)
    return results


def _at_station(
    task: tuple[History, bool], models: Sequence[Model], request: Request, until: int
) -> list[Outcome | Failure]:
    history, charted = task
    for model in models:
        # Done here, a slow decomposition gets every core, and is shared by the models.
        if decomposition := model.inputs.decomposition:
            with suppress(InputError):
                history.components(decomposition)

    def run(model: Model) -> Outcome | Failure:
        try:
            start = time.perf_counter()
            backtest = Backtest.fit(model, history, request, until)
            fit_s = time.perf_counter() - start
            tables = backtest.forecast(), *backtest.verify()
            plain = backtest.too_short or model.is_reference
            kept = backtest if charted else None
            ahead = backtest.distributions()
            rows = list(rows_of(backtest, tables[0], ahead))
            return Outcome(*tables, plain, notes_on(backtest), kept, ahead, rows, fit_s=fit_s)
        except (InputError, FitError) as error:
            return Failure(history.record.stations[0], model.name, error)

    return parallel_map(run, models, "Models", threads=True)


def notes_on(backtest: Backtest) -> tuple[str, ...]:
    record, name = backtest.history.record, backtest.model.name
    if backtest.too_short and not backtest.model.is_reference:
        known = np.count_nonzero(~np.isnan(backtest.history.rain[: backtest.stages[-1].until + 1]))
        return (
            f"{record.stations[0]} is too short to learn from, so it gets climatology: it has "
            f"{words.count(int(known), record.step)} to train on, and a model needs "
            f"{FEWEST_VALUES[record.step]}, or more for far leads.",
        )
    said = (note for fit in backtest.fits for note in getattr(fit.estimator, "notes_", ()))
    notes = [f"{name}: {note}" for note in said]
    final = backtest.stages[-1]
    if isinstance(final, Guided) and (unguided := set(final.target.leads) - set(final.by_lead)):
        notes.append(
            f"The forecasts {words.ahead(sorted(unguided), record.step)} use no guidance: "
            f"there is none so far ahead, or it has under "
            f"{FEWEST_GUIDED[record.step]} past {record.step}s to be calibrated on."
        )
    return tuple(notes)
