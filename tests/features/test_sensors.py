import numpy as np
import pytest
from scipy.signal import lfilter

from hyeto.features.sensors import bridged, without_drift

RNG = np.random.default_rng(0)
RAIN = RNG.standard_normal(20_000)
SURPRISE = lfilter([1], [1, -0.8], RNG.standard_normal(20_000))


def test_a_gap_gets_the_expected_value_of_an_autoregression_beside_the_rain():
    series = 2 * RAIN + SURPRISE
    series[:5] = series[-3:] = np.nan
    filled = bridged(series, RAIN, until=15_000)
    assert np.isnan(filled[:5]).all()
    np.testing.assert_array_equal(filled[5:-3], series[5:-3])
    expected = 2 * RAIN[-3:] + SURPRISE[-4] * 0.8 ** np.arange(1, 4)
    assert filled[-3:] == pytest.approx(expected, abs=0.1)


def test_a_jump_in_a_sensor_fades_and_the_weather_stays():
    steady = without_drift(SURPRISE + 5 * (np.arange(20_000) > 10_000))
    assert np.abs(steady - SURPRISE)[15_000:].max() < 0.5
