import numpy as np
import pytest

import hyeto


@pytest.mark.parametrize(
    ("spec", "shape", "remedy"),
    [
        ("lm-nn(units=2000)", (50, 2), "fewer units"),
        ("linear", (3, 6000), "fewer inputs"),
        ("bat-nn(units=2000,population=10000)", (50, 2), "fewer agents"),
        ("rf(trees=5000,leaf=1,rows=none)", (20_000, 2), "larger leaf"),
        ("tcn-rf(trees=5000,leaf=1,rows=none)", (20_000, 2), "larger leaf"),
    ],
)
def test_a_fit_that_would_exhaust_memory_is_refused_beforehand(spec, shape, remedy):
    X = np.random.default_rng(0).normal(size=shape)
    with pytest.raises(hyeto.InputError, match=f"limit is 2 GB.*{remedy}"):
        hyeto.estimator(spec).fit(X, X[:, 0])
