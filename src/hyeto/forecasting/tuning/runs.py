"""Running the searches: each optimizer and repeat, on inputs and settings together or in turn."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from hyeto.core.errors import InputError
from hyeto.core.parallel import seed_for, using
from hyeto.core.spec import parse
from hyeto.forecasting.tuning.journal import Journal
from hyeto.forecasting.tuning.task import Task
from hyeto.optimize.catalog import optimizer_from
from hyeto.optimize.driver import Limits
from hyeto.optimize.evaluation import Outcome
from hyeto.optimize.trials import Candidate, Trial, best_of, search

DEFAULT_OPTIMIZER = "guided-woa"
CONTROL = "random"
MOST_EVALUATIONS = 1_000_000
STAGES: dict[str, list[tuple[str, ...]]] = {
    "joint": [("inputs", "settings")],
    "inputs-first": [("inputs",), ("settings",)],
    "inputs": [("inputs",)],
    "settings": [("settings",)],
}
"""For each kind of search, what its stages vary."""

_PRUNING = 0.3
# Worker processes take seconds to start, which a search this short would not repay.
_SECONDS_FOR_PROCESSES = 10


@dataclass(frozen=True)
class Plan:
    """How to search. `budget` is for each run, and `time_limit` for all of them, in seconds."""

    optimizers: Sequence[str]
    budget: int
    repeats: int
    search: str
    time_limit: float | None

    def __post_init__(self) -> None:
        Limits(self.budget, self.time_limit)
        for spec in self.optimizers:
            optimizer_from(spec)
        if not isinstance(self.repeats, Integral) or self.repeats < 1:
            raise InputError(f"Cannot use --repeats {self.repeats}. Give a whole number from 1.")
        if self.search not in STAGES:
            raise InputError(f"Cannot use --search {self.search}. Choose {', '.join(STAGES)}.")
        if (total := self.budget * self.repeats * len(self.contenders)) > MOST_EVALUATIONS:
            raise InputError(
                f"That is {total:,} evaluations, and the limit is {MOST_EVALUATIONS:,}. "
                "Lower --budget or --repeats."
            )

    @property
    def contenders(self) -> list[str]:
        """The optimizers, and random search too if they are being compared."""
        specs = list(dict.fromkeys(self.optimizers or [DEFAULT_OPTIMIZER]))
        compared = len(specs) > 1 or self.repeats > 1
        has_control = any(parse(spec)[0].name == CONTROL for spec in specs)
        return specs + [CONTROL] * (compared and not has_control)

    @property
    def is_comparison(self) -> bool:
        return len(self.contenders) * self.repeats > 1

    def stages(self, task: Task) -> list[tuple[str, ...]]:
        """Return the stages in which this model has something to vary."""
        varies = {"inputs": len(task.default.inputs) > 1, "settings": bool(task.space)}
        stages = [tuple(what for what in stage if varies[what]) for stage in STAGES[self.search]]
        if not any(stages):
            remedy = "Leave out --search" if any(varies.values()) else "Use it as it is"
            lacking = " or ".join(what for what, does in varies.items() if not does)
            raise InputError(f"{task.recipe.model} has no {lacking} left to tune. {remedy}.")
        return [stage for stage in stages if stage]


class Run(NamedTuple):
    optimizer: str
    repeat: int
    trials: list[Trial]


def runs_of(task: Task, plan: Plan, journal: Journal | None = None) -> Iterator[Run]:
    """Yield every run. Each starts from the defaults, and no candidate is fitted twice.

    A comparison leaves the optimizers to themselves; a lone run gets suggestions and pruning too.
    """
    stages = plan.stages(task)
    known: dict[str, Outcome] = journal.outcomes() if journal else {}
    shares = len(plan.contenders) * plan.repeats * len(stages)

    def stage(
        varied: Sequence[str], best: Candidate, optimizer: str, budget: int, seed: int
    ) -> list[Trial]:
        helped = "inputs" in varied and not plan.is_comparison
        trials = search(
            task.fitness,
            task.space if "settings" in varied else {},
            task.default.inputs if "inputs" in varied else (),
            optimizer=optimizer,
            budget=budget,
            seed=seed,
            start=[best, *(task.suggestions() if helped else [])],
            held=best,
            parsimony=0,
            pruning=_PRUNING * helped,
            time_limit=plan.time_limit and plan.time_limit / shares,
            known=known,
            keep=journal.keep if journal else None,
        )
        known.update((trial.candidate.key, trial.outcome) for trial in trials)
        return trials

    [default] = stage(("inputs", "settings"), task.default, CONTROL, budget=1, seed=0)
    seconds = default.outcome.seconds * plan.budget * plan.repeats * len(plan.contenders)
    for repeat in range(1, plan.repeats + 1):
        for optimizer in plan.contenders:
            trials: list[Trial] = []
            for done, varied in enumerate(stages):
                if budget := (plan.budget - len(trials)) // (len(stages) - done):
                    seed = seed_for(task.recipe.seed, optimizer, repeat, done)
                    best = best_of(trials or [default]).candidate
                    with using(1) if seconds < _SECONDS_FOR_PROCESSES else nullcontext():
                        trials += stage(varied, best, optimizer, budget, seed)
            yield Run(optimizer, repeat, trials)
