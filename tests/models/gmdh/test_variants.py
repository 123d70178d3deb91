"""Each variant is what its name says, and beats plain MIA where it should."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, linprog
from scipy.special import expit

from hyeto.models.catalog import ESTIMATORS
from hyeto.models.gmdh import neuro_fuzzy
from hyeto.models.gmdh.fitters import Fitter, Marquardt, Rounding, Unscented
from hyeto.models.gmdh.fuzzy import narrowest_band
from hyeto.models.gmdh.kalman import unscented_filter
from hyeto.models.gmdh.transfers import TRANSFERS, Link

build = ESTIMATORS.build
rng = np.random.default_rng(0)
X, NOISE, BOUNDED = rng.uniform(-2, 2, (2000, 5)), rng.normal(size=2000), rng.uniform(-1, 1, 2000)
U, V, W = X.T[:3]
TERMS = np.array([np.ones(2000), U, V, U * V])


def against_mia(name, law, noise, **settings):
    """Return the fitted variant, and its error on the last rows as a share of plain MIA's."""
    models = build(name, **settings), build("gmdh-mia")
    own, plain = (
        np.mean((model.fit(X[:1800], (law + noise)[:1800]).predict(X[1800:]) - law[1800:]) ** 2)
        for model in models
    )
    return models[0], own / plain


def kinds(model):
    return {neuron.kind for neuron in model.network_.neurons.values()}


def test_the_kalman_filter_follows_drifting_coefficients():
    law = np.linspace(-1, 2, 2000) * U + V
    assert against_mia("gmdh-ukf", law, 0.2 * NOISE, drift=1e-5)[1] < 0.1


def test_without_drift_the_filter_is_ridge_regression():
    y = U - V + NOISE
    ridge = np.linalg.solve(TERMS @ TERMS.T + 50 * np.eye(4), TERMS @ y)
    filtered = unscented_filter(TERMS.T.copy(), y, np.zeros(4), np.full(4, 0.04), 0.0, 2.0, False)
    np.testing.assert_allclose(filtered, ridge)


def test_the_filter_sees_through_a_logistic_output():
    weights = np.array([0.3, 1.5, -1, 0.5])
    y = expit(weights @ TERMS).clip(0.001, 0.999)
    fitted = Unscented(0, Link("logistic")).fit(TERMS, (y + 0.02 * NOISE).clip(0.001, 0.999))
    np.testing.assert_allclose(fitted.weights, weights, atol=0.1)


def test_levenberg_marquardt_fits_a_saturating_output():
    assert against_mia("gmdh-lm", 8 * expit(4 * U - 3 * V), 0.2 * NOISE)[1] < 0.1


def test_levenberg_marquardt_finds_the_level_and_span_too():
    y = 2 + 5 * expit([0.3, 1.5, -1, 0.5] @ TERMS)
    weights, link = Marquardt(0, Link.onto(y, "logistic", limited=False), 30).fit(TERMS, y)
    np.testing.assert_allclose([*weights, link.level, link.span], [0.3, 1.5, -1, 0.5, 2, 5], 1e-4)


@pytest.mark.parametrize("transfer", sorted(TRANSFERS.keys() - {"rounded"}))
def test_a_neuron_fitted_through_the_inverse_recovers_its_own_kind_of_law(transfer):
    ends = TRANSFERS[transfer].invert(np.array([0.1, 0.9]))
    p = np.interp(U + U * V, [min(U + U * V), max(U + U * V)], ends)
    y = 3 + 7 * TRANSFERS[transfer].apply(p)
    fitted = Fitter(0, Link.onto(y, transfer)).fit(TERMS, y)
    np.testing.assert_allclose(fitted.apply(TERMS), y, atol=1e-6)


def test_transfer_neurons_fit_a_bell():
    model, ratio = against_mia(
        "gmdh-transfer", np.exp(-((0.92 + 0.15 * (U + V)) ** 2)), 0, layers=1
    )
    assert kinds(model) == {"radial"}
    assert ratio < 1


