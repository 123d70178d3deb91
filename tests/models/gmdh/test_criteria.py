import numpy as np
import pytest
from numpy.polynomial.chebyshev import chebvander
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from hyeto.models.gmdh.criteria import CRITERIA, MomentTrial, RowTrial
from hyeto.models.gmdh.fitters import Fitter
from hyeto.models.gmdh.moments import pair_moments, pairs
from hyeto.models.gmdh.terms import Terms, functions, terms_up_to

rng = np.random.default_rng(0)
Z = rng.uniform(-1, 1, (5, 90))
Z[:, :2] = -1, 1
Y = Z[0] * Z[1] + rng.normal(size=90)
CUT = 60


def by_definition(criterion, u, v):
    X = np.column_stack([u, v, u**2, v**2, u * v])
    a, b = (LinearRegression().fit(X[p], Y[p]).predict(X) for p in (slice(CUT), slice(CUT, None)))
    regularity = np.mean((a - Y)[CUT:] ** 2)
    if criterion == "press":
        return np.mean((cross_val_predict(LinearRegression(), X, Y, cv=LeaveOneOut()) - Y) ** 2)
    return {
        "regularity": regularity,
        "symmetric": (regularity + np.mean((b - Y)[:CUT] ** 2)) / 2,
        "minimum-bias": (regularity + np.mean((a - b) ** 2)) / 2,
        "stability": np.mean((a - Y) ** 2),
    }[criterion]


@pytest.mark.parametrize("criterion", CRITERIA)
def test_criteria_agree_with_their_definitions(criterion):
    terms = Terms.over(Z, "polynomial", (0, 1), terms_up_to("polynomial", 2, 2)).values(Z)
    score = CRITERIA[criterion](RowTrial(terms, Y, CUT, Fitter(0)))
    assert score == pytest.approx(by_definition(criterion, Z[0], Z[1]))


@pytest.mark.parametrize("criterion", [name for name in CRITERIA if name != "press"])
def test_moments_score_every_pair_as_separate_fits_do(criterion):
    a = pair_moments(Z[:, :CUT], Y[:CUT], 5, "polynomial", 2)
    b = pair_moments(Z[:, CUT:], Y[CUT:], 5, "polynomial", 2)
    expected = [by_definition(criterion, *Z[pair]) for pair in pairs(5, 5)]
    np.testing.assert_allclose(CRITERIA[criterion](MomentTrial(a, b, 0)), expected)


@pytest.mark.parametrize("basis", ["polynomial", "chebyshev", "trigonometric"])
@pytest.mark.parametrize("degree", [1, 2, 3, 4])
@pytest.mark.parametrize("fresh", [1, 2, 5])
def test_moments_are_each_pairs_normal_equations(basis, degree, fresh):
    moments = pair_moments(Z, Y, fresh, basis, degree)
    for gram, pull, pair in zip(moments.gram, moments.pull, pairs(fresh, 5), strict=True):
        terms = Terms.over(Z, basis, pair, terms_up_to(basis, 2, degree)).values(Z)
        np.testing.assert_allclose(gram, terms @ terms.T, atol=1e-10)
        np.testing.assert_allclose(pull, terms @ Y, atol=1e-10)


def test_chebyshev_terms_agree_with_numpy():
    ours = list(functions("chebyshev", Z[0], 4).values())
    np.testing.assert_allclose(ours, chebvander(Z[0], 4).T[1:], atol=1e-12)
