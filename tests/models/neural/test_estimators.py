"""The networks as users meet them. Tests keep to a few shapes, since each one is compiled."""

import pickle

import jax
import numpy as np
import pytest
from scipy import special
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hyeto.core.errors import FitError, InputError
from hyeto.models.catalog import ESTIMATORS
from hyeto.models.neural.catalog import NETWORKS


def network(name, **settings):
    window = {} if name == "mlp" else {"window": (6, 2)}
    forest = {"trees": 20} if name.endswith("-rf") else {}
    return ESTIMATORS.build(name, **{**window, **forest, **settings})


def planted(rows=3000, seed=0):
    """Return a window of 6 steps by 2 variables and a static column, and a signal in them.

    The signal is three steps back, and no straight line can find it.
    """
    X = np.random.default_rng(seed).normal(size=(rows, 13))
    return X, 1.5 * (np.abs(X[:, 5]) - 0.8)


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", NETWORKS)
def test_scikit_learn_s_checks_pass(name):
    check_estimator(ESTIMATORS.build(name, **({"trees": 5} if name.endswith("-rf") else {})))


@pytest.mark.parametrize("name", NETWORKS)
def test_a_planted_lagged_signal_is_recovered(name):
    (X, signal), (new, truth) = planted(), planted(seed=2)
    model = network(name).fit(X, signal + noise(len(X)) / 2)
    assert r2_score(truth, model.predict(new)) > 0.8


@pytest.mark.parametrize("name", NETWORKS)
def test_a_few_hundred_rows_are_enough_for_a_plain_lag(name):
    X, new = planted(450)[0], planted(seed=2)[0]
    assert network(name).fit(X, X[:, 2] + noise(450)).score(new, new[:, 2]) > 0.6


@pytest.mark.parametrize("name", NETWORKS)
def test_noise_gives_no_skill_and_little_spread(name):
    X, y = planted(4000)[0], noise(4000)
    forecast = network(name).fit(X[:2000], y[:2000]).predict(X[2000:])
    assert -0.05 < r2_score(y[2000:], forecast) < 0.005