def test_emia_chooses_the_neuron_type_that_made_the_data():
    law = 1 / (5.55 + 1.1 * U * V)
    model, ratio = against_mia("gmdh-emia", law, 0)
    assert "inverse" in kinds(model)
    assert ratio < 0.3


def test_emia_rounds_a_whole_number_target():
    model, ratio = against_mia("gmdh-emia", np.rint(U + V), 0)
    assert "rounded" in kinds(model)
    assert ratio < 0.5


def test_emia_lets_later_neurons_read_three_nodes():
    model = build("gmdh-emia").fit(X, X.sum(axis=1) + 0.1 * NOISE)
    layers = model.network_.layers()
    reads = {(layers[n] > 1, len(neuron.sources)) for n, neuron in model.network_.neurons.items()}
    assert (True, 3) in reads
    assert (False, 3) not in reads


def test_emia_drops_tiny_and_huge_coefficients():
    weights = Rounding(0).fit(TERMS, [1.23456, 1e-5, 0, 0] @ TERMS).weights
    assert weights.tolist() == [1.2346, 0, 0, 0]
    assert Rounding(0).fit(TERMS, 5000 * U).weights[1] == 0


@pytest.mark.parametrize("name", ["gmdh-neuro-fuzzy", "glssvm"])
def test_gaussian_variants_fit_local_bumps(name):
    law = np.exp(-((U - 1) ** 2) - (V - 1) ** 2) - np.exp(-((U + 1) ** 2) - V**2)
    assert against_mia(name, law, 0.05 * NOISE)[1] < 0.3


def test_glssvm_gains_from_gmdh_an_interaction_that_screening_misses():
    wide = np.random.default_rng(1).uniform(-2, 2, (1500, 30))
    y = wide[:, 3] * wide[:, 20] + 0.3 * NOISE[:1500]
    both, alone = (
        build(name).fit(wide[:1000], y[:1000]).score(wide[1000:], y[1000:])
        for name in ("glssvm", "lssvm")
    )
    assert both > 0.9 > 0.2 > alone


def test_the_neuro_fuzzy_gradient_agrees_with_differences():
    u, v = X.T[:2, :50], X.T[1:3, :50]
    powers = np.stack([u**0, u, v, u**2, v**2], axis=1)
    flat = np.random.default_rng(0).normal(size=41)
    expected = approx_fprime(flat, lambda w: neuro_fuzzy._loss(powers, NOISE[:50], 2.0, w)[0])
    np.testing.assert_allclose(
        neuro_fuzzy._loss(powers, NOISE[:50], 2.0, flat)[1], expected, atol=1e-6
    )


def test_the_fuzzy_band_holds_every_row_and_widens_with_the_noise():
    y = U + V + (0.1 + np.abs(U)) * BOUNDED
    model = build("gmdh-fuzzy", h=0, layers=1).fit(X, y)
    low, high = model.predict_band(X)
    assert (low - 1e-6 <= y).all() and (y <= high + 1e-6).all()
    assert np.corrcoef(high - low, np.abs(U))[0, 1] > 0.95
    wider = build("gmdh-fuzzy", h=0.5, layers=1).fit(X, y).predict_band(X)
    np.testing.assert_allclose(wider[1] - wider[0], 2 * (high - low))


def test_tanakas_centres_beat_least_squares_under_bounded_noise():
    assert against_mia("gmdh-fuzzy", U + U * V, BOUNDED, centres="tanaka")[1] < 0.2


def test_adding_rows_as_they_are_missed_solves_the_whole_programme():
    y, sizes = U + NOISE, np.abs(TERMS)
    whole = linprog(
        np.r_[np.zeros(4), sizes.sum(axis=1)],
        np.block([[-TERMS.T, -sizes.T], [TERMS.T, -sizes.T]]),
        np.r_[-y, y],
        bounds=[(None, None)] * 4 + [(0, None)] * 4,
    )
    _, spreads = narrowest_band(TERMS, y, move_centre=True)
    assert (spreads @ sizes).sum() == pytest.approx(whole.fun)
