"""Whether a difference in loss is more than chance, given that errors come in spells."""

import numpy as np
from scipy.special import stdtr

from hyeto.core.arrays import FloatArray

RESAMPLES = 1000
FEWEST = 10


def bootstrap_skill(
    loss: FloatArray, reference: FloatArray, block: int, seed: int
) -> tuple[float, float]:
    """Return the 95% interval of 1 - sum(loss) / sum(reference), by a circular block bootstrap."""
    count = len(loss)
    if count < FEWEST:
        return np.nan, np.nan
    block = min(block, count // FEWEST)
    starts = np.random.default_rng(seed).integers(count, size=(RESAMPLES, round(count / block)))
    sums = []
    for series in (loss, reference):
        running = np.cumsum(np.concatenate([[0], series, series[:block]]))
        sums.append((running[block:] - running[:-block])[starts].sum(axis=1))
    defined = sums[1] > 0
    if not defined.any():
        return np.nan, np.nan
    low, high = np.quantile(1 - sums[0][defined] / sums[1][defined], [0.025, 0.975])
    return float(low), float(high)


def diebold_mariano(difference: FloatArray, horizon: int) -> tuple[float, float]:
    """Return the statistic and two-sided p-value for a mean loss difference of zero.

    Differences less than `horizon` steps apart may be correlated. The correction for short
    samples is Harvey, Leybourne and Newbold's. Both are NaN if the variance is not positive.
    """
    count = len(difference)
    if count < max(FEWEST, 2 * horizon):
        return np.nan, np.nan
    centred = difference - difference.mean()
    products = [centred[lag:] @ centred[: count - lag] for lag in range(horizon)]
    variance = (2 * sum(products) - products[0]) / count**2
    if variance <= 0:
        return np.nan, np.nan
    correction = (count + 1 - 2 * horizon + horizon * (horizon - 1) / count) / count
    statistic = float(difference.mean() * np.sqrt(correction / variance))
    return statistic, float(2 * stdtr(count - 1, -abs(statistic)))
