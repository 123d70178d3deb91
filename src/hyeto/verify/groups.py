"""Whether groups of results differ: the runs of several optimizers, or models across stations."""

from collections.abc import Mapping, Sequence
from functools import partial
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


def rank_tests(
    groups: Mapping[str, FloatArray], paired: bool = False
) -> list[tuple[str, str, float, float, float]]:
    """Return for each two groups their names, a statistic, and p before and after `holm`.

    These are Wilcoxon's two-sided tests. The rank-sum statistic counts the pairs of results in
    which the first group's is the higher, and half of the ties. For `paired` results, the
    signed-rank statistic is the smaller of the rank sums of the gains and of the losses.
    """
    from scipy.stats import mannwhitneyu, wilcoxon

    test = partial(wilcoxon, zero_method="zsplit") if paired else mannwhitneyu
    pairs = list(combinations(groups, 2))
    tests = [test(groups[first], groups[second]) for first, second in pairs]
    p_values = np.nan_to_num([each.pvalue for each in tests], nan=1.0)
    return [
        (*pair, float(each.statistic), float(p_value), float(adjusted))
        for pair, each, p_value, adjusted in zip(
            pairs, tests, p_values, holm(p_values), strict=True
        )
    ]
