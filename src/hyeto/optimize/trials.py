"""Search a space of settings and a mask of inputs together, scoring each candidate once."""

import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real as Number
from typing import Any, NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.core.space import Choice, Integer, Real, Space
from hyeto.optimize.base import Optimizer
from hyeto.optimize.catalog import optimizer_from
from hyeto.optimize.driver import Limits, Problem, drive
from hyeto.optimize.evaluation import Keep, Outcome, evaluate_each


@dataclass(frozen=True)
class Candidate:
    """Some settings, and the names of the inputs chosen."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """Text that equal candidates share, in any process."""
        return json.dumps([dict(self.settings), sorted(self.inputs)], sort_keys=True, default=str)


class Trial(NamedTuple):
    """One evaluation of the budget. `loss` is what the optimizer was told.

    A `repeated` candidate came earlier in the run, and was not scored again.
    """

    candidate: Candidate
    outcome: Outcome
    loss: float
    repeated: bool


def search(
    score: Callable[[Candidate], float],
    space: Space,
    inputs: Sequence[str] = (),
    *,
    optimizer: str,
    budget: int,
    seed: int = 0,
    start: Sequence[Candidate] = (),
    held: Candidate | None = None,
    parsimony: float = 0.01,
    pruning: float = 0.0,
    time_limit: float | None = None,
    known: Mapping[str, Outcome] | None = None,
    keep: Keep | None = None,
) -> list[Trial]:
    """Return the trials of a search for the lowest `score`, in order; `best_of` picks one.

    A candidate has a value for each setting in `space` and at least one of the `inputs`. With
    inputs, the loss is (1 - parsimony) * score + parsimony * share of inputs chosen, so the score
    should be near 1. The `start` candidates come first, exactly as given, and the rest take
    from `held` whatever is not searched. The last `pruning` share of the budget drops and adds
    single inputs of the best candidate: the optimizers find the inputs that matter quickly, but
    are slow to shed the rest.

    Candidates are scored in parallel, and `keep(candidate, outcome)` is called in this process as
    each finishes. Give those outcomes back as `known`, by `Candidate.key`, and the same call
    replays the run without scoring them, then carries on as an unbroken run would.
    """
    if not space and not inputs:
        raise InputError("There is nothing to search: no settings and no inputs to choose from.")
    method, limits = optimizer_from(optimizer), Limits(budget, time_limit)
    genes = _Genes(space, inputs, held or Candidate(), method)
    ledger = _Ledger(score, limits, len(inputs), parsimony, keep, dict(known or {}))
    positions = genes.positions(start)
    problem = Problem(genes.candidates, ledger.evaluate, genes.levels, start, positions)
    spare = max(budget - (len(start) or 1), 0)
    reserved = min(int(pruning * budget), spare) if len(inputs) > 1 else 0
    drive(method, problem, replace(limits, budget=budget - reserved), seed)
    trials = ledger.trials
    sweeps = _sweeps(trials, inputs)
    while reserved and len(trials) < budget and not limits.out_of_time:
        ledger.evaluate(next(sweeps)[: budget - len(trials)])
    return trials


def settings_at(space: Space, shares: Sequence[float]) -> dict[str, Any]:
    """Return the value of each setting that lies its share, from 0 to 1, of the way along."""
    return {name: space[name].at(share) for name, share in zip(space, shares, strict=True)}


def best_of(trials: Sequence[Trial]) -> Trial:
    """Return the trial with the lowest loss, the earliest of equals. It may have failed."""
    return min(trials, key=lambda trial: trial.loss)


@dataclass(frozen=True)
class _Genes:
    """What a position means: a gene for each of the `inputs`, and then one for each setting."""

    space: Space
    inputs: Sequence[str]
    held: Candidate
    optimizer: Optimizer

    @property
    def levels(self) -> IntArray:
        return np.array([2] * len(self.inputs) + [_levels(each) for each in self.space.values()])

    def candidates(self, x: FloatArray, rng: np.random.Generator) -> list[Candidate]:
        for_inputs, for_settings = np.hsplit(x, [len(self.inputs)])
        masks = self.optimizer.bits(for_inputs, rng)
        if self.inputs:
            empty = ~masks.any(axis=1)
            masks[empty, for_inputs[empty].argmax(axis=1)] = 1
        return [
            Candidate(
                {**self.held.settings, **settings_at(self.space, shares)},
                tuple(itertools.compress(self.inputs, mask)) or self.held.inputs,
            )
            for shares, mask in zip(((for_settings + 1) / 2).tolist(), masks, strict=True)
        ]

    def positions(self, candidates: Sequence[Candidate]) -> FloatArray:
        """Return the point nearest each candidate; the middle for a setting that it lacks."""
        rows = [
            [1.0 if name in each.inputs else -1.0 for name in self.inputs]
            + [_gene(self.space[name], each.settings.get(name)) for name in self.space]
            for each in candidates
        ]
        return np.reshape(rows, (len(rows), len(self.levels)))


@dataclass
class _Ledger:
    """The `trials` so far, and the `outcomes` by key of every candidate that has been scored."""

    score: Callable[[Candidate], float]
    limits: Limits
    offered_inputs: int
    parsimony: float
    keep: Keep | None
    outcomes: dict[str, Outcome]
    trials: list[Trial] = field(default_factory=list)
    _tried: set[str] = field(default_factory=set)

    def evaluate(self, candidates: list[Candidate]) -> FloatArray:
        """Add a trial for each candidate that there is time for, and return their losses."""
        done = len(self.trials)
        new = {each.key: each for each in candidates if each.key not in self.outcomes}
        label = f"Trials {done + 1} to {done + len(candidates)} of {self.limits.budget}"
        scored = evaluate_each(self.score, list(new.values()), self.limits, label, self.keep)
        self.outcomes.update(zip(new, scored, strict=False))
        for candidate in candidates:
            key = candidate.key
            if key not in self.outcomes:
                break
            outcome = self.outcomes[key]
            loss = self._loss(candidate, outcome)
            self.trials.append(Trial(candidate, outcome, loss, repeated=key in self._tried))
            self._tried.add(key)
        return np.array([trial.loss for trial in self.trials[done:]])

    def _loss(self, candidate: Candidate, outcome: Outcome) -> float:
        if outcome.failure or not self.offered_inputs:
            return outcome.score
        price = self.parsimony * len(candidate.inputs) / self.offered_inputs
        return (1 - self.parsimony) * outcome.score + price


def _sweeps(trials: Sequence[Trial], inputs: Sequence[str]) -> Iterator[list[Candidate]]:
    """Drop each input of the best trial, then all that it helped to drop; add likewise; repeat.

    The caller appends each batch's results to `trials`.
    """

    def toggled(candidate: Candidate, names: Sequence[str]) -> Candidate:
        chosen = tuple(name for name in inputs if (name in candidate.inputs) != (name in names))
        return replace(candidate, inputs=chosen) if chosen else candidate

    for dropping in itertools.cycle([True, False]):
        best, done = best_of(trials), len(trials)
        names = [name for name in inputs if (name in best.candidate.inputs) == dropping]
        yield [toggled(best.candidate, [name]) for name in names]
        helped = [
            n for n, trial in zip(names, trials[done:], strict=True) if trial.loss < best.loss
        ]
        if len(helped) > 1:
            yield [toggled(best.candidate, helped)]


def _levels(setting: Real | Integer | Choice) -> int:
    if isinstance(setting, Choice):
        return len(setting.values)
    return setting.high - setting.low + 1 if isinstance(setting, Integer) else 0


def _gene(setting: Real | Integer | Choice, value: Any) -> float:
    """Return the middle of the stretch from -1 to 1 over which the setting is nearest the value."""
    shares = np.linspace(0, 1, 1001)
    misses = np.array([_miss(setting.at(share), value) for share in shares])
    return 2 * shares[misses == misses.min()].mean() - 1


def _miss(offered: Any, wanted: Any) -> float:
    if isinstance(offered, Number) and isinstance(wanted, Number):
        return abs(float(offered) - float(wanted))
    return 0.0 if offered == wanted else np.inf
