import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import hyeto
from hyeto.core.errors import InputError
from hyeto.models.catalog import ESTIMATORS
from hyeto.models.gmdh.catalog import GMDH
from hyeto.models.gmdh.criteria import CRITERIA

build = ESTIMATORS.build


def planted(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, 15))
    law = 1 + 1.5 * X[:, 2] * X[:, 9] - X[:, 5] ** 2 + 2 * X[:, 12]
    return X, law + 0.3 * rng.normal(size=rows)


@pytest.mark.parametrize("name", GMDH)
def test_recovers_a_planted_polynomial_among_irrelevant_inputs(name):
    model = build(name).fit(*planted(1500))
    assert {2, 5, 9, 12} <= set(model.network_.inputs)
    assert model.score(*planted(1000, seed=1)) > 0.95


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("name", ["gmdh-combi", "gmdh-mia", "gmdh-lm"])
def test_every_criterion_finds_it(name, criterion):
    model = build(name, criterion=criterion).fit(*planted(900))
    assert model.score(*planted(1000, seed=1)) > 0.95


@pytest.mark.parametrize("name", GMDH)
def test_a_storm_far_outside_the_training_range_gives_a_plausible_forecast(name):
    X, y = planted(600)
    storms = np.vstack([X[:50] * 1e3, X[:50] * 1e200, X[:15] + 500 * np.eye(15)])
    forecast = build(name).fit(X, y).predict(storms)
    assert y.min() - 0.3 * np.ptp(y) < forecast.min() <= forecast.max() < y.max() + 0.3 * np.ptp(y)


@pytest.mark.parametrize("name", GMDH)
def test_fitting_leaves_the_callers_arrays_alone(name):
    X, y = planted(60)
    X = np.asfortranarray(X)
    build(name).fit(X, y)
    np.testing.assert_equal((X, y), planted(60))


def test_combi_picks_the_subset_that_brute_force_does():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(90, 6)) + rng.normal(size=(90, 1))
    y = X[:, 1] - 0.4 * X[:, 4] + rng.normal(size=90)

    def error(subset):
        fit = LinearRegression().fit(X[:60, subset], y[:60])
        return np.mean((fit.predict(X[60:, subset]) - y[60:]) ** 2)

    every = [list(s) for size in range(1, 7) for s in itertools.combinations(range(6), size)]
    best = min(every, key=error)
    model = build("gmdh-combi", degree=1, ridge=0, gain=0).fit(X, y)
    assert (model.network_.inputs, model.notes_) == (best, [])
    expected = LinearRegression().fit(X[:, best], y).predict(X[:, best])
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-7)


def test_combi_past_its_limit_uses_a_beam_and_says_so():
    model = build("gmdh-combi").fit(*planted(1500))
    assert "beam search" in model.notes_[0]
    assert model.network_.inputs == [2, 5, 9, 12]


def test_the_guards_keep_inputs_that_classical_pruning_loses():
    classical = build("gmdh-mia", fan_out=None, reuse_inputs=False).fit(*planted(1500))
    assert classical.score(*planted(1000, seed=1)) < 0.9


@pytest.mark.parametrize(
    ("terms", "degree", "law"),
    [("trigonometric", 2, lambda x: np.sin(np.pi * x)), ("chebyshev", 3, lambda x: x**3 - 0.6 * x)],
)
@pytest.mark.parametrize("name", ["gmdh-combi", "gmdh-mia"])
def test_other_terms_fit_what_a_quadratic_cannot(name, terms, degree, law):
    X = np.random.default_rng(0).uniform(-1, 1, (800, 4))
    y = law(X[:, 1])
    assert build(name, terms=terms, degree=degree).fit(X, y).score(X, y) > 0.999


@pytest.mark.parametrize("name", ["gmdh-combi", "gmdh-mia"])
def test_too_many_inputs_are_refused(name):
    X = np.random.default_rng(0).normal(size=(10, 4000))
    with pytest.raises(InputError, match="Use fewer inputs"):
        build(name).fit(X, X[:, 0])


def test_works_behind_decompositions():
    dates = pd.date_range("1990-01-01", periods=400, freq="MS")
    noise = np.random.default_rng(0).gamma(20, 1 / 20, 400)
    rain = (60 + 40 * np.sin(np.arange(400) / 5)) * noise
    models = ["wpt+gmdh-mia", "eemd(copies=4)+gmdh-combi", "hht+gmdh-mia"]
    scores = hyeto.compare(pd.Series(rain, dates, name="rain_mm"), models, lead=1, jobs=1).scores
    assert (scores.set_index("model").loc[models, "skill"] > 0.1).all()
