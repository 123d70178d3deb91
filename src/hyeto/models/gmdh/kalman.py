"""The unscented Kalman filter's loop over rows."""

import math

import numba
import numpy as np

from hyeto.core.arrays import FloatArray


@numba.njit(cache=True, error_model="numpy")
def unscented_filter(
    terms: FloatArray,
    y: FloatArray,
    start: FloatArray,
    prior: FloatArray,
    drift: float,
    noise: float,
    logistic: bool,
) -> FloatArray:
    """Return w after the last row, where y = f(w . terms) + noise and w walks at random.

    `terms` is (row, term); `prior`, `drift` and `noise` are variances. The 2n sigma points are
    w plus and minus the columns of the root of n times the covariance, all of equal weight.
    """
    n = len(start)
    weights, covariance = start.copy(), np.diag(prior)
    root, cross = np.zeros((n, n)), np.zeros(n)
    for row in range(len(y)):
        centre = 0.0
        for i in range(n):
            covariance[i, i] += drift
            centre += weights[i] * terms[row, i]
            cross[i] = 0.0
        _cholesky(covariance, root)
        # Outputs are measured from the centre's, so that their variance keeps its digits.
        middle = _output(centre, logistic)
        mean = square = 0.0
        for k in range(n):
            reach = 0.0
            for i in range(k, n):
                reach += root[i, k] * terms[row, i]
            above = _output(centre + math.sqrt(n) * reach, logistic) - middle
            below = _output(centre - math.sqrt(n) * reach, logistic) - middle
            mean += above + below
            square += above**2 + below**2
            slope = (above - below) * (0.5 / math.sqrt(n))
            for i in range(k, n):
                cross[i] += root[i, k] * slope
        mean /= 2 * n
        precision = 1 / (square / (2 * n) - mean**2 + noise)
        for i in range(n):
            gain = cross[i] * precision
            weights[i] += gain * (y[row] - middle - mean)
            for j in range(i + 1):
                covariance[i, j] -= gain * cross[j]
    return weights


@numba.njit(inline="always", error_model="numpy")
def _output(p: float, logistic: bool) -> float:
    return 1 / (1 + math.exp(-p)) if logistic else p


@numba.njit(inline="always", error_model="numpy")
def _cholesky(matrix: FloatArray, root: FloatArray) -> None:
    """Factorise by the lower triangle. A direction that rounding has left no variance gets none."""
    for k in range(len(matrix)):
        scale = 0.0
        for i in range(k, len(matrix)):
            rest = matrix[i, k]
            for j in range(k):
                rest -= root[i, j] * root[k, j]
            if i == k and rest > 1e-14 * abs(matrix[k, k]):
                scale = 1 / math.sqrt(rest)
            root[i, k] = rest * scale
