"""Steps worked by hand, with every uniform draw fixed."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from hyeto.optimize.base import Population, Run
from hyeto.optimize.bat import SIGMA, levy
from hyeto.optimize.catalog import optimizer_from

X = np.array([-0.4, 0.1, 0.2, 0.9])
LOSS = np.array([4.0, 2.0, 1.0, 3.0])
BEST = 0.2


class Fixed(Run):
    """Every uniform draw is `draw`, and every normal one 0.5."""

    def __init__(self, draw, progress=0.0):
        super().__init__(self, 100, np.zeros(1), X[:, None], np.array([BEST]), 1.0, 100 * progress)
        self.draw = draw

    def random(self, shape):
        return np.full(shape, self.draw)

    def normal(self, shape):
        return np.full(shape, 0.5)


def started(spec, run):
    """Return a function that tells positions and losses, and gives the next positions asked."""
    steps = optimizer_from(spec).steps(run)
    next(steps)

    def tell(x, loss):
        loss = np.broadcast_to(loss, 4).astype(float)
        return steps.send(Population(np.array(x)[:, None], loss))[:, 0]

    return tell


def first_step(spec, draw, progress=0.0):
    return started(spec, Fixed(draw, progress))(X, LOSS)


def test_pso_caps_its_speed_and_remembers():
    tell = started("pso(population=4)", Fixed(0.5, progress=0.4))
    moved = tell(X, LOSS)
    assert_allclose(moved, [0.0, 0.2, 0.2, 0.5])
    # Inertia is 0.7. The last particle did worse, so it is also pulled back to 0.9.
    assert_allclose(tell(moved, [3, 1, 1, 9]), [0.4, 0.27, 0.2, 0.5 - 0.28 + 0.4 - 0.3])


def test_pso_stops_at_a_wall():
    run = Fixed(0.75)
    run.best = np.array([1.0])
    tell = started("pso(population=4)", run)
    assert tell(X, LOSS)[3] == pytest.approx(1.05)
    assert tell([0, 0, 0, 1.0], 0)[3] == 1.0


def test_crows_follow_a_memory_or_land_anywhere():
    tell = started("crow(population=4)", Fixed(0.25))
    moved = tell(X, LOSS)
    assert_allclose(moved, [-0.15, 0.1, 0.15, 0.5])
    assert_allclose(tell([0.0] * 4, 9), [0.05] * 4)
    assert_allclose(first_step("crow(population=4)", 0.05), [-0.9] * 4)


def test_sine_cosine():
    # sin(pi / 2) = 1, the amplitude has halved to 1, and the target is 0.5 * best.
    assert_allclose(first_step("sca(population=4)", 0.25, 0.5), [0.1, 0.1, 0.3, 1.7])


def test_whales_spiral_encircle_and_explore():
    spiral = BEST - np.exp(0.5) * np.array([0.6, 0.1, 0, 0.7])
    assert_allclose(first_step("woa(population=4)", 0.75), spiral)
    # A = -0.4 and C = 0.8.
    assert_allclose(first_step("woa(population=4)", 0.4), [0.424, 0.224, 0.216, 0.496])
    # A = -1.6 and C = 0.2, around the first whale.
    assert_allclose(first_step("woa(population=4)", 0.1), [0.112, -0.112, 0.048, 1.168])


def test_guided_whales_follow_three_others():
    first, second, third = (np.roll(X, -n) for n in (1, 2, 3))
    expected = 0.05 * first + 0.096 * (second - third) + 0.004 * (X - first)
    assert_allclose(first_step("guided-woa(population=4)", 0.1, 0.2), expected)


def test_adaptive_groups_grow_in_a_stall_and_shrink_with_progress():
    run = Fixed(0.75)
    run.start = np.zeros((10, 1))
    steps = optimizer_from("ad-pso-guided-woa(population=10)").steps(run)
    next(steps)

    def explorers(improved):
        run.best_loss -= improved
        moved = steps.send(Population(run.start, np.ones(10)))
        return np.isclose(moved, BEST - BEST * np.exp(0.5)).sum()

    assert [explorers(False) for _ in range(11)] == [5, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7]
    assert [explorers(True) for _ in range(5)] == [6, 5, 4, 3, 3]


def test_orcas_encircle_and_drive():
    # u = -0.4, and the partners are the next three.
    assert_allclose(first_step("opa(population=4)", 0.1, 0.5), [0.38, -0.32, 1.1, -0.36])
    assert_allclose(first_step("opa(population=4)", 0.75), [0.3] * 4)
    # 0.75 * (0.75 * best - 2 * (0.75 * mean + 0.25 * x)), with a mean of 0.2.
    assert_allclose(first_step("opa(population=4,q=0.5)", 0.75), -0.1125 + 0.625 * X)


def test_orcas_attack_from_the_better_point_and_then_mutate():
    tell = started("gm-opa(population=4)", Fixed(0.75))
    tell(X, LOSS)
    chasers = np.array([0.4, 0.1, 0.2, 0.9])
    expected = chasers + 1.5 * (0.4 - chasers) + 1.25 * ((1.6 - chasers) / 3 - X)
    assert_allclose(tell([0.4] * 4, [0, 9, 9, 9]), expected)
    # Only the last attack succeeds. A mutant is (best + x) / 2 + 0.5 * |best - x|.
    assert_allclose(tell([0.6] * 4, [1, 9, 9, 0]), [0.4, 0.2, 0.2, 0.6])


def test_bats_walk_until_their_pulse_rises_and_then_fly():
    flight = 0.01 * 0.696575 * 0.5 ** (1 / 3)
    tell = started("bat(population=4)", Fixed(0.25))
    assert_allclose(tell(X, LOSS), BEST + 0.001 + flight * (X - BEST), atol=1e-8)
    # The last bat alone accepts, so its pulse is 0.297 and its velocity -0.4 + 0.1.
    moved = tell([0.1] * 4, [9, 9, 9, 0])
    assert_allclose(moved[:3], BEST + 0.001 + flight * (X[:3] - BEST), atol=1e-8)
    assert moved[3] == pytest.approx(0.1 - 0.3 - flight * 0.1)


@pytest.fixture
def run():
    return Run(np.random.default_rng(0), 1, np.zeros(1), np.empty((0, 1)), np.zeros(1))


def test_partners_are_distinct_others_and_equally_likely(run):
    agents = np.arange(5)
    drawn = np.array([run.partners(agents) for _ in range(2000)])
    together = np.sort(np.concatenate([drawn, np.tile(agents, (2000, 1, 1))], axis=1), axis=1)
    assert (np.diff(together, axis=1) > 0).all()
    for partner in drawn[:, :, 0].T:
        assert_allclose(np.bincount(partner)[1:], 500, rtol=0.15)


def test_normal_draws_are_normal_and_levy_steps_have_their_tail(run):
    assert stats.kstest(run.normal((3, 10_001)).ravel(), "norm").pvalue > 0.01
    assert pytest.approx(0.696575, abs=1e-6) == SIGMA
    steps = np.abs(levy((200_000,), run))
    assert (steps > 3).sum() / (steps > 12).sum() == pytest.approx(4**1.5, rel=0.1)


def test_the_sigmoid_transfer_sets_bits_at_its_rate(run):
    x = np.tile([-1, -0.2, 0, 0.2], (20_000, 1))
    rates = optimizer_from("bpso").bits(x, run.rng).mean(axis=0)
    assert_allclose(rates, [0.0067, 0.2689, 0.5, 0.7311], atol=0.01)
    assert optimizer_from("pso(transfer=threshold)").bits(x, run.rng)[0].tolist() == [0, 0, 0, 1]
