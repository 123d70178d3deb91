"""A field's principal components and canonical modes, from the years before the one forecast.

Arrays have a row per year, and the last row is the year forecast.
"""

import numpy as np

from hyeto.core.arrays import FloatArray

_FIELD_MODES, _RAIN_MODES, _CANONICAL_MODES = 5, 5, 3
_YEARS_PER_MODE = 3
_FURTHEST = 3.5


def standardised(values: FloatArray) -> FloatArray:
    """Return each column's departures from its earlier years, in standard deviations.

    They are capped, since a regression says nothing of values far beyond those that it has seen.
    """
    count = np.maximum(np.isfinite(values[:-1]).sum(axis=0), 1)
    mean = np.nansum(values[:-1], axis=0) / count
    spread = np.sqrt(np.nansum((values[:-1] - mean) ** 2, axis=0) / count)
    varies = spread > 1e-9 * np.abs(mean)
    return np.clip((values - mean) / np.where(varies, spread, np.nan), -_FURTHEST, _FURTHEST)


def components(field: FloatArray, most: int) -> FloatArray:
    """Return the leading principal components of anomalies that have no gaps."""
    products = field @ field[:-1].T
    sizes, vectors = np.linalg.eigh(products[:-1])
    kept = np.flatnonzero(sizes > 1e-9 * sizes[-1])[::-1][:most]
    return products @ vectors[:, kept] / np.sqrt(sizes[kept])


def canonical_forecasts(modes: FloatArray, scores: FloatArray) -> FloatArray:
    """Forecast every station by canonical correlation of a field's modes with the rain's.

    `scores` lack the last year, and have no gaps. Each of their years is forecast with itself
    left out, so that the result can be judged like any other predictor.
    """
    count = len(scores)
    # The first axis of what follows is the year forecast. `kept` marks the years that it learns
    # from, and `centring` takes their mean off them and zeroes the one left out.
    kept = 1 - np.eye(count + 1, count)
    share = kept / kept.sum(axis=1, keepdims=True)
    centring = kept[:, None] * (np.eye(count) - share[..., None])
    most = count // _YEARS_PER_MODE
    modes = modes[:, : min(_FIELD_MODES, most)]

    # Each side as orthonormal series, between which the singular values are the correlations.
    field, sizes, turn = np.linalg.svd(centring @ modes[:-1], full_matrices=False)
    now = (modes - share @ modes[:-1])[:, None] @ turn.mT / np.maximum(sizes[:, None], 1e-9)
    rain = np.linalg.eigh(centring @ (scores @ scores.T) @ centring)[1]
    rain = rain[..., -min(_RAIN_MODES, most, scores.shape[1]) :]
    left, correlations, right = np.linalg.svd(field.mT @ rain, full_matrices=False)
    correlations[:, _CANONICAL_MODES:] = 0
    weights = (now @ left * correlations[:, None]) @ right @ rain.mT @ centring
    return weights[:, 0] @ scores
