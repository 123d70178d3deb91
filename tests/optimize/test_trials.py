import time

import numpy as np
import pytest

from hyeto.core.errors import InputError
from hyeto.core.parallel import using
from hyeto.core.space import Choice, Integer, Real
from hyeto.optimize.catalog import OPTIMIZERS
from hyeto.optimize.trials import Candidate, best_of, search

SPACE = {"rate": Real(1e-4, 1, log=True), "depth": Integer(1, 4), "kind": Choice("a", None, "c")}
INPUTS = ("lag1", "lag2", "lag3")


@pytest.fixture(autouse=True)
def in_this_process():
    with using(1):
        yield


def score(candidate):
    rate, depth, kind = map(candidate.settings.get, SPACE)
    if kind == "c" and depth == 2:
        raise ValueError("diverged")
    return abs(np.log10(rate) + 2) + abs(depth - 3) + ("lag2" not in candidate.inputs)


def course(trials):
    return [(trial.candidate, trial.loss, trial.outcome.failure) for trial in trials]


@pytest.mark.parametrize("name", OPTIMIZERS)
@pytest.mark.parametrize("stop_after", [3, 24])
def test_an_interrupted_search_resumes_as_if_unbroken(name, stop_after):
    options = {"optimizer": name, "budget": 60, "seed": 1, "pruning": 0.2}
    unbroken, stored, scored = search(score, SPACE, INPUTS, **options), {}, []

    def keep(candidate, outcome):
        stored[candidate.key] = outcome
        scored.append(candidate.key)
        if len(scored) == stop_after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        search(score, SPACE, INPUTS, keep=keep, **options)
    resumed = search(score, SPACE, INPUTS, keep=keep, known=stored, **options)
    assert course(resumed) == course(unbroken)
    assert len(resumed) == 60
    assert scored == [trial.candidate.key for trial in resumed if not trial.repeated]
    assert len(scored) == len(set(scored))


@pytest.mark.parametrize("name", ["random", "grid"])
def test_every_value_is_reached_and_failures_are_recorded(name):
    trials = search(score, SPACE, INPUTS, optimizer=name, budget=300)
    assert {trial.candidate.settings["depth"] for trial in trials} == {1, 2, 3, 4}
    assert {trial.candidate.settings["kind"] for trial in trials} == {"a", None, "c"}
    assert len({trial.candidate.inputs for trial in trials} - {()}) == 7
    assert all(trial.candidate.inputs for trial in trials)
    failed = {(trial.loss, trial.outcome.failure) for trial in trials if trial.outcome.failure}
    assert failed == {(np.inf, "ValueError: diverged")}


def test_the_defaults_come_first_as_given_and_win_ties():
    defaults = Candidate({"depth": 99}, INPUTS[:2])
    trials = search(lambda _: 2, SPACE, INPUTS, optimizer="pso", budget=9, start=[defaults])
    assert trials[0].candidate is defaults
    assert trials[0].loss == pytest.approx(0.99 * 2 + 0.01 * 2 / 3)
    assert (
        best_of(search(lambda _: 2, SPACE, optimizer="pso", budget=9, start=[defaults])).candidate
        is defaults
    )


def test_the_search_continues_from_a_good_start():
    start = Candidate({"rate": 0.01, "depth": 3, "kind": "a"}, ("lag2",))
    options = {"optimizer": "bat(transfer=threshold)", "budget": 10, "start": [start]}
    walker = search(score, SPACE, INPUTS, **options)[5].candidate
    assert walker.inputs == start.inputs
    assert walker.settings == start.settings | {"rate": pytest.approx(0.01, rel=0.05)}


def test_the_cores_change_nothing():
    def run():
        return course(search(lambda c: c.settings["rate"], SPACE, optimizer="opa", budget=15))

    alone = run()
    with using(2):
        assert run() == alone


def test_a_time_limit_keeps_what_finished():
    options = {"optimizer": "pso", "budget": 99, "pruning": 0.3, "time_limit": 0.01}
    assert len(search(lambda _: time.sleep(0.02) or 1, SPACE, INPUTS, **options)) == 1


def test_three_inputs_planted_among_thirty_are_found():
    def recovered(seed):
        rng = np.random.default_rng(seed)
        X, planted = rng.normal(size=(600, 30)), rng.choice(30, 3, replace=False)
        y = 0.6 * X[:, planted].sum(axis=1) + rng.normal(size=600)

        def error(candidate):
            chosen = X[:, list(map(int, candidate.inputs))]
            weights = np.linalg.lstsq(chosen[:400], y[:400])[0]
            return np.sqrt(np.mean((chosen[400:] @ weights - y[400:]) ** 2)) / y.std()

        options = {"optimizer": "gm-opa", "budget": 200, "parsimony": 0.1, "pruning": 0.3}
        trials = search(error, {}, list(map(str, range(30))), seed=seed, **options)
        found = set(map(int, best_of(trials).candidate.inputs))
        return set(planted) <= found and len(found) <= 6

    assert sum(map(recovered, range(100, 110))) >= 9


def test_an_empty_search_is_refused():
    with pytest.raises(InputError, match="nothing to search"):
        search(score, {}, optimizer="pso", budget=5)
