import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import f_oneway
from statsmodels.stats.multitest import multipletests

from hyeto.verify.groups import anova, holm, rank_tests


@given(st.lists(st.integers(2, 9), min_size=2, max_size=5), st.integers(0, 99))
def test_anova_agrees_with_scipy(sizes, seed):
    rng = np.random.default_rng(seed)
    groups = [rng.normal(rng.normal(), size=size) for size in sizes]
    assert anova(groups) == pytest.approx(tuple(f_oneway(*groups)))


def test_anova_needs_groups_repeats_and_spread():
    for groups in ([[1, 2]], [[1], [2]], [[1, 1], [1, 1]]):
        assert np.isnan(anova([np.array(group, float) for group in groups])).all()
    assert anova([np.ones(2), np.zeros(2)]) == (np.inf, 0)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_agrees_with_statsmodels(p_values):
    assert holm(np.array(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_separate_groups_get_the_exact_rank_sum_p():
    low = np.arange(5.0)
    tests = rank_tests({"a": low, "b": low + 10, "c": low + 20})
    assert [test[:3] for test in tests] == [("a", "b", 0), ("a", "c", 0), ("b", "c", 0)]
    # Two of the 252 ways to split ten ranks in half are this extreme.
    assert tests[0][3:] == pytest.approx((2 / 252, 6 / 252))


def test_equal_results_do_not_differ():
    assert rank_tests({"a": np.ones(4), "b": np.ones(4)})[0][3:] == (1, 1)
