import numpy as np
import pytest

import hyeto
from hyeto.models.shallow.bat_nn import _outputs
from hyeto.models.shallow.perceptron import Perceptron

X = np.random.default_rng(0).normal(size=(400, 3))
Y = 10 + 4 * np.tanh(2 * X[:, 0]) - 2 * X[:, 1]


@pytest.mark.parametrize("optimizer", ["bat", "bat(f_max=6)", "pso", "gm-opa"])
def test_any_optimizer_learns_a_curve(optimizer):
    model = hyeto.estimator(f"bat-nn(optimizer={optimizer},units=4,decay=0)").fit(X[:300], Y[:300])
    assert model.score(X[300:], Y[300:]) > 0.85
    assert np.abs(model.weights_).max() <= 1


def test_the_seed_decides_the_fit():
    fits = [hyeto.estimator("bat-nn", iterations=5, random_state=s).fit(X, Y) for s in (1, 1, 2)]
    assert (fits[0].weights_ == fits[1].weights_).all()
    assert (fits[0].weights_ != fits[2].weights_).any()


def test_the_batched_network_is_the_plain_one():
    network = Perceptron(3, 100)
    agents = np.random.default_rng(0).uniform(-1, 1, (7, network.size))
    batched = _outputs(network, agents, np.vstack([X.T, np.ones(len(X))]))
    np.testing.assert_allclose(batched, network.outputs(agents, X), atol=1e-10)


def test_an_unknown_optimizer_is_named():
    with pytest.raises(hyeto.InputError, match="no optimizer 'bats'"):
        hyeto.estimator("bat-nn", optimizer="bats").fit(X, Y)
