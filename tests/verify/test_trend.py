import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hyeto.verify.trend import mann_kendall

YEARS = np.arange(1981, 2021)


@given(seed=st.integers(0, 10_000), slope=st.floats(-8, 8))
def test_slope_interval_and_p_value_match_scipy_with_ties_and_gaps(seed, slope):
    rng = np.random.default_rng(seed)
    totals = (rng.gamma(30, 20, 40) + slope * np.arange(40)).round(-1)
    totals[rng.choice(40, 6)] = np.nan
    x, y = YEARS[~np.isnan(totals)], totals[~np.isnan(totals)]
    trend, sen = mann_kendall(YEARS, totals), stats.theilslopes(y, x, method="joint")
    assert trend.n == len(y)
    assert trend[1:5] == pytest.approx([sen.slope, sen.low_slope, sen.high_slope, sen.intercept])
    # SciPy's test lacks the continuity correction, which takes one from S.
    s = np.sign(np.triu(y[None, :] - y[:, None])).sum()
    z = stats.norm.isf(stats.kendalltau(x, y, method="asymptotic").pvalue / 2)
    assert trend.p_value == pytest.approx(2 * stats.norm.sf(z * (1 - 1 / max(abs(s), 1))))


def test_a_steady_rise_has_the_closed_form_statistic():
    trend = mann_kendall(YEARS[:10], 3.0 * np.arange(10))
    assert (trend.slope, trend.z) == pytest.approx((3, 44 / np.sqrt(125)))


def test_equal_totals_have_no_trend_and_few_years_no_test():
    assert mann_kendall(YEARS, np.zeros(40)).p_value == 1
    assert np.isnan(mann_kendall(YEARS[:9], np.arange(9.0)).p_value)