@pytest.mark.parametrize("name", ["mlp", "drsn-tcn", "drsn-tcn-rf"])
def test_the_distribution_is_sharp_and_calibrated(name):
    rng, (X, signal) = np.random.default_rng(3), planted(8000)
    chance, wet_mean = special.expit(signal), 5 * np.exp(X[:, 12] / 3)
    y = (rng.random(len(X)) < chance) * rng.gamma(2, wet_mean / 2)
    model = network(name, loss="distribution").fit(X[:5000], y[:5000])
    (forecast,) = model.predict_distribution(X[5000:])
    assert r2_score(chance[5000:], 1 - forecast.p_dry) > 0.6
    assert r2_score((chance * wet_mean)[5000:], forecast.mean()) > 0.6
    np.testing.assert_allclose(forecast.mean(), model.predict(X[5000:]), rtol=0.01)
    levels = forecast.wet_cdf(y[5000:])[y[5000:] > 0]
    np.testing.assert_allclose(np.quantile(levels, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.04)


def test_only_the_distribution_loss_offers_a_distribution():
    assert not hasattr(network("mlp"), "predict_distribution")
    assert network("mlp", **network("mlp").forecast_defaults).gives_distribution


@pytest.mark.parametrize("name", ["mlp", "tcn-rf"])
def test_each_lead_learns_from_its_own_known_rows(name):
    X, signal = planted()
    truth = np.column_stack([signal, 100 - 10 * signal])
    y = truth.copy()
    y[::2, 0] = y[::3, 1] = np.nan
    scores = r2_score(truth, network(name).fit(X, y).predict(X), multioutput="raw_values")
    assert (scores > 0.9).all()


@pytest.mark.parametrize("optimizer", ["adam", "rmsprop", "sgd"])
def test_a_linear_network_reaches_least_squares(optimizer):
    X = planted(640)[0]
    y = X[:, 0] + noise(640)
    model = network("mlp", activation="linear", optimizer=optimizer, penalty=0, dropout=0)
    model.set_params(holdout=0, averaging=5, epochs=200, patience=200).fit(X, y)
    np.testing.assert_allclose(model.predict(X), LinearRegression().fit(X, y).predict(X), atol=0.03)


@pytest.mark.parametrize("name", ["mlp", "drsn-tcn-rf"])
def test_with_nothing_to_learn_the_chance_of_rain_is_the_usual_one(name):
    rng, X = np.random.default_rng(4), 2 * planted(2000)[0]
    usual = special.expit(X[:, 12])
    y = (rng.random(2000) < usual) * rng.exponential(size=2000)
    model = network(name, loss="distribution", roles=("window",) * 12 + ("odds",), rate=1e-9)
    (forecast,) = model.fit(X, y).predict_distribution(X)
    assert r2_score(usual, 1 - forecast.p_dry) > 0.97


def test_training_stops_on_the_latest_rows_and_keeps_the_best_epoch():
    X, y = planted(400)
    y += noise(400)
    model = network("mlp", holdout=0.25, patience=4, penalty=0, rate=0.02).fit(X, y)
    progress = model.progress_
    assert 0 < progress.best_epoch == progress.epoch - 4
    held_back = (model.predict(X[300:]) - y[300:]) / y.std()
    assert progress.best_cost == pytest.approx(np.mean(held_back**2) / 2, rel=1e-4)
    assert progress.best_cost < progress.cost


def test_held_back_rows_teach_nothing():
    X = planted(2000)[0]
    y = np.where(np.arange(2000) < 1000, 0, X[:, 0])
    assert abs(network("mlp", holdout=0.5).fit(X, y).score(X[1000:], y[1000:])) < 0.01


def test_a_diverging_fit_is_an_error_with_a_remedy():
    with pytest.raises(FitError, match="rate"):
        network("mlp", rate=1e30).fit(*planted(300))


@pytest.mark.parametrize("loss", ["squared", "distribution"])
@pytest.mark.parametrize("rows", [1, 5, 300])
@pytest.mark.parametrize("rate", [0.01, 100])
def test_few_rows_wild_rates_and_far_inputs_give_finite_forecasts(loss, rows, rate):
    X, y = planted(rows)
    model = network("mlp", loss=loss, rate=rate).fit(X, np.maximum(y, 0))
    assert np.isfinite(model.predict(1e200 * noise(20, 13))).all()


def test_a_column_that_never_varied_is_ignored():
    X, y = planted(300)
    model = network("tcn").fit(np.where(np.arange(13) == 8, 3.0, X), y)
    np.testing.assert_array_equal(model.predict(X), model.predict(X + 9 * np.eye(13)[8]))


def test_a_record_with_no_rain_forecasts_none():
    X = planted(300)[0]
    (forecast,) = network("mlp", loss="distribution").fit(X, np.zeros(300)).predict_distribution(X)
    assert forecast.p_dry.min() > 0.99


def test_reading_both_ways_reaches_the_start_of_a_long_window():
    X = noise(1500, 8)
    one_way = ESTIMATORS.build("tcn", blocks=1, kernel=2, channels=8)
    both_ways = clone(one_way).set_params(bidirectional=True)
    assert one_way.fit(X, X[:, 0]).score(X, X[:, 0]) < 0.05
    assert both_ways.fit(X, X[:, 0]).score(X, X[:, 0]) > 0.9


@pytest.mark.parametrize("name", ["tcn", "drsn-tcn"])
def test_a_hybrid_s_network_is_the_plain_one(name):
    plain, hybrid = (network(each).fit(*planted(500)) for each in (name, f"{name}-rf"))
    jax.tree.map(np.testing.assert_array_equal, plain.model_, hybrid.model_)
    assert hybrid._features(planted(500)[0])[0].shape == (500, plain.channels + 1)


def test_raw_inputs_let_the_forest_find_what_the_network_missed():
    X, y = planted(1500)
    model = network("tcn-rf", rate=1e-9, epochs=1, raw_inputs=True, feature_share=1)
    assert model.fit(X, y).score(*planted(seed=2)) > 0.95


def test_the_seed_decides_the_fit_and_a_pickle_keeps_it():
    X, y = planted(500)
    first, again, other = (network("drsn-tcn", random_state=seed).fit(X, y) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.predict(X), pickle.loads(pickle.dumps(again)).predict(X))
    assert not np.allclose(first.predict(X), other.predict(X))


def test_a_network_works_in_a_pipeline_and_a_search():
    pipeline = make_pipeline(StandardScaler(), network("lstm"))
    search = GridSearchCV(pipeline, {"lstm__rate": np.array([1e-8, 0.01])}, cv=TimeSeriesSplit(2))
    assert search.fit(*planted()).best_params_ == {"lstm__rate": 0.01}


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"window": (7, 2)}, np.ones(9), "needs 14 columns"),
        ({"channels": 256, "blocks": 10, "batch": 4096}, np.ones(9), "GB"),
        ({"dropout": 1.0}, np.ones(9), "dropout"),
        ({"roles": ("odds",)}, np.ones(9), "a label per column"),
        ({}, np.full(9, np.nan), "all NaN"),
    ],
)
def test_what_cannot_be_fitted_is_refused(settings, y, message):
    with pytest.raises(InputError, match=message):
        network("tcn").set_params(**settings).fit(planted(9)[0], y)


@pytest.mark.parametrize("name", NETWORKS)
def test_both_ends_of_the_search_space_are_valid_settings(name):
    for share in (0, 1):
        settings = {key: values.at(share) for key, values in NETWORKS[name].space.items()}
        assert ESTIMATORS.build(name, **settings).get_params().items() >= settings.items()


def test_the_papers_largest_settings_are_valid():
    X, y = planted(40)
    for model in (
        network("lstm", units=500, activation="relu", optimizer="rmsprop", batch=16, epochs=1),
        network("mlp", units=35, activation="linear", batch=128, epochs=1000),
    ):
        assert np.isfinite(model.fit(X, y).predict(X)).all()
