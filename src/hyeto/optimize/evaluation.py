"""Scoring candidates one by one, in parallel, so that a failure costs only its own evaluation."""

import itertools
import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import parallel_map
from hyeto.optimize.driver import Limits


class Outcome(NamedTuple):
    """One evaluation. A failed one has an infinite score, and its cause in `failure`."""

    score: float
    seconds: float = 0.0
    failure: str = ""


Keep = Callable[[Any, Outcome], None]


def evaluate_each(
    score: Callable[[Any], float],
    candidates: Sequence[Any],
    limits: Limits,
    description: str,
    keep: Keep | None = None,
    parallel: bool = True,
) -> list[Outcome]:
    """Return the outcomes in order, up to the first candidate that there was no time to start.

    The first always starts. `keep` is called in this process with each outcome, as it arrives.
    """

    def finished(place: int, outcome: Outcome | None) -> Outcome | None:
        if keep and outcome:
            keep(candidates[place], outcome)
        return outcome

    attempt, tasks = partial(_attempt, score, limits), list(enumerate(candidates))
    outcomes = (
        parallel_map(attempt, tasks, description, finished=finished)
        if parallel
        else (finished(task[0], attempt(task)) for task in tasks)
    )
    started = itertools.takewhile(lambda outcome: outcome is not None, outcomes)
    return cast(list[Outcome], list(started))


def cause_of(error: Exception) -> str:
    """Return hyeto's own messages as they are, and any other after the error's type."""
    own = isinstance(error, InputError | FitError)
    return str(error) if own else f"{type(error).__name__}: {error}"


def _attempt(
    score: Callable[[Any], float], limits: Limits, task: tuple[int, Any]
) -> Outcome | None:
    place, candidate = task
    if place and limits.out_of_time:
        return None
    started = time.perf_counter()
    try:
        value = float(score(candidate))
        failure = "" if value < math.inf else f"the score was {value}"
    except Exception as error:
        failure = cause_of(error)
    return Outcome(math.inf if failure else value, time.perf_counter() - started, failure)
