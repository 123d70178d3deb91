"""Whether the search's winner replaces the defaults.

The best of many candidates looks better than it is, so its lead on the search folds counts only
if it is too large for the luckiest of that many. The fold that the search never saw is unbiased.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import FitError, InputError
from hyeto.forecasting.tuning.task import Task
from hyeto.optimize.trials import Candidate, Trial, best_of
from hyeto.verify.significance import diebold_mariano

SIGNIFICANCE = 0.05
MANY_VARIABLES = 10
# Two forecasts that are all but the same can differ steadily, by an amount that is of no use.
LEAST_GAIN = 0.001

Reason = Literal["unbeaten", "noise", "gain", "leaner", "default failed"]


class Decision(NamedTuple):
    """The candidate `chosen` and why. The gains are `best`'s over the defaults, in skill."""

    chosen: Candidate
    reason: Reason
    best: Candidate
    search_gain: float = np.nan
    check_gain: float = np.nan


def decide(task: Task, trials: Sequence[Trial]) -> Decision:
    """Judge the best of the trials against the first, which is the defaults."""
    default, winner = task.default, best_of(trials)
    best, lead = winner.candidate, task.folds.target.leads[-1]
    if winner.outcome.failure:
        raise FitError(
            f"Every candidate for {task.recipe.model} failed. The first: {winner.outcome.failure}"
        )
    if best == default:
        return Decision(default, "unbeaten", best)
    usual = _losses(task, default)
    if np.isnan(usual).all():
        return Decision(best, "default failed", best)
    gain = usual - _losses(task, best)
    on_search, on_check = _mean(gain[:-1]), _mean(gain[-1])
    tried = sum(not trial.repeated for trial in trials)
    luck = min(_chance(gain[-1], lead), tried * _chance(gain[:-1], lead))
    if on_search > 0 and on_check > 0 and luck < SIGNIFICANCE:
        return Decision(best, "gain", best, on_search, on_check)

    # Every useless variable costs skill, though often too little for a few years to prove. Many
    # of them go if the rest do better, and clearly foretell rain that the search did not see.
    leaner = Candidate(default.settings, best.inputs)
    if len(task.variables - set(best.inputs)) >= MANY_VARIABLES:
        losses, blind = _losses(task, leaner), _losses(task, Candidate(default.settings))
        if _mean(usual - losses) > 0 and _chance((blind - losses)[-1], lead) < SIGNIFICANCE / 5:
            return Decision(leaner, "leaner", best, on_search, on_check)
    return Decision(default, "noise", best, on_search, on_check)


def _losses(task: Task, candidate: Candidate) -> FloatArray:
    """Return the losses on every fold, or a NaN that stands for them if the candidate fails."""
    with suppress(InputError, FitError):
        return task.folds.losses(task.recipe_of(candidate), checking=True)
    return np.full((1, 1), np.nan)


def _mean(gains: FloatArray) -> float:
    known = gains[~np.isnan(gains)]
    return float(known.mean()) if known.size else np.nan


def _chance(gains: FloatArray, lead: int) -> float:
    """Return the one-sided p-value of a mean gain above `LEAST_GAIN`; 1 if it cannot be tested."""
    known = gains[~np.isnan(gains)]
    statistic, p_value = diebold_mariano(known - LEAST_GAIN, lead + int(len(known) ** (1 / 3) / 2))
    return p_value / 2 if statistic > 0 else 1.0
