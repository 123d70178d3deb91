"""What every shallow and GMDH estimator promises."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from sklearn.utils.estimator_checks import check_estimator

import hyeto
from hyeto.models.catalog import ESTIMATORS
from hyeto.models.gmdh.catalog import GMDH
from hyeto.models.shallow.catalog import SHALLOW

every_model = pytest.mark.parametrize("name", [*SHALLOW, *GMDH])


def lagged_rain(rows, seed=0):
    """Return 20 lags of a skewed series, and skewed noise of variance 1."""
    rng = np.random.default_rng(seed)
    rain = rng.gamma(0.8, 5, rows + 19)
    return np.lib.stride_tricks.sliding_window_view(rain, 20), rng.exponential(size=rows) - 1


def quick(name, **settings):
    fewer = {"trees": 20} if name == "rf" else {}
    return ESTIMATORS.build(name, **settings | fewer)


@every_model
def test_passes_scikit_learns_checks(name):
    results = check_estimator(quick(name), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@every_model
def test_recovers_a_planted_lag_among_irrelevant_ones(name):
    X, noise = lagged_rain(3000)
    signal = 0.25 * X[:, 7]
    model = quick(name).fit(X[:2000], (signal + noise)[:2000])
    assert model.score(X[2000:], signal[2000:]) > 0.75


@every_model
@pytest.mark.parametrize(("rows", "worst"), [(60, -0.5), (700, -0.1)])
def test_finds_no_skill_in_noise_and_does_little_harm(name, rows, worst):
    X, noise = lagged_rain(rows + 2000)
    model = quick(name).fit(X[:rows], noise[:rows])
    assert worst < model.score(X[rows:], noise[rows:]) < 0.005


@every_model
def test_constant_collinear_and_binary_columns_do_no_harm(name):
    X, noise = lagged_rain(600)
    flag = X[:, 1] > 4
    X = np.column_stack([X[:, 0], 2 * X[:, 0] + 1, np.full(600, 0.1), flag, ~flag, np.zeros(600)])
    y = X[:, 0] + 5 * flag + 0.3 * noise
    assert quick(name).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.7


@every_model
@pytest.mark.parametrize("constant", ["X", "y"])
def test_with_nothing_to_learn_it_predicts_the_mean(name, constant):
    X, y = lagged_rain(100)
    X, y = (np.full_like(X, 0.1), y) if constant == "X" else (X, np.full_like(y, 3.3))
    # All rows are equally near, so fewer neighbours would be an arbitrary sample of them.
    model = quick(name, k=100) if name == "knn" else quick(name)
    np.testing.assert_allclose(model.fit(X, y).predict(X), y.mean(), atol=0.25)


@every_model
@settings(max_examples=5)
@given(data=st.data())
def test_any_point_of_the_search_space_fits(name, data):
    space = ESTIMATORS[name].space
    chosen = {key: values.at(data.draw(st.floats(0, 1))) for key, values in space.items()}
    X, noise = lagged_rain(120)
    assert np.isfinite(quick(name, **chosen).fit(X[:, :5], X[:, 0] + noise).predict(X[:, :5])).all()


@pytest.mark.parametrize("name", ["elm", "rf", "gmdh-emia"])
@pytest.mark.parametrize("seed", [-1, 2**32])
def test_a_seed_out_of_range_is_refused(name, seed):
    with pytest.raises(hyeto.InputError, match="cannot take random_state"):
        ESTIMATORS.build(name, random_state=seed)


@pytest.mark.parametrize("name", ["elm", "anfis", "gmdh-mia"])
def test_works_in_a_pipeline_inside_a_search(name):
    X, noise = lagged_rain(300)
    pipeline = make_pipeline(RobustScaler(), ESTIMATORS.build(name))
    ridge = f"{pipeline.steps[-1][0]}__ridge"
    search = GridSearchCV(pipeline, {ridge: [1e9, 1.0]}, cv=TimeSeriesSplit(2))
    assert search.fit(X, X[:, 2] + noise).best_params_ == {ridge: 1.0}


def test_each_ones_point_forecast_follows_a_planted_predictor():
    rng = np.random.default_rng(0)
    humidity = rng.uniform(40, 100, 2000)
    rain = np.roll(humidity - 40, 2) / 5 * rng.gamma(8, 1 / 8, 2000)
    dates = pd.date_range("2000-01-01", periods=2000)
    table = pd.DataFrame({"date": dates, "rain_mm": rain, "humidity_pct": humidity})
    names = [*SHALLOW, *GMDH]
    hindcast = hyeto.compare(table, names, lead=1, jobs=1).hindcast
    for name in names:
        own = hindcast[hindcast["model"] == name]
        assert own["point_mm"].corr(own["observed_mm"]) > 0.7, name
