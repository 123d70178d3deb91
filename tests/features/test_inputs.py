import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import weather

import hyeto
from hyeto.distribution import LEVELS
from hyeto.features.history import History, Target
from hyeto.features.inputs import Inputs


def history_of(frame):
    return History(hyeto.read(frame))


def test_lags_shift_by_date_across_absent_rows():
    history = history_of(weather().drop(index=[1000, 1001]))
    table = Inputs((1, 3)).table(history, Target((1,)), 900, "natural")
    column = pd.DataFrame(table.values, columns=[column.name for column in table.columns])
    assert column["pressure_anomaly[t-2]"][1001] == column["pressure_anomaly[t]"][999] != 0
    assert column["rain_mm_anomaly[t-2]"][1002] == 0
    assert "pressure_anomaly[t-1]" not in column


def test_a_window_runs_from_old_to_new_and_keeps_its_spacing():
    table = Inputs((1, 3)).table(history_of(weather()), Target((1,)), 900, "window")
    assert table.window == (3, 3)
    window = table.values[:, :9].reshape(-1, 3, 3)
    np.testing.assert_array_equal(window[502, 0], window[500, 2])
    assert window[500, 2].all()
    assert not window[:, 1].any()


def test_a_total_is_known_only_once_all_its_steps_have_passed():
    history = history_of(weather().assign(rain_mm=lambda frame: 1.0 + frame.index % 2))
    np.testing.assert_array_equal(
        history.observed(np.arange(6, 10), 3, until=9), [4, 5, np.nan, np.nan]
    )


def test_the_normals_recover_a_known_seasonal_climate():
    dates, rng = pd.date_range("1950", "2009-12-31"), np.random.default_rng(0)
    wave = np.sin(2 * np.pi * dates.day_of_year.to_numpy() / 365.25)
    p_wet, scale = 0.5 + 0.3 * wave, 6 * np.exp(0.6 * wave)
    rain = rng.gamma(0.8, scale) * (rng.random(len(dates)) < p_wet)
    normals = history_of(pd.Series(rain, dates)).normals(len(dates) - 1)
    year = np.arange(365)
    usual = normals.usual[normals.slot[year]]
    np.testing.assert_allclose(1 - usual.p_dry, p_wet[year], atol=0.04)
    np.testing.assert_allclose(usual.mean(), (p_wet * 0.8 * scale)[year], rtol=0.2)

    steps = np.flatnonzero(rain)
    standard = normals.to_standard(rain[steps], steps, steps - 1)
    assert stats.kstest(standard, "expon").statistic < 0.02
    back = normals.to_mm(normals.standard(year), year, np.zeros(365, int))
    np.testing.assert_allclose(back.ppf(LEVELS), usual.ppf(LEVELS), rtol=0.01, atol=1e-9)
    np.testing.assert_allclose(back.mean(), usual.mean(), rtol=0.01)


def test_the_normals_follow_most_of_a_drying_climate():
    steady = weather(960, "month", signal=0)
    drying = steady.assign(
        rain_mm=steady["rain_mm"] * np.interp(steady.index, [600, 840], [1, 0.6])
    )
    before, after = (history_of(frame).normals(700).drift[-1].mean() for frame in (steady, drying))
    assert before == pytest.approx(1, abs=0.1)
    assert 0.6 < after / before < 0.8
