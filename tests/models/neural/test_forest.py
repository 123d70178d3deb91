"""The hybrids' forest against scikit-learn's."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score

from hyeto.models.neural.forest import Forest


def rows(count, seed=0):
    """Return columns with ties, as a ReLU leaves them, and one constant; and a target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 8)).astype(np.float32).astype(float)
    X[:, :3], X[:, 7] = X[:, :3].clip(0), 0
    return X, X[:, 0] + np.abs(X[:, 4]) + rng.normal(size=count) / 3


def both(X, y, trees, leaf, share, draws=None):
    theirs = RandomForestRegressor(
        trees, min_samples_leaf=leaf, max_features=share, max_samples=draws, random_state=0
    ).fit(X, y)
    drawn, rng = np.array(theirs.estimators_samples_, np.int64), np.random.default_rng(0)
    return Forest(X, y, np.stack([y, y**2]), drawn, leaf=leaf, feature_share=share, rng=rng), theirs


@pytest.mark.parametrize(("leaf", "draws"), [(12, None), (25, 300), (400, None)])
def test_the_same_draws_give_scikit_learn_s_trees(leaf, draws):
    (X, y), new = rows(500), rows(200, seed=1)[0]
    ours, theirs = both(X, y, 10, leaf, 1.0, draws)
    shared = theirs.apply(new)[:, None] == theirs.apply(X)
    weights = (shared / shared.sum(axis=1, keepdims=True)).mean(axis=2)
    np.testing.assert_allclose(ours.predict(new), [weights @ y, weights @ y**2])


@pytest.mark.parametrize(("leaf", "share"), [(1, 0.3), (10, 0.1), (10, 0.5)])
def test_a_share_of_the_columns_forecasts_as_well_as_in_scikit_learn(leaf, share):
    ours, theirs = both(*rows(400), 100, leaf, share)
    new, truth = rows(1000, seed=1)
    assert r2_score(truth, ours.predict(new)[0]) == pytest.approx(
        theirs.score(new, truth), abs=0.05
    )
    nodes = np.mean([tree.tree_.node_count for tree in theirs.estimators_])
    assert 1 + 2 * (ours.nodes.child > 0).sum(axis=1).mean() == pytest.approx(nodes, rel=0.05)


@pytest.mark.parametrize("count", [1, 50])
def test_a_constant_target_is_not_split(count):
    X = rows(count)[0]
    ours, _ = both(X, np.full(count, 0.1), 3, 1, 1.0)
    assert not ours.nodes.child.any()
    np.testing.assert_allclose(ours.predict(X)[0], 0.1)
