import itertools
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.optimize import Bounds

from hyeto.core.errors import FitError, InputError
from hyeto.optimize.catalog import OPTIMIZERS
from hyeto.optimize.minimize import minimize

# Median best values of a separate implementation of the same equations.
REFERENCE = {
    "opa": 2e-3,
    "gm-opa": 3e-10,
    "pso": 6e-4,
    "crow": 4,
    "sca": 1400,
    "woa": 3,
    "guided-woa": 74,
    "ad-pso-guided-woa": 0.015,
    "bat": 0.2,
}
BOX = [(-1, 2)] * 3
every_name = pytest.mark.parametrize("name", OPTIMIZERS)


def sphere(x):
    return ((x - 0.7) ** 2).sum(axis=-1)


def rastrigin(x):
    return ((x / 20) ** 2 + 10 - 10 * np.cos(np.pi * x / 10)).sum(axis=-1)


def shifted_median(name, f=sphere, budget=6000, seeds=11):
    def best(seed):
        shift = np.random.default_rng(seed).uniform(-80, 80, 10)
        return minimize(lambda x: f(x - shift), [(-100, 100)] * 10, name, budget, seed, True).fun

    return np.median([best(seed) for seed in range(seeds)])


@pytest.mark.parametrize("name", REFERENCE)
def test_each_beats_random_search_on_shifted_functions(name):
    found = shifted_median(f"{name}(population=30)")
    assert found < shifted_median("random") / 3
    assert abs(np.log10(found / REFERENCE[name])) < 1.3
    assert shifted_median(name, rastrigin) < shifted_median("random", rastrigin)


@pytest.mark.parametrize("name", ["tpe", "cma-es"])
def test_the_library_controls_beat_random_search(name):
    assert shifted_median(name, budget=150, seeds=3) < shifted_median("random", budget=150) / 2


@every_name
@settings(max_examples=6)
@given(budget=st.integers(1, 70), dimensions=st.integers(1, 4), seed=st.integers(0, 99))
def test_budget_bounds_and_best_are_exact(name, budget, dimensions, seed):
    bounds, tried = np.array([(0.1, 0.3), (-7, 1e-3), (2, 2), (1e9, 1e9 + 0.1)][:dimensions]), []

    def f(x):
        tried.append(x.copy())
        value, x[:] = sphere(x), np.nan
        return value

    found = minimize(f, bounds, name, budget, seed)
    assert found.nfev == len(tried) == budget
    assert ((bounds[:, 0] <= tried) & (tried <= bounds[:, 1])).all()
    assert_array_equal(found.losses, sphere(np.array(tried)))
    assert found.fun == sphere(found.x) == found.losses.min() == found.history[-1]
    assert_array_equal(minimize(sphere, bounds, name, budget, seed, True).losses, found.losses)


@every_name
@pytest.mark.filterwarnings("error")
def test_failures_cost_only_their_own_evaluations(name):
    calls = itertools.count()

    def f(x):
        if next(calls) < 12 or x[0] > 1.5:
            raise ZeroDivisionError
        return np.nan if x[1] < 0 else sphere(x)

    found = minimize(f, BOX, name, 80)
    assert found.nfev == 80 > found.failed >= 12
    assert found.fun == sphere(found.x)


@pytest.mark.parametrize("vectorized", [False, True])
def test_when_all_fail_the_cause_is_given(vectorized):
    with pytest.raises(FitError, match=r"All 20 .*KeyError: 'typo'"):
        minimize(lambda x: {}["typo"], BOX, "pso", 20, vectorized=vectorized)


def test_when_some_fail_the_cause_is_kept():
    found = minimize(lambda x: sphere(x) if x[0] > 0 else {}["typo"], BOX, "random", 20)
    assert 0 < found.failed < 20
    assert found.failure == "KeyError: 'typo'"
    assert minimize(sphere, BOX, "random", 20).failure == ""


@every_name
def test_given_points_come_first(name):
    found = minimize(sphere, BOX, name, 20, x0=[[0, 0, 0], [0.7] * 3])
    assert (found.fun, found.losses[0]) == (0, sphere(np.zeros(3)))


@pytest.mark.parametrize("name", REFERENCE)
def test_binary_forms_match_a_pattern_better_than_random(name):
    pattern = np.arange(30) % 3 == 0

    def wrong_bits(spec):
        runs = [
            minimize(lambda x: (x != pattern).sum(axis=1), [(0, 1)] * 30, spec, 2000, seed, True)
            for seed in range(5)
        ]
        assert all(set(run.x) <= {0, 1} and (run.x != pattern).sum() == run.fun for run in runs)
        return np.mean([run.fun for run in runs])

    assert wrong_bits(f"b{name}") < wrong_bits("random(binary=true)")


def test_a_grid_is_complete_and_stops_when_it_is():
    tried = []
    minimize(lambda x: tried.append(tuple(x)) or 0, [(0, 4), (0, 8)], "grid", 25)
    assert sorted(tried) == list(itertools.product(range(5), range(0, 9, 2)))
    assert minimize(sphere, BOX, "bgrid", 100).nfev == 8
    assert minimize(sphere, BOX * 40, "grid", 100).nfev == 100


def test_cma_es_restarts_and_copes_with_many_dimensions():
    assert minimize(sphere, Bounds([-1], [2]), budget=1500).fun < 1e-12
    wide = minimize(sphere, BOX * 40, "cma-es", 600)
    assert wide.fun < wide.losses[:18].min()


def test_the_seed_decides_and_the_cores_do_not():
    one, two, other = (
        minimize(lambda x: x @ x, BOX, "pso", 20, seed, jobs=jobs).losses
        for seed, jobs in [(0, 1), (0, 2), (1, 1)]
    )
    assert_array_equal(one, two)
    assert (one != other).all()


def test_a_time_limit_stops_within_a_population():
    assert minimize(lambda x: time.sleep(0.02) or 0, BOX, "pso", 999, time_limit=0.01).nfev == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bounds": (0, 1)}, "pair per dimension"),
        ({"bounds": [(0, 1), (3, 2)]}, r"bounds\[1\] is \(3.0, 2.0\)"),
        ({"bounds": [(0, None)]}, "finite"),
        ({"budget": 0}, "budget is 0"),
        ({"budget": 2.5}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"time_limit": 0}, "time limit"),
        ({"x0": [5, 0, 0]}, "within the bounds"),
        ({"x0": "middle"}, "within the bounds"),
        ({"x0": [0, 0, 0], "optimizer": "bpso"}, "each equal a bound"),
        ({"time_limit": "3"}, "Give seconds"),
        ({"optimizer": "gmopa"}, "Did you mean gm-opa"),
        ({"optimizer": "pso+woa"}, "several"),
        ({"optimizer": "opa(population=3)"}, "population=3"),
        ({"optimizer": "bat(f_min=5)"}, "f_max"),
        ({"f": np.sum, "vectorized": True}, "one value per row"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"f": sphere, "bounds": BOX} | arguments)
