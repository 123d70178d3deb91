"""How long a full study will take, from the processor time of a little of its work."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import joblib

from hyeto.core.parallel import using
from hyeto.forecasting.tuning.folds import MOST_STATIONS
from hyeto.forecasting.tuning.runs import Plan
from hyeto.optimize.trials import search
from hyeto.records.record import Record
from hyeto.workflows.compare import compare
from hyeto.workflows.studies.experiment import Budget, Experiment
from hyeto.workflows.tune import tune

_SAMPLE = 16


def repeated(work: Callable[[], object], times: float, cores: int) -> float:
    """Return the seconds of doing some work many times. Only the first pays for compiling."""
    costs = []
    for _ in range(2):
        start = time.process_time()
        work()
        costs.append(time.process_time() - start)
    first, later = costs
    return max(first - later, 0) + later * times / cores


def cores(study: Experiment) -> int:
    most: int = joblib.cpu_count()
    return most if study.jobs is None or study.jobs < 1 else min(study.jobs, most)


def trials(optimizers: Sequence[str], budget: Budget) -> int:
    """Return how many evaluations `tune` makes, those of its control included."""
    contenders = Plan(optimizers, *budget, "joint", None).contenders
    return budget.budget * budget.repeats * len(contenders)


def backtests(study: Experiment, record: Record, spec: str, times: float, **settings: Any) -> float:
    """Return the seconds of running `compare` on a model so many times, at every station."""
    settings |= study.shared | {"jobs": 1}
    work = partial(compare, study.one_station(record), spec, **settings)
    return repeated(work, times * len(record.stations), cores(study))


def evaluations(
    study: Experiment, record: Record, spec: str, count: float, varied: str, **settings: Any
) -> float:
    """Return the seconds that `tune` takes over so many candidates, with `varied` as its search.

    Settings change a model's cost many times over, so candidates are drawn from all its space.
    """
    settings |= study.shared | {"jobs": 1, "search": varied, "budget": 1}
    task = tune(study.one_station(record), spec, **settings).searches.task
    space = {} if varied == "inputs" else task.space
    inputs = () if varied == "settings" else task.default.inputs
    how: dict[str, Any] = {"optimizer": "random", "budget": _SAMPLE, "held": task.default}

    def work() -> None:
        with using(1):
            search(task.fitness, space, inputs, **how)

    stations = min(len(record.stations), MOST_STATIONS)
    return repeated(work, count * stations / _SAMPLE, cores(study))
