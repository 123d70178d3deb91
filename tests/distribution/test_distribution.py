import numpy as np
import pytest
import scoringrules
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hyeto.distribution import LEVELS, Distribution

gammas = st.builds(
    Distribution.from_gamma, st.floats(0, 0.99), st.floats(0.1, 300), st.floats(0.3, 50)
)
FINE = (np.arange(200_000) + 0.5) / 200_000


@pytest.mark.parametrize("shape", [0.6, 2, 20])
def test_a_hurdle_gamma_agrees_with_scipy(shape):
    ours, theirs = Distribution.from_gamma(0.3, 8, shape), stats.gamma(shape, scale=8 / shape)
    expected = theirs.ppf(np.maximum((LEVELS - 0.3) / 0.7, 0))
    np.testing.assert_allclose(ours.ppf(LEVELS)[0], expected, rtol=0.01, atol=0.01)
    assert ours.cdf(9)[0] == pytest.approx(0.3 + 0.7 * theirs.cdf(9), abs=0.002)
    assert ours.mean()[0] == pytest.approx(0.7 * 8, rel=0.005)


def test_crps_agrees_with_the_closed_form_for_a_gamma():
    observed = np.array([0.0, 1, 7, 25, 90])
    ours = Distribution.from_gamma(np.zeros(5), 8, 2).crps(observed)
    np.testing.assert_allclose(ours, scoringrules.crps_gamma(observed, 2, scale=4), rtol=0.005)


@given(gammas, st.floats(0, 12))
def test_mean_and_crps_are_integrals_of_the_quantiles(forecast, times_the_mean):
    observed, quantiles = times_the_mean * forecast.mean(), forecast.ppf(FINE)[0]
    error = observed - quantiles
    assert forecast.mean()[0] == pytest.approx(quantiles.mean(), rel=2e-3)
    assert forecast.crps(observed)[0] == pytest.approx(
        2 * np.mean(error * (FINE - (error < 0))), rel=2e-3
    )


@given(gammas, st.floats(0.02, 0.9999))
def test_cdf_undoes_ppf(forecast, wet_level):
    level = forecast.p_dry + (1 - forecast.p_dry) * wet_level
    assert forecast.cdf(forecast.ppf(level)[0]) == pytest.approx(level)


@given(gammas)
def test_quantiles_rise_from_zero_and_the_tail_has_no_end(forecast):
    quantiles = forecast.ppf(FINE[::100])[0]
    assert quantiles[0] >= 0
    assert (np.diff(quantiles) >= 0).all()
    assert forecast.cdf(0) == pytest.approx(forecast.p_dry)
    assert forecast.at_least(3 * forecast.wet_mm[:, -1]) > 0


@given(gammas, gammas, st.floats(0, 1))
def test_a_blend_averages_the_means_and_the_chances(one, other, weight):
    blend = Distribution.blend([one, other], [weight, 1 - weight])
    assert blend.mean() == pytest.approx(weight * one.mean() + (1 - weight) * other.mean())
    assert blend.p_dry == pytest.approx(weight * one.p_dry + (1 - weight) * other.p_dry)
