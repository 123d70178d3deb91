import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator
from synthetic import weather

import hyeto
from hyeto.distribution import LEVELS, QUANTILES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def assert_one_distribution(table, wet=1, exceed=10):
    quantiles = table[QUANTILES].to_numpy()
    assert np.isfinite(
        table.select_dtypes("number").drop(columns="observed_mm", errors="ignore")
    ).all(axis=None)
    assert (quantiles >= 0).all()
    assert (np.diff(quantiles) >= 0).all()
    p_wet, p_over = table[["p_wet"]].to_numpy(), table[[f"p_over_{exceed}mm"]].to_numpy()
    assert (p_over <= p_wet).all()
    assert (p_wet >= 1 - LEVELS - 1e-6)[quantiles >= wet].all()
    assert (p_wet <= 1 - LEVELS + 1e-6)[quantiles < wet - 1e-6].all()
    assert (p_over <= 1 - LEVELS + 1e-6)[quantiles < exceed - 1e-6].all()


@pytest.mark.parametrize(
    ("name", "lead", "first"), [("seattle", 30, "2016-01-01"), ("wichita", 24, "2011-11-01")]
)
def test_the_bundled_records_are_forecast_to_far_leads(name, lead, first):
    result = hyeto.forecast(hyeto.example(name), lead=lead, exceed=10)
    table = result.forecast
    assert list(table.columns) == [
        *["station", "model", "issued", "lead", "date", "mean_mm", "point_mm", "p_wet"],
        *["p_over_10mm", *QUANTILES],
    ]
    assert list(table["lead"]) == list(result.skill["lead"]) == list(range(1, lead + 1))
    assert (table["station"][0], table["date"][0]) == (name, pd.Timestamp(first))
    assert_one_distribution(result.hindcast)
    assert result.verdict.startswith("Better than" if name == "seattle" else "No better than")


@given(
    steps=st.sampled_from([2, 3, 20, 71, 72, 200, 731, 900]),
    step=st.sampled_from(["day", "month"]),
    model=st.sampled_from(["auto", "linear", "persistence", "climatology"]),
    shape=st.sampled_from(["usual", "dry", "constant", "one storm", "sparse", "desert"]),
)
def test_any_record_gets_a_coherent_forecast(steps, step, model, shape):
    frame = weather(steps, step, gaps=0.6 if shape == "sparse" else 0)
    rain, row = frame["rain_mm"], frame.index.to_numpy()
    odd = {
        "dry": 0.0,
        "constant": 5.0,
        "one storm": 300.0 * (row == 1),
        "desert": rain * (row % 97 == 0),
    }
    frame = frame.assign(rain_mm=odd.get(shape, rain))
    result = hyeto.forecast(frame, model, exceed=10, jobs=1)
    assert_one_distribution(result.forecast)
    if shape == "dry":
        assert (result.forecast["p_wet"] < 0.01).all()
        assert not result.verdict.startswith("Better")


def test_a_short_record_gets_climatology_and_says_so():
    result = hyeto.forecast(weather(500), "rf")
    assert any("too short to learn from" in note for note in result.notes)
    assert "climatology itself" in result.verdict
    reference = hyeto.forecast(weather(500), "climatology").forecast
    pd.testing.assert_frame_equal(result.forecast[QUANTILES], reference[QUANTILES])
    assert "too short" in result.html()


def test_a_record_that_ends_in_gaps_is_forecast_from_its_last_value():
    frame = weather(1000)
    frame.loc[990:, "rain_mm"] = np.nan
    result = hyeto.forecast(frame)
    pd.testing.assert_frame_equal(result.forecast, hyeto.forecast(frame[:990]).forecast)
    assert "ends in 10 days with no rain value" in result.summary()
    assert "already past: the last rain value used is of 1992-09-16" in result.summary()


def test_a_current_record_is_not_called_past():
    dates = pd.date_range(end=pd.Timestamp.now().normalize() - pd.Timedelta(days=1), periods=40)
    assert "already past" not in hyeto.forecast(weather(40).assign(date=dates)).summary()


