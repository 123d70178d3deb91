"""Search a space of settings and a mask of inputs together, scoring each candidate once."""

import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real as Number
from typing import Any, NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.core.space import Choice, Integer, Real, Space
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
    outcomes, seen = dict(known or {}), set()
    trials: list[Trial] = []
    base = held or Candidate()

    def decode(x: FloatArray, rng: np.random.Generator) -> list[Candidate]:
        genes, shares = x[:, : len(inputs)], (x[:, len(inputs) :] + 1) / 2
        masks = method.bits(genes, rng)
        if inputs:
            empty = ~masks.any(axis=1)
            masks[empty, genes[empty].argmax(axis=1)] = 1
        candidates = [
            Candidate(
                {**base.settings, **settings_at(space, row)},
                tuple(itertools.compress(inputs, mask)) or base.inputs,
            )
            for row, mask in zip(shares.tolist(), masks, strict=True)
        ]
        given = [] if trials else start[: len(x)]
        return [*given, *candidates[len(given) :]]

    def evaluate(candidates: list[Candidate]) -> FloatArray:
        done = len(trials)
        new = {each.key: each for each in candidates if each.key not in outcomes}
        label = f"Trials {done + 1} to {done + len(candidates)} of {budget}"
        scored = evaluate_each(score, list(new.values()), limits, label, keep)
        outcomes.update(zip(new, scored, strict=False))
        for candidate in candidates:
            if (outcome := outcomes.get(key := candidate.key)) is None:
                break
            loss = outcome.score
            if inputs and not outcome.failure:
                loss = (1 - parsimony) * loss + parsimony * len(candidate.inputs) / len(inputs)
            trials.append(Trial(candidate, outcome, loss, key in seen))
            seen.add(key)
        return np.array([trial.loss for trial in trials[done:]])

    levels = np.array([2] * len(inputs) + [_levels(setting) for setting in space.values()])
    positions = np.array([_position(each, space, inputs) for each in start]).reshape(
        -1, len(levels)
    )
    reserved = min(int(pruning * budget), budget - (len(start) or 1)) if len(inputs) > 1 else 0
    own_limits = replace(limits, budget=budget - max(reserved, 0))
    drive(method, Problem(decode, evaluate, levels, positions), own_limits, seed)
    sweeps = _sweeps(trials, inputs)
    while reserved and len(trials) < budget and not limits.out_of_time:
        evaluate(next(sweeps)[: budget - len(trials)])
    return trials


def settings_at(space: Space, shares: Sequence[float]) -> dict[str, Any]:
    """Return the value of each setting that lies its share, from 0 to 1, of the way along."""
    return {name: space[name].at(share) for name, share in zip(space, shares, strict=True)}


def best_of(trials: Sequence[Trial]) -> Trial:
    """Return the trial with the lowest loss, the earliest of equals. It may have failed."""
    return min(trials, key=lambda trial: trial.loss)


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


def _position(candidate: Candidate, space: Space, inputs: Sequence[str]) -> list[float]:
    """Return the point of the box nearest a candidate; the middle for a setting that it lacks."""
    position = [1.0 if name in candidate.inputs else -1.0 for name in inputs]
    shares = np.linspace(0, 1, 1001)
    for name, setting in space.items():
        value = candidate.settings.get(name)
        misses = np.array([_miss(setting.at(share), value) for share in shares])
        position.append(2 * shares[misses == misses.min()].mean() - 1)
    return position


def _miss(offered: Any, wanted: Any) -> float:
    if isinstance(offered, Number) and isinstance(wanted, Number):
        return abs(float(offered) - float(wanted))
    return 0.0 if offered == wanted else np.inf
