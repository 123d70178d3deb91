"""Models find the skill that is there, claim none that is not, and are calibrated."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from synthetic import weather

import hyeto
from hyeto.distribution import LEVELS, QUANTILES
from hyeto.verify.probabilistic import pinball


def scores_of(frame, model, **options):
    return hyeto.compare(frame, model, **options).scores.set_index(["model", "lead"])


@pytest.mark.parametrize("step", ["day", "month"])
def test_climatology_is_numpys_quantiles_of_the_season(step):
    frame = weather(3000 if step == "day" else 500, step, gaps=0.05)
    result = hyeto.compare(frame, "climatology", lead=1)
    training = frame[frame["date"] < result.test_from].dropna()
    for _, row in result.hindcast.iloc[::7].iterrows():
        apart = (training["date"].dt.day_of_year - row["date"].day_of_year).abs()
        near = (apart <= 15) | (apart >= 350)
        near = near if step == "day" else training["date"].dt.month == row["date"].month
        expected = np.quantile(training["rain_mm"][near], LEVELS)
        np.testing.assert_allclose(row[QUANTILES].to_numpy(float), expected, atol=1e-9)
    assert (result.scores["skill"] == 0).all()


@pytest.mark.parametrize(("model", "share"), [("auto", 0.93), ("linear", 0.88), ("rf", 0.8)])
def test_a_model_comes_close_to_the_true_distribution(model, share):
    frame = weather(6000, signal=0.8, lag=2)
    result = hyeto.compare(frame, model)
    own = result.verification.query("model == @model and lead == 1").dropna()
    driver = (1013 - frame.set_index("date")["pressure"].shift(2)[own["date"]].to_numpy()) / 8
    season = np.sin(2 * np.pi * own["date"].dt.day_of_year.to_numpy() / 365.25)
    latent = (0.8 * driver + 0.1 + 0.4 * season)[:, None] + 0.6 * stats.norm.ppf(LEVELS)
    ideal = pinball(6 * np.maximum(latent, 0) ** 1.5, own["observed_mm"].to_numpy()).mean()
    possible = 1 - ideal / own["climatology_pinball_mm"].mean()

    scores = result.scores.query("model == @model").set_index("lead")
    assert share * possible < scores["skill"][1] < possible + 0.01
    assert abs(scores["skill"][3]) < 0.02
    assert stats.kstest(own["pit"], "uniform").statistic < 0.06
    assert own["p_wet"].mean() == pytest.approx((own["observed_mm"] >= 1).mean(), abs=0.04)
    assert result.importance.nlargest(1, "importance")["input"].item() == "pressure"


@pytest.mark.parametrize("step", ["day", "month"])
def test_noise_gives_climatology_back(step):
    frame = weather(6000 if step == "day" else 900, step, signal=0)
    scores = scores_of(frame, ["auto", "linear", "persistence"])
    assert scores["skill"].between(-0.02, 0.03).all()


def test_auto_finds_a_signal_that_is_not_linear():
    frame = weather(5000, signal=0)
    storm = ((frame["pressure"] - 1013).abs() > 7).shift(1, fill_value=False)
    scores = scores_of(frame.assign(rain_mm=frame["rain_mm"] * storm), ["auto", "linear"], lead=1)
    assert scores["skill"]["auto", 1] > 0.08 > 0.02 > scores["skill"]["linear", 1]


def test_a_users_own_regressor_learns_the_depth_itself():
    models = {
        "poisson": make_pipeline(StandardScaler(), PoissonRegressor()),
        "five": DummyRegressor(strategy="constant", constant=5.0),
        "trees": ExtraTreesRegressor(5, min_samples_leaf=20),
    }
    result = hyeto.compare(weather(2500), models, lead=1)
    assert result.scores.set_index("model")["skill"]["poisson"] > 0.15
    assert (result.hindcast.query("model == 'five'")["point_mm"] == 5).all()
    pd.testing.assert_frame_equal(
        result.scores, hyeto.compare(weather(2500), models, lead=1).scores
    )


def test_persistence_repeats_the_latest_value():
    frame = weather(1200, gaps=0.1)
    rows = hyeto.compare(frame, "persistence").hindcast.query("model == 'persistence'")
    latest = frame.set_index("date")["rain_mm"].ffill()
    np.testing.assert_array_equal(rows["point_mm"], latest[rows["issued"]])


def test_auto_beats_lightgbms_published_score_at_heathrow(shared_data):
    folder = shared_data / "benchmark"
    ours = scores_of(folder / "daily" / "uk_heathrow.csv", "auto", test_from="2011-01-01")
    peers = pd.read_csv(folder / "peer_scores.csv")
    theirs = peers.query("case == 'daily/uk_heathrow' and peer == 'lightgbm' and stride == 1")
    assert (ours["skill"]["auto"].to_numpy() > theirs["skill"].to_numpy()).all()
    assert ours["skill"].max() < 0.12


def test_smoothing_alone_is_not_called_better_than_climatology():
    dates, called_better, skills = pd.date_range("1990", periods=300, freq="MS"), 0, []
    for seed in range(10):
        result = hyeto.forecast(
            pd.Series(np.random.default_rng(seed).gamma(2, 30, 300), dates), "glm", lead=1
        )
        called_better += result.verdict.startswith("Better")
        skills.append(result.skill["skill"][0])
    assert np.mean(skills) > 0.02
    assert called_better <= 1


@pytest.mark.parametrize("model", ["committee", "knn"])
def test_a_plain_signal_at_a_deep_lag_is_found_by_default(model):
    assert scores_of(weather(1500, signal=0.98, lag=6), model, lead=1)["nse"][model, 1] > 0.75


def test_false_zeros_at_the_start_do_not_derail_a_forecast():
    frame = weather(2500, signal=0)
    frame.loc[:1000, "rain_mm"] = 0
    result = hyeto.forecast(frame, "linear", lead=1)
    assert result.skill["skill"][0] > -0.05
    assert 0.15 < result.forecast["p_wet"][0] < 0.6
    assert any("run of zeros" in note for note in result.notes)


def test_a_wild_reading_counts_as_a_gap():
    wild, gap = weather(), weather()
    wild.loc[1400, "pressure"], gap.loc[1400, "pressure"] = 101.3, np.nan
    pd.testing.assert_frame_equal(*(hyeto.compare(x, "linear").hindcast for x in (wild, gap)))


@pytest.mark.parametrize("model", ["auto", "linear"])
@pytest.mark.parametrize("days", [250, 450])
def test_useless_sensors_added_late_do_no_harm(model, days):
    table = weather(6000)
    noise = lfilter([1], [1, -0.6], np.random.default_rng(0).standard_normal((6, len(table))))
    noise[:, : 4500 - days] = np.nan
    wider = table.assign(**{f"sensor{at}": values for at, values in enumerate(noise)})
    plain, late = (hyeto.compare(x, model, lead=1).scores["skill"][0] for x in (table, wider))
    assert late > plain - 0.015


@pytest.mark.parametrize(
    ("factor", "years"), [(0, (1996, 1997)), (25.4, (1995, 1997)), (1 / 25.4, (1990, 1995))]
)
def test_years_of_false_zeros_or_another_unit_are_learnt_from_no_more_than_a_gap(factor, years):
    faulty, gap = weather(4380), weather(4380)
    within = faulty["date"].dt.year.between(*years)
    faulty.loc[within, "rain_mm"] *= factor
    gap.loc[within, "rain_mm"] = np.nan
    ours, ideal = (hyeto.compare(x, "glm", lead=1, test_from="1999-01-01") for x in (faulty, gap))
    assert "is left out" in ours.notes[0]
    assert ours.scores["pinball"][0] == pytest.approx(ideal.scores["pinball"][0], rel=0.01)


def test_false_zeros_in_the_test_years_are_not_scored_and_change_no_earlier_forecast():
    sound, faulty = weather(4380), weather(4380)
    faulty.loc[3800:, "rain_mm"] = 0
    ours, ideal = (hyeto.compare(x, "glm", lead=1).hindcast for x in (faulty, sound))
    cut = faulty["date"][3800]
    assert ours.loc[ours["date"] >= cut, "observed_mm"].isna().all()
    before = ours["issued"] < cut
    pd.testing.assert_frame_equal(ours[before][QUANTILES], ideal[before][QUANTILES])


def test_a_gauge_where_it_never_rains_keeps_its_zeros():
    result = hyeto.forecast(weather(1200).assign(rain_mm=0.0), lead=1)
    assert result.forecast["q95"][0] == 0
    assert result.skill["n"][0] > 400


def test_an_outlook_takes_false_zeros_for_a_gap():
    faulty = weather(600, "month")[["date", "rain_mm"]]
    faulty.loc[480:540, "rain_mm"] = 0
    gap = faulty.assign(rain_mm=faulty["rain_mm"].mask(faulty.index.isin(range(480, 541))))
    pd.testing.assert_frame_equal(*(hyeto.outlook(x, "JJA").outlook for x in (faulty, gap)))


def test_a_desert_s_rare_floods_do_not_swell_its_ordinary_months():
    rng = np.random.default_rng(0)
    rain = pd.Series(rng.gamma(0.8, 8, 600), pd.date_range("1950", periods=600, freq="MS"))
    rain.iloc[[*range(100, 109), *range(200, 209)]] *= 35
    hindcast = hyeto.compare(rain.round(1), lead=1, test_from="1970-01-01").hindcast
    q80 = hindcast[hindcast["model"] == "auto"].resample("5YS", on="date")["q80"].mean()
    np.testing.assert_allclose(q80[:-1], rain.quantile(0.8), rtol=0.35)
