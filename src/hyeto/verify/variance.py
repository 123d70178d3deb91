"""Splitting the spread of a full factorial of results between its two factors."""

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.verify.point import ratio


def variance_shares(results: FloatArray) -> tuple[float, float, float]:
    """Return the shares of a two-way ANOVA's sum of squares: rows, columns and their interaction.

    `results` has one value per row and column. Any further axes, such as dates, are split one by
    one and their sums of squares added. The shares add up to 1, or are NaN if nothing varies.
    """
    centred = results - results.mean(axis=(0, 1))
    rows, columns = centred.mean(axis=1, keepdims=True), centred.mean(axis=0, keepdims=True)
    total = float(np.mean(centred**2)) if np.ptp(results, axis=(0, 1)).any() else 0.0
    first, second, both = (
        ratio(float(np.mean(effect**2)), total)
        for effect in (rows, columns, centred - rows - columns)
    )
    return first, second, both
