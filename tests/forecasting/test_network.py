import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod
from synthetic import weather

import hyeto
from hyeto.spatial.neighbours import choose_neighbours

PLACES = pd.DataFrame({"station": list("abcd"), "latitude": 50.0, "longitude": [0.0, 1, 2, 3]})


def moving_east(steps=1300, seed=0):
    """Return four gauges in a row, each rained on a day after its western neighbour."""
    rng = np.random.default_rng(seed)
    front = rng.standard_normal(steps + 4)
    latent = {
        name: front[4 - at : -at or None] + 0.6 * rng.standard_normal(steps)
        for at, name in enumerate("abcd")
    }
    wide = (6 * pd.DataFrame(latent).clip(lower=0) ** 1.5).round(1)
    wide["date"] = pd.date_range("2000-01-01", periods=steps)
    return wide.melt("date", var_name="station", value_name="rain_mm")


@pytest.mark.parametrize("model", ["auto", "linear"])
@pytest.mark.parametrize("stations", [PLACES, None])
def test_neighbours_give_skill_downwind_and_none_upwind(model, stations):
    scores = hyeto.compare(moving_east(), model, stations=stations, lead=1).scores
    skill = scores.query("model == @model").set_index("station")["skill"]
    assert (skill[["b", "c", "d"]] > 0.17).all()
    assert abs(skill["a"]) < 0.04


def test_a_station_with_one_year_borrows_from_the_rest():
    frames = [weather(1800, seed=seed).assign(station=f"s{seed}") for seed in range(4)]
    frames[0] = frames[0][985:]
    result = hyeto.compare(pd.concat(frames), lead=1)
    skill = result.scores.query("model == 'auto'").set_index("station")["skill"]
    assert skill["s0"] > 0.75 * skill.drop("s0").mean() > 0.15
    assert not any("too short" in note for note in result.notes)


def test_all_stations_share_the_issue_date_and_a_late_one_is_named():
    frame = moving_east()
    result = hyeto.forecast(
        frame[(frame["station"] != "c") | (frame["date"] < "2003-07-01")], lead=1
    )
    assert set(result.forecast["issued"]) == {frame["date"].max()}
    assert len(result.forecast) == 4
    assert "c has no rain value after 2003-06-30" in result.summary()


@pytest.mark.parametrize("stations", [PLACES, None])
@settings(max_examples=2)
@given(seed=st.integers(0, 99), later=st.integers(0, 30))
def test_later_data_at_any_station_changes_no_forecast(stations, seed, later):
    past, future = moving_east(900, seed), moving_east(900, seed + 100).query("station != 'b'")
    last = pd.Timestamp("2002-02-28") + pd.Timedelta(days=later)
    rewritten = pd.concat([past[past["date"] <= last], future[future["date"] > last]])
    before, after = (
        hyeto.compare(frame, stations=stations, test_from="2002-03-01", lead=2).hindcast
        for frame in (past, rewritten)
    )
    known, columns = before["issued"] <= last, before.columns.drop("observed_mm")
    pd.testing.assert_frame_equal(
        before.loc[known, columns], after.loc[known, columns], check_exact=True
    )


def test_the_nearest_reporting_stations_are_chosen_across_the_date_line():
    latitude, longitude = (
        np.array([-17.0, -17, -16, -17, -17.1]),
        np.array([179.5, -179.5, 179.5, 170, 179.5]),
    )
    reporting = np.array([True, True, True, True, False])
    first = choose_neighbours(np.empty((0, 5)), latitude, longitude, reporting, 2)[0]
    assert list(first.stations) == [1, 2]
    bearing, _, metres = Geod(ellps="sphere").inv(
        [179.5] * 2, [-17] * 2, longitude[1:3], latitude[1:3]
    )
    expected = np.array(metres) / 1000 * [np.sin(np.radians(bearing)), np.cos(np.radians(bearing))]
    np.testing.assert_allclose(first.offsets_km.T, expected, atol=0.01)


def test_a_model_that_wins_at_all_six_stations_gets_the_exact_signed_rank_p():
    tables = [weather(160, "month", seed, 0.9).assign(station=f"s{seed}") for seed in range(6)]
    tests = hyeto.compare(pd.concat(tables), "linear", lead=1, jobs=1).tables()["network_tests"]
    assert tests.iloc[0].tolist() == ["linear", "climatology", 0, 2 / 2**6, 2 / 2**6]
