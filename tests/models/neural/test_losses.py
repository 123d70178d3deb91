import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import special, stats

from hyeto.core.errors import InputError
from hyeto.models.neural.losses import HurdleGamma


def test_the_hurdle_gamma_s_cost_is_its_negative_log_likelihood():
    rng = np.random.default_rng(0)
    outputs = rng.uniform(-2, 2, (50, 3, 2))
    depths = rng.exponential(size=(50, 2)) * (rng.random((50, 2)) < 0.5)
    chance, mean, shape = special.expit(outputs[:, 0]), *np.exp(outputs[:, 1:].swapaxes(0, 1))
    wet = np.log(chance) + stats.gamma.logpdf(depths, shape, scale=mean / shape)
    expected = -np.where(depths > 0, wet, np.log(1 - chance))
    np.testing.assert_allclose(jax.jit(HurdleGamma.cost)(outputs, depths), expected, atol=1e-4)


def test_a_network_starts_from_the_training_climate():
    rng = np.random.default_rng(0)
    depths = rng.gamma(2.5, 4, (20_000, 1)) * (rng.random((20_000, 1)) < 0.4)
    depths[::7] = np.nan
    loss = HurdleGamma(depths)
    (climate,) = loss.distributions(loss.start[None])
    np.testing.assert_allclose(climate.p_dry, 0.6, atol=0.01)
    np.testing.assert_allclose(loss.mean(loss.start[None]), np.nanmean(depths), rtol=0.005)
    levels = np.array([[0.1, 0.5, 0.9]])
    expected = stats.gamma.ppf(levels, 2.5, scale=4)
    np.testing.assert_allclose(climate.wet_ppf(levels), expected, rtol=0.03)


@given(arrays(float, st.integers(1, 8), elements=st.just(0) | st.floats(1e-6, 1e4)))
def test_any_depths_give_a_finite_start(depths):
    assert np.isfinite(HurdleGamma(depths[:, None]).start).all()


def test_negative_depths_are_refused():
    with pytest.raises(InputError, match="loss=squared"):
        HurdleGamma(np.array([[1.0], [-0.5]]))
