import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri

from hyeto.distribution import Distribution
from hyeto.distribution.copula import Copula, correlation, fading


def censored(rho, p_dry, cases=20_000):
    rng = np.random.default_rng(0)
    level = ndtr(rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], cases))
    p_dry = np.clip(p_dry + rng.uniform(-0.1, 0.1, level.shape), 0, 1)
    dry = level < p_dry
    return np.where(dry, p_dry * rng.random(level.shape), level), dry, p_dry


@pytest.mark.parametrize("p_dry", [0.0, 0.5, 0.85])
@pytest.mark.parametrize("rho", [-0.3, 0.0, 0.5, 0.95])
def test_the_correlation_behind_dry_days_is_recovered(rho, p_dry):
    assert correlation(*censored(rho, p_dry), 0.0)[0, 1] == pytest.approx(rho, abs=0.04)


def test_a_randomised_pit_would_understate_it():
    level, *_ = censored(0.5, 0.85)
    assert np.corrcoef(ndtri(level.T))[0, 1] < 0.25


def test_pairs_that_never_meet_get_the_prior():
    level, dry, p_dry = censored(0.9, 0.5, 200)
    level[:100, 0] = level[100:, 1] = np.nan
    assert correlation(level, dry, p_dry, 0.3)[0, 1] == pytest.approx(0.3)


@given(st.integers(0, 40), st.integers(1, 6), st.floats(0, 1), st.integers(0, 99))
def test_any_evidence_gives_a_correlation_matrix(cases, variables, p_dry, seed):
    rng = np.random.default_rng(seed)
    level = rng.random((cases, 1)).repeat(variables, axis=1)
    level[rng.random(level.shape) < 0.3] = np.nan
    matrix = correlation(level, level < p_dry, np.full(level.shape, p_dry), 0.3)
    np.testing.assert_allclose(
        np.diag(np.linalg.cholesky(matrix) @ np.linalg.cholesky(matrix).T), 1
    )


def test_a_long_trace_keeps_its_margin_persistence_and_neighbour():
    margin = Distribution.from_gamma(np.zeros(4000), 5, 2)
    copula = Copula([fading(3, 0.6)] * 2, fading(2, 0.7))
    depths = [each[:, 0] for each in copula.sample([margin] * 2, 1, seed=0)]
    here, there = (ndtri(margin.cdf(each).clip(1e-4)) for each in depths)
    assert here.std() == pytest.approx(1, abs=0.05)
    assert np.corrcoef(here[2:], here[:-2])[0, 1] == pytest.approx(0.36, abs=0.05)
    assert np.corrcoef(here, there)[0, 1] == pytest.approx(0.7, abs=0.05)
