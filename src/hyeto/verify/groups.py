"""Whether groups of independent results differ, such as the runs of several optimizers."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.special import fdtrc

from hyeto.core.arrays import FloatArray


def anova(groups: Sequence[FloatArray]) -> tuple[float, float]:
    """Return the one-way F = (SS_between / (k - 1)) / (SS_within / (n - k)), and its p-value.

    Both are NaN with one group, one result per group, or results that are all the same.
    """
    everything = np.concatenate(groups)
    between, within = len(groups) - 1, len(everything) - len(groups)
    if not between or not within or not np.ptp(everything):
        return np.nan, np.nan
    explained = sum(len(group) * (group.mean() - everything.mean()) ** 2 for group in groups)
    left = sum(len(group) * group.var() for group in groups)
    statistic = float(explained / between / (left / within)) if left else np.inf
    return statistic, float(fdtrc(between, within, statistic))


def holm(p_values: FloatArray) -> FloatArray:
    """Return p-values raised by Holm's step-down rule, to allow for how many there are."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def rank_sum_tests(groups: Mapping[str, FloatArray]) -> list[tuple[str, str, float, float, float]]:
    """Return for each pair of groups their names, U, and the two-sided p before and after `holm`.

    This is Wilcoxon's rank-sum test. U counts the pairs of results in which the first group's is
    the higher, and half of the ties.
    """
    from scipy.stats import mannwhitneyu

    pairs = list(combinations(groups, 2))
    tests = [mannwhitneyu(groups[first], groups[second]) for first, second in pairs]
    p_values = np.nan_to_num([test.pvalue for test in tests], nan=1.0)
    return [
        (*pair, float(test.statistic), float(p_value), float(adjusted))
        for pair, test, p_value, adjusted in zip(
            pairs, tests, p_values, holm(p_values), strict=True
        )
    ]
