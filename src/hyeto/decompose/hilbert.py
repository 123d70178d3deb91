"""Amplitude and frequency at the end of a window, where an FFT would wrap round to its start."""

import numba
import numpy as np

from hyeto.core.arrays import FloatArray

# No fast maths: with it, the last bits depend on what the process had compiled before.
compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


@compiled
def quadrature_at_end(imfs: FloatArray) -> FloatArray:
    """Return each row's Hilbert transform at its last two steps.

    The transform is two-sided, so each row is first continued by its own autoregression of order
    2, which carries an oscillation on at its amplitude and phase.
    """
    count, size = imfs.shape
    quadrature, continued = np.zeros((count, 2)), np.zeros(2 * size)
    for imf in range(count):
        lag1, lag2 = _burg(imfs[imf])
        for step in range(size):
            continued[step] = imfs[imf, step]
        for step in range(size, 2 * size):
            continued[step] = lag1 * continued[step - 1] + lag2 * continued[step - 2]
        for reach in range(1, size - 1, 2):
            # The kernel 2 / (pi k), tapered so that cutting it off does not ring.
            weight = (1 + np.cos(np.pi * reach / size)) / (np.pi * reach)
            for end in range(2):
                step = size - 2 + end
                quadrature[imf, end] += weight * (continued[step - reach] - continued[step + reach])
    return quadrature


@compiled
def _burg(values: FloatArray) -> tuple[float, float]:
    """Return an autoregression's two coefficients by Burg's method, which never diverges."""
    product, power = 0.0, 1e-300
    for step in range(1, len(values)):
        product += 2 * values[step] * values[step - 1]
        power += values[step] ** 2 + values[step - 1] ** 2
    first = product / power
    product, power = 0.0, 1e-300
    for step in range(2, len(values)):
        forward = values[step] - first * values[step - 1]
        backward = values[step - 2] - first * values[step - 1]
        product += 2 * forward * backward
        power += forward**2 + backward**2
    second = product / power
    return first * (1 - second), second