def test_compare_issues_from_every_step_and_its_skill_follows_from_the_hindcast():
    frame = weather(1600, gaps=0.05)
    result = hyeto.compare(frame, ["linear", "linear"], lead=2)
    assert result.test_from == frame["date"][1200]
    assert list(result.scores["model"]) == ["linear"] * 2 + ["climatology"] * 2
    loss = {}
    for model, rows in result.hindcast.query("lead == 2").groupby("model"):
        assert list(rows["issued"]) == list(frame["date"][1199:])
        np.testing.assert_array_equal(rows["observed_mm"][:-2], frame["rain_mm"][1201:])
        error = rows[["observed_mm"]].to_numpy() - rows[QUANTILES].to_numpy()
        loss[model] = np.nanmean(np.maximum(LEVELS * error, (LEVELS - 1) * error))
    assert result.scores["skill"][1] == pytest.approx(1 - loss["linear"] / loss["climatology"])
    first = result.scores.iloc[0]
    assert first["skill_low"] < first["skill"] < first["skill_high"]
    assert first["train_n"] == frame["rain_mm"][1:1200].count()
    assert result.tests["statistic"][0] < -3


class Broken(BaseEstimator):
    def __init__(self, how="raise"):
        self.how = how

    def fit(self, X, y):
        if self.how == "raise":
            raise MemoryError("no room")
        return self

    def predict(self, X):
        return np.full(len(X), np.inf)


def test_a_model_that_fails_is_reported_and_the_rest_finish(tmp_path):
    result = hyeto.compare(weather(), [Broken(), Broken("diverge"), "linear"])
    assert set(result.scores["model"]) == {"linear", "climatology"}
    causes = result.failures.set_index("model")["cause"]
    assert "no room" in causes["Broken"]
    assert "diverged" in causes["Broken (2)"]
    assert tmp_path / "failures.csv" in result.write(tmp_path, report=False)
    hyeto.compare(weather(), "linear").write(tmp_path, report=False)
    assert not (tmp_path / "failures.csv").exists()


@pytest.mark.parametrize("stations", [1, 6])
def test_the_numbers_do_not_depend_on_the_cores(stations):
    frame = pd.concat(
        weather(200, "month", seed).assign(station=f"s{seed}") for seed in range(stations)
    )
    one, two = (hyeto.compare(frame, ["auto", "elm"], jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.hindcast, two.hindcast, check_exact=True)
    pd.testing.assert_frame_equal(one.scores, two.scores, check_exact=True)
    assert not one.hindcast.equals(hyeto.compare(frame, ["auto", "elm"], seed=1, jobs=1).hindcast)


def test_a_rerun_clears_what_the_last_run_left_and_nothing_else(tmp_path):
    def names():
        return {path.name for path in tmp_path.iterdir()}

    rain = weather(100)
    plain = hyeto.forecast(rain, "climatology")
    for own in "totals.csv", "failures.csv", "report.html":
        (tmp_path / own).write_text("mine")
    for _ in range(2):
        plain.write(tmp_path, report=False)
    assert {"totals.csv", "failures.csv", "report.html"} < names()

    hyeto.forecast(rain, "climatology", members=2).write(tmp_path, format="netcdf")
    (tmp_path / "totals.csv").write_text("edited")
    plain.write(tmp_path, report=False)
    assert names() == {"forecast.csv", "skill.csv", "recipe.toml", "totals.csv", "failures.csv"}


def test_a_recipe_s_variable_that_the_record_lacks_is_named():
    recipe = hyeto.Recipe(model="linear", inputs=("pressure", "nino34", "rain[t]"))
    notes = hyeto.forecast(weather(100), recipe=recipe).notes
    assert "The recipe was made with nino34, which this run lacks." in notes


def test_the_default_forecast_loads_none_of_the_slow_libraries():
    script = "import sys, hyeto; hyeto.forecast(hyeto.example('wichita')); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "hyeto.models.hurdle.committee" in loaded
    assert not {"sklearn", "scipy.stats", "jax", "numba", "xgboost", "matplotlib"} & set(loaded)
