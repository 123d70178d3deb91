import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import weather

import hyeto
from hyeto.distribution import QUANTILES

FRAME = weather(2000, signal=0, seed=1)
RAIN = FRAME[["date", "rain_mm"]]


def ensemble(rain, members=8, seed=0):
    """Return runs that know the rain roughly, drizzle, and agree too well with each other."""
    rng = np.random.default_rng(seed)
    shared = np.sqrt(rain["rain_mm"].to_numpy()) + rng.normal(0.5, 0.9, len(rain))
    runs = np.maximum(shared[:, None] + rng.normal(0, 0.2, (len(rain), members)), 0) ** 2
    return pd.DataFrame(runs).add_prefix("member").assign(date=rain["date"].to_numpy())


@pytest.mark.parametrize("model", ["auto", "linear", "modwt(mode=sum)+linear", "glm"])
def test_guidance_is_calibrated_and_a_lead_without_it_is_the_plain_forecast(model):
    guided = hyeto.compare(RAIN, model, guidance=ensemble(RAIN), lead=2)
    first = guided.scores.iloc[0]
    assert first["skill"] > max(0.3, first["raw_guidance_skill"] + 0.05)
    assert first["above_q90"] == pytest.approx(0.1, abs=0.04)
    assert "for the raw guidance" in guided.verdict
    plain = hyeto.compare(RAIN, model, lead=2).hindcast.query("lead == 2")
    pd.testing.assert_frame_equal(guided.hindcast.query("lead == 2")[plain.columns], plain)


def test_a_day_without_guidance_falls_back_and_says_so():
    runs = ensemble(RAIN).assign(lead=1)
    runs = pd.concat([runs, runs.assign(lead=2)[:-1]])
    result = hyeto.forecast(RAIN[:-2], guidance=runs, lead=2)
    assert list(result.forecast["guided"]) == [True, False]
    assert "23 Jun 1995 the forecast is made without guidance" in result.summary()
    plain = hyeto.forecast(RAIN[:-2], lead=2).forecast
    np.testing.assert_array_equal(result.forecast[QUANTILES][1:], plain[QUANTILES][1:])


def test_one_year_of_guidance_is_enough_even_on_a_record_that_short():
    for rain in (RAIN, RAIN[1135:]):
        result = hyeto.compare(
            rain, guidance=ensemble(RAIN)[1135:], test_from=RAIN["date"][1500], lead=1
        )
        assert result.scores["skill"][0] > 0.33
        assert not any("too short" in note for note in result.notes)


def test_a_field_that_drops_out_is_estimated_from_the_others():
    runs = ensemble(RAIN, 1).rename(columns={"member0": "hres"})
    runs["other"] = ensemble(RAIN, 2)["member1"].where(RAIN.index < 1500)
    assert hyeto.compare(RAIN, guidance=runs, lead=1).scores["skill"][0] > 0.35


@pytest.mark.parametrize("model", ["auto", "linear"])
@settings(max_examples=3)
@given(last_seen=st.integers(1499, 1600))
def test_later_rain_and_later_runs_change_no_forecast(model, last_seen):
    runs = ensemble(RAIN)
    rain = pd.concat([RAIN[: last_seen + 1], weather(2000, seed=5)[RAIN.columns][last_seen + 1 :]])
    other_runs = pd.concat([runs[: last_seen + 2], ensemble(rain, seed=1)[last_seen + 2 :]])
    before, after = (
        hyeto.compare(*pair[:1], model, guidance=pair[1], lead=1).hindcast.drop(
            columns="observed_mm"
        )
        for pair in ((RAIN, runs), (rain, other_runs))
    )
    known = before["issued"] <= RAIN["date"][last_seen]
    pd.testing.assert_frame_equal(before[known], after[known], check_exact=True)


def test_frankfurt_matches_the_published_raw_ensemble_and_beats_emos(shared_data):
    files = [shared_data / "guidance" / f"frankfurt_{name}.csv" for name in ("rain", "ecmwf")]
    scores = hyeto.compare(files[0], guidance=files[1], test_from="2015-01-01", lead=1).scores
    assert scores["raw_guidance_skill"][0] == pytest.approx(0.380, abs=0.003)
    assert 0.460 < scores["skill"][0] < 0.5


def test_two_values_for_one_run_are_refused():
    runs = ensemble(RAIN, 1).rename(columns={"member0": "hres"})
    with pytest.raises(hyeto.InputError, match="repeat a date with other values"):
        hyeto.compare(RAIN, guidance=pd.concat([runs, runs[:9].assign(hres=1.5)]))


def test_a_recipe_says_when_its_guidance_is_missing():
    series = ensemble(RAIN, 1).set_index("date")["member0"].rename("hres")
    recipe = hyeto.forecast(RAIN[:-1], "linear", guidance=series, lead=1).recipe
    assert "made with --guidance" in hyeto.forecast(RAIN, recipe=recipe).summary()
