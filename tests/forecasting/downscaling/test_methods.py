import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from hyeto.forecasting.downscaling.mapping import QuantileMapping, Rain
from hyeto.forecasting.downscaling.sdsm import screen
from hyeto.records.climate.calendars import Timeline

TIMELINE = Timeline("noleap", 0, 7300)
LEVELS = [0.6, 0.8, 0.9, 0.95, 0.98]


def rain(seed, shape, scale, dry=0.0, size=TIMELINE.size):
    rng = np.random.default_rng(seed)
    return rng.gamma(shape, scale, size) * (rng.random(size) >= dry)


def mapped(*rates, window=12):
    rains = (Rain.of(rate, Timeline("noleap", 0, len(rate))) for rate in rates)
    return QuantileMapping(window).members(*rains, 1, 0)[:, 0]


def test_quantile_mapping_agrees_with_xsdba():
    xsdba = pytest.importorskip("xsdba")
    rates = rain(0, 0.8, 8), rain(1, 2, 2), rain(2, 1.7, 2.8)
    time = xr.date_range("1970", periods=TIMELINE.size, calendar="noleap")
    observed, past, future = (
        xr.DataArray(x, {"time": time}, attrs={"units": "mm/d"}) for x in rates
    )
    theirs = xsdba.QuantileDeltaMapping.train(observed, past, nquantiles=200, kind="*")
    theirs = theirs.adjust(future, interp="linear").to_numpy()
    usual = (rates[2] > 0.5) & (rates[2] < np.quantile(rates[2], 0.98))
    np.testing.assert_allclose(mapped(*rates)[usual], theirs[usual], rtol=0.03, atol=0.02)


@pytest.mark.parametrize("window", [1, 3])
def test_each_quantile_keeps_the_models_change(window):
    observed, past = rain(0, 0.8, 8, dry=0.4), rain(1, 0.6, 6)
    future = past * (1 + past / 100)
    before, after = (mapped(observed, past, run, window=window) for run in (past, future))
    np.testing.assert_allclose(
        np.quantile(before, LEVELS), np.quantile(observed, LEVELS), rtol=0.04
    )
    change = np.quantile(after, LEVELS) / np.quantile(before, LEVELS)
    np.testing.assert_allclose(change, 1 + np.quantile(past, LEVELS) / 100, rtol=0.02)


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_no_share_of_dry_days_blows_a_value_up(observed_dry, past_dry, future_dry):
    observed, past, future = (
        rain(seed, 0.7, 7, dry, 1095)
        for seed, dry in enumerate([observed_dry, past_dry, future_dry])
    )
    gain = 3 * max(observed.mean() / max(past.mean(), 0.1), 1)
    result = mapped(observed, past, future)
    assert result.min() >= 0
    assert result.max() <= observed.max() + gain * future.max() + 0.05


def test_a_model_that_is_too_dry_is_given_the_observed_wet_days():
    observed, past = rain(0, 2, 4, dry=0.4), rain(1, 2, 4, dry=0.8)
    assert np.mean(mapped(observed, past, past) > 0) == pytest.approx(0.6, abs=0.02)


def test_screening_finds_the_causes_and_passes_over_a_copy():
    rng = np.random.default_rng(1)
    X = rng.standard_normal((2000, 6))
    X[:, 1] = X[:, 0] + 0.2 * X[:, 1]
    y = 2 * X[:, 0] - X[:, 4] + rng.standard_normal(2000)
    (first, _), (second, partial) = screen(X, y, 8, 0.001)
    precision = np.linalg.inv(np.cov([y, X[:, 4], X[:, 0]]))
    assert (first, second) == (0, 4)
    assert partial == pytest.approx(-precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1]))
