import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa import stattools

from hyeto.core.errors import InputError
from hyeto.features.lags import acf, fading_mean, pacf, parse_lags, significant_lags

SERIES = lfilter([1], [1, -0.5, 0, 0, -0.3], np.random.default_rng(3).standard_normal(3000))


def test_correlations_agree_with_statsmodels():
    np.testing.assert_allclose(acf(SERIES, 12), stattools.acf(SERIES, nlags=12))
    np.testing.assert_allclose(pacf(SERIES, 12), stattools.pacf(SERIES, 12, method="ldb"))


def test_the_pacf_finds_an_autoregressions_lags():
    _, limits = stattools.pacf(SERIES, 20, method="ldb", alpha=0.05)
    expected = [lag for lag in range(1, 21) if limits[lag].prod() > 0]
    assert list(significant_lags(SERIES, "pacf", 20)) == expected
    assert {1, 4} <= set(expected)


def test_a_fading_mean_is_the_recursive_filter_with_gaps_as_usual():
    expected = lfilter([0.25], [1, -0.75], [4, 0, 8])
    np.testing.assert_allclose(fading_mean(np.array([4, np.nan, 8]), 4), expected)


@pytest.mark.parametrize(
    ("typed", "lags"),
    [(3, (1, 2, 3)), ("3", (1, 2, 3)), ([3], (3,)), ("12, 1-2", (1, 2, 12)), ("PACF", "pacf")],
)
def test_lags_are_a_count_a_list_or_a_rule(typed, lags):
    assert parse_lags(typed) == lags


@pytest.mark.parametrize("typed", [0, -1, "", "3-1", "0,1", "soon", 100_000, 1.5])
def test_lags_that_look_ahead_or_make_no_sense_are_refused(typed):
    with pytest.raises(InputError, match="--lags"):
        parse_lags(typed)
