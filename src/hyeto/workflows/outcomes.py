"""Running every model at every station, so that one failure does not stop the rest."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

import pandas as pd

from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import parallel_map, using
from hyeto.features.history import History
from hyeto.forecasting.backtest import Backtest
from hyeto.forecasting.models import Model
from hyeto.forecasting.network import Network
from hyeto.forecasting.recipe import Request
from hyeto.records.quality.faults import naming_later_faults, without_long_faults
from hyeto.report.stations import MOST_CHARTED
from hyeto.workflows.arguments import Job
from hyeto.workflows.result import failure_table

# Worker processes take seconds to start, which a few stations would not repay.
_FEWEST_FOR_PROCESSES = 6


@dataclass(frozen=True)
class Failure:
    station: str
    model: str
    error: InputError | FitError


@dataclass(frozen=True)
class Case:
    """One model to train up to the step `until`, at the station with this `place` in the record."""

    model: Model
    history: History
    request: Request
    until: int
    place: int

    @property
    def station(self) -> str:
        return self.history.record.stations[0]

    @property
    def is_charted(self) -> bool:
        return self.place < MOST_CHARTED

    def failure(self, error: InputError | FitError, protocol: str | None = None) -> Failure:
        name = f"{self.model.name} ({protocol})" if protocol else self.model.name
        return Failure(self.station, name, error)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What came of a case. The fitted `backtest` is kept only if it will be charted."""

    scores: pd.DataFrame
    hindcast: pd.DataFrame = field(default_factory=pd.DataFrame)
    is_climatology: bool = False
    notes: Sequence[str] = ()
    backtest: Backtest | None = None
    fit_s: float = float("nan")


Done = TypeVar("Done", bound=Outcome)
Test = Callable[[Case], Iterable[Done | Failure]]


@dataclass(frozen=True)
class Outcomes(Generic[Done]):
    """What came of a job."""

    job: Job
    done: Sequence[Done]
    failed: Sequence[Failure]

    @classmethod
    def of(
        cls, job: Job, until: int, jobs: int | None, test: Test[Done], *, causal: bool = True
    ) -> "Outcomes[Done]":
        """Give `test` each model at each station, decomposed beforehand if it is `causal`."""
        record = naming_later_faults(without_long_faults(job.record, until), until)
        job = replace(job, record=record)
        count, work = len(job.record.stations), partial(_at_station, test, causal)
        few = count < _FEWEST_FOR_PROCESSES
        # A few stations would leave a cluster idle, so there each model is a task of its own.
        batches = [[model] for model in job.models] if few and job.scheduler else [job.models]
        with using(jobs, job.scheduler):
            network = Network.fit(job.record, job.request.target, until, job.models)
            # Made one by one, since together they hold every station several times over.
            tasks = (
                [Case(model, history, job.request, until, place) for model in models]
                for place, history in enumerate(map(network.history, range(count)))
                for models in batches
            )
            if few and not job.scheduler:
                results = list(map(work, tasks))
            else:
                results = parallel_map(work, tasks, "Stations", count=count * len(batches))
        everything = [each for station in results for each in station]
        done = [each for each in everything if not isinstance(each, Failure)]
        failed = [each for each in everything if isinstance(each, Failure)]
        # Climatology finishing alone is no result, if the input ruled out all that was asked for.
        asked = {model.name for model in job.models if not model.is_reference}
        refused = [f for f in failed if isinstance(f.error, InputError) and f.model in asked]
        if refused and len(refused) == len(asked) * count:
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
            *(f"{model} failed at {station}: {cause}" for station, model, cause in failures),
        ]
        models = ", ".join(model.name for model in self.job.models)
        return {
            "record": record,
            "request": self.job.request,
            "sources": self.job.sources,
            "verification": self.table("hindcast"),
            "notes": list(dict.fromkeys(said)),
            "backtests": [each.backtest for each in self.done if each.backtest],
            "failures": failure_table(record, models, *failures),
        }


def _at_station(test: Test[Done], causal: bool, cases: Sequence[Case]) -> list[Done | Failure]:
    for case in cases:
        # Done here, a slow decomposition gets every core, and is shared by the models.
        if causal and (decomposition := case.model.inputs.decomposition):
            with suppress(InputError):
                case.history.components(decomposition)

    def run(case: Case) -> list[Done | Failure]:
        try:
            return list(test(case))
        except (InputError, FitError) as error:
            return [case.failure(error)]

    return [each for found in parallel_map(run, cases, "Models", threads=True) for each in found]
