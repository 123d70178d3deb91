import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.cross_decomposition import CCA
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from hyeto.forecasting.seasonal import regression
from hyeto.forecasting.seasonal.modes import canonical_forecasts, components
from hyeto.forecasting.seasonal.normals import TERCILES, climatology, shifted, spi
from hyeto.forecasting.seasonal.regression import Candidate, Shift
from hyeto.verify.terciles import categories, rps, tercile_scores


def test_each_regression_is_a_ridge_with_its_marginal_likelihood():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(31, 3)), rng.normal(size=(2, 30))
    y[1, :6] = np.nan
    evidence, means, _ = regression._fit(Candidate("x", x[None], 1), y)
    for station, first in enumerate([0, 6]):
        past, own = x[first:-1] - x[first:-1].mean(axis=0), y[station, first:]
        for at, share in enumerate(regression._EXPLAINED):
            ridge = Ridge((1 - share) / share).fit(x[first:-1], own)
            assert means[station, at] == pytest.approx(ridge.predict(x[-1:])[0] - own.mean())
            cover, z = np.eye(len(own)) + past @ past.T * share / (1 - share), own - own.mean()
            fit = np.log(z @ np.linalg.solve(cover, z) / (z @ z))
            expected = -np.linalg.slogdet(cover)[1] / 2 - (len(own) - 1) / 2 * fit
            assert evidence[station, at] == pytest.approx(expected)


def test_components_are_those_of_the_earlier_years():
    field = np.random.default_rng(0).normal(size=(21, 50))
    field -= field[:-1].mean(axis=0)
    expected = PCA(4).fit(field[:-1]).transform(field)
    np.testing.assert_allclose(np.abs(components(field, 4)), np.abs(expected), atol=1e-8)


def test_canonical_forecasts_regress_on_three_canonical_variates_without_their_own_year():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(41, 5))
    y = x[:-1] @ rng.normal(size=(5, 5)) + 2 * rng.normal(size=(40, 5))
    found = canonical_forecasts(x, y)
    for year in (7, 40):
        others = np.delete(np.arange(41), [year, 40])
        variates = CCA(3, tol=1e-14, max_iter=5000).fit(x[others], y[others]).transform(x)
        expected = variates[year] @ np.linalg.lstsq(variates[others], y[others])[0]
        np.testing.assert_allclose(found[year], expected, atol=1e-3)


@given(seed=st.integers(0, 999), zeros=st.integers(0, 8), mean=st.floats(-2, 2))
def test_a_shifted_climatology_has_the_normal_scores_asked_for(seed, zeros, mean):
    totals = np.random.default_rng(seed).gamma(4, 50, (30, 1))
    totals[:zeros] = 0
    usual = climatology(totals)
    limits = usual.ppf(TERCILES)[0]
    np.testing.assert_allclose(limits, np.quantile(totals, TERCILES), rtol=0.04)
    same = shifted(usual, Shift(np.zeros(1), np.ones(1)))
    np.testing.assert_allclose([same.cdf(limit)[0] for limit in limits], TERCILES)
    moved = shifted(usual, Shift(np.array([mean]), np.array([0.8])))
    expected = stats.norm(mean, 0.8).cdf(stats.norm.ppf(TERCILES))
    np.testing.assert_allclose([moved.cdf(limit)[0] for limit in limits], expected, atol=0.015)
    assert (np.diff(moved.wet_mm) >= 0).all()


def test_the_spi_is_a_gammas_with_zeros_at_the_middle_of_their_share():
    totals = stats.gamma(2, scale=40).ppf((np.arange(400) + 0.5) / 400)
    usual = climatology(np.r_[totals, np.zeros(100)][:, None])
    for total in (20, 80, 200):
        expected = stats.norm.ppf(0.2 + 0.8 * stats.gamma(2, scale=40).cdf(total))
        assert spi(usual, np.array([total])) == pytest.approx(expected, abs=0.03)
    assert spi(usual, np.zeros(1)) == pytest.approx(stats.norm.ppf(0.1))


def test_tercile_scores_by_hand():
    category = categories(np.array([1.0, 2, 9]), np.array([[2.0, 5]] * 3))
    assert category.tolist() == [0, 1, 2]
    np.testing.assert_allclose(rps(np.full(3, 1 / 3), category), [5 / 9, 2 / 9, 5 / 9])
    chances = np.array([[0.5, 0.3, 0.2], [0.2, 0.3, 0.5], [0.1, 0.3, 0.6]])
    scores = tercile_scores(chances, category, np.arange(3), 0)
    assert scores["rpss"] == pytest.approx(1 - (0.29 + 0.29 + 0.17) / (12 / 9))
    assert (scores["roc_below"], scores["hit_rate"]) == (1, pytest.approx(2 / 3))
    perfect = tercile_scores(np.eye(3)[np.arange(30) % 3], np.arange(30) % 3, np.arange(30), 0)
    assert (perfect["rpss_low"], perfect["reliability"]) == (1, 0)


def test_the_interval_of_ten_years_is_as_wide_as_students():
    rng = np.random.default_rng(0)
    chances, category = rng.dirichlet([30] * 3, 10), rng.choice([0, 2], 10)
    scores = tercile_scores(chances, category, np.arange(10), 0)
    interval = stats.ttest_1samp(1 - rps(chances, category) / (5 / 9), 0).confidence_interval()
    assert scores["rpss_high"] - scores["rpss_low"] == pytest.approx(np.ptp(interval), rel=0.07)
