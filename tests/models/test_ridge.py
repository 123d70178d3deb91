import numpy as np
import pytest
from sklearn.linear_model import Ridge

import hyeto
from hyeto.models.ridge import ridge_fit


def test_ridge_over_many_blocks_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    X, y = rng.normal(3, 1, (3000, 150)), rng.normal(size=3000)
    weights, bias = ridge_fit(X, y, 40.0)
    expected = Ridge(40.0).fit(X, y)
    np.testing.assert_allclose([*weights, bias], [*expected.coef_, expected.intercept_], atol=1e-9)


@pytest.mark.parametrize("name", ["elm", "lssvm", "anfis"])
def test_one_storm_does_not_set_the_automatic_ridge(name):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(4000, 3)), rng.exponential(size=4000)
    X[0], y[0] = (3, 3, 3), 40
    assert hyeto.estimator(name).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > -0.03
