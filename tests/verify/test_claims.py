import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp

from hyeto.verify.claims import beats, nse_grade, reaches, searches_better
from hyeto.verify.variance import variance_shares


def hindcast(error, days=600, seed=0):
    observed = np.random.default_rng(99).gamma(2, 5, days)
    point = observed + error * np.random.default_rng(seed).standard_normal(days)
    dates = pd.date_range("2000-01-01", periods=days)
    return pd.DataFrame({"station": "a", "date": dates, "observed_mm": observed, "point_mm": point})


def test_half_the_error_saves_three_quarters_of_its_square():
    good, bad = hindcast(1), hindcast(2, seed=1)
    claim = beats("", good, bad, "day", 0)
    assert claim.low < 0.75 < claim.high
    assert claim.verdict == "held"
    assert beats("", bad, good, "day", 0).verdict == "contradicted"
    assert beats("", good, good, "day", 0).verdict == "not shown"


def test_a_few_dates_settle_nothing():
    assert beats("", hindcast(1, 30), hindcast(9, 30), "day", 0).verdict == "not tested"


def test_a_difference_too_small_to_matter_is_not_shown():
    claim = searches_better("", np.array([1.00010, 1.00011]), np.array([1.0, 1.00001]))
    assert claim.high < 0
    assert claim.verdict == "not shown"
    assert beats("", hindcast(1), hindcast(1), "day", 0).remark == "the same forecasts"
    runs = np.array([1, 1.000001])
    assert searches_better("", runs, runs).remark == "runs are tied"


def test_a_lucky_training_run_settles_nothing():
    def runs(*errors):
        return pd.concat(hindcast(error).assign(repeat=n) for n, error in enumerate(errors))

    rival = runs(2, 2, 2)
    assert beats("", hindcast(1), hindcast(2), "day", 0).verdict == "held"
    assert beats("", runs(1, 1.1, 0.9), rival, "day", 0).verdict == "held"
    assert beats("", runs(1), runs(2), "day", 0).verdict == "not tested"
    # The same errors, scaled, leave the dates no say: this is a t interval on the runs' savings.
    expected = ttest_1samp(1 - np.array([1, 2.2, 1.9]) ** 2 / 4, 0).confidence_interval()
    claim = beats("", runs(1, 2.2, 1.9), rival, "day", 0)
    assert (claim.low, claim.high) == pytest.approx(expected)
    assert claim.verdict == "not shown"


def test_a_score_is_held_against_the_papers():
    table = hindcast(5)
    nse = 1 - ((table.point_mm - table.observed_mm) ** 2).mean() / table.observed_mm.var(ddof=0)
    assert reaches("", table, 0.96, "day", 0).estimate == pytest.approx(nse)
    verdicts = [reaches("", table, paper, "day", 0).verdict for paper in (0.1, nse, 0.96)]
    assert verdicts == ["held", "not shown", "contradicted"]


def test_optimizers_are_judged_by_a_t_interval():
    claim = searches_better("", np.array([1.0, 2, 3]), np.array([5.0, 6, 7]))
    assert (claim.estimate, claim.high) == pytest.approx((4, 4 + 2.776 * (2 / 3) ** 0.5), abs=1e-3)
    assert claim.verdict == "held"
    assert searches_better("", np.array([1.0]), np.array([9.0])).verdict == "not tested"


def test_variance_shares_are_those_of_a_two_way_anova():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    results = np.random.default_rng(0).normal(size=(3, 4)) + np.arange(4)
    rows, columns = np.indices(results.shape).reshape(2, -1)
    table = pd.DataFrame({"y": results.ravel(), "a": rows, "b": columns})
    squares = anova_lm(ols("y ~ C(a) + C(b)", table).fit())["sum_sq"]
    assert variance_shares(results) == pytest.approx(list(squares / squares.sum()))


@given(st.integers(0, 1000))
def test_what_each_date_shares_is_no_part_of_the_split(seed):
    rng = np.random.default_rng(seed)
    results = np.zeros((3, 2, 5)) + rng.normal(size=(3, 1, 5)) + 100 * rng.normal(size=5)
    assert variance_shares(results) == pytest.approx((1, 0, 0))
    assert np.isnan(variance_shares(np.full((3, 3, 2), 0.1))).all()


def test_the_grades_change_at_the_papers_limits():
    grades = nse_grade(pd.Series([-3, 0.5, 0.7, 0.75, 0.96]))
    assert list(grades) == ["poor", "acceptable", "fair", "good", "very good"]
