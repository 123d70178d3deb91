import numpy as np
import pytest

import hyeto
from hyeto.models.shallow.linear import with_ones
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


def test_agents_taken_a_few_at_a_time_give_their_own_outputs():
    network = Perceptron(3, 100)
    agents = np.random.default_rng(0).uniform(-1, 1, (7, network.size))
    expected = [network.outputs(weights, X) for weights in agents]
    np.testing.assert_allclose(network.population_outputs(agents, with_ones(X)), expected)


@pytest.mark.parametrize(("spec", "cause"), [("bats", "no optimizer 'bats'"), ("bpso", "-1 or 1")])
def test_an_unknown_or_binary_optimizer_is_refused(spec, cause):
    with pytest.raises(hyeto.InputError, match=cause):
        hyeto.estimator("bat-nn", optimizer=spec).fit(X, Y)
