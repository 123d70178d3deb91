"""The inner loops of empirical mode decomposition.

A daily record takes tens of millions of sifts. So the loops reuse their buffers, and avoid
branches that depend on the data, which a processor cannot predict in rain or noise.
"""

from typing import Any

import numba
import numpy as np

from hyeto.core.arrays import FloatArray, IntArray

compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})

_MIRRORED = 2
_MARGIN = _MIRRORED + 1  # Room for the knots at and beyond one end.
# An unsigned index spares Numba's test for negative ones.
_at: Any = numba.uintp


@compiled
def ensemble_imfs(series: FloatArray, noise: FloatArray, count: int, sifts: int) -> FloatArray:
    """Return `count` intrinsic mode functions (IMFs), each the mean over noisy copies.

    `noise` has a row per copy, in standard deviations of the series, the latest step first.
    An IMF that a copy has too few extrema for is zero.
    """
    size, copies = len(series), len(noise)
    imfs = np.zeros((count, size))
    rest, mode = np.zeros(size), np.zeros(size)
    peaks, troughs = np.zeros(size, np.intp), np.zeros(size, np.intp)
    spline = np.zeros((size + 2 * _MARGIN, 5))
    piece, middle = np.zeros(size + 1, np.intp), np.zeros(size)
    spread = series.std()
    for copy in range(copies):
        for step in range(size):
            rest[step] = series[step] + spread * noise[copy, size - 1 - step]
        for imf in range(count):
            for step in range(size):
                mode[step] = rest[step]
            done = 0
            while done < sifts:
                highs, lows = _find_extrema(mode, peaks, troughs)
                if highs + lows < 3:
                    break
                _add_half_envelope(mode, peaks, highs, 1.0, spline, piece, middle)
                _add_half_envelope(mode, troughs, lows, -1.0, spline, piece, middle)
                for step in range(size):
                    mode[step] -= middle[step]
                    middle[step] = 0.0
                done += 1
            if not done:
                break
            for step in range(size):
                imfs[imf, step] += mode[step] / copies
                rest[step] -= mode[step]
    return imfs


@compiled
def _find_extrema(values: FloatArray, peaks: IntArray, troughs: IntArray) -> tuple[int, int]:
    """List the extrema and return their counts. A flat run counts once, at its middle."""
    highs = lows = run_start = 0
    before = 0.0
    for step in range(len(values) - 1):
        after = values[step + 1] - values[step]
        if after != 0:
            peaks[_at(highs)] = troughs[_at(lows)] = (run_start + step) >> 1
            highs += (before > 0) & (after < 0)
            lows += (before < 0) & (after > 0)
            before, run_start = after, step + 1
    return highs, lows


@compiled
def _add_half_envelope(
    values: FloatArray,
    extrema: IntArray,
    count: int,
    side: float,
    spline: FloatArray,
    piece: IntArray,
    middle: FloatArray,
) -> None:
    """Add half the cubic spline through the peaks (`side` 1) or troughs (-1) to `middle`."""
    knots = _place_knots(values, extrema, count, side, spline)
    _fit_spline(spline, knots)
    for step in range(len(values)):
        piece[step] = 0
    for knot in range(knots):
        piece[_at(min(max(spline[knot, 0], 0.0), len(values)))] = knot
    knot = 0
    for step in range(len(values)):
        knot = max(knot, piece[step])
        row = spline[_at(knot)]
        x = step - row[0]
        middle[step] += 0.5 * (row[1] + x * (row[2] + x * (row[3] + x * row[4])))


@compiled
def _place_knots(
    values: FloatArray, extrema: IntArray, count: int, side: float, spline: FloatArray
) -> int:
    """Put the knots' steps and values in the first two columns, and return how many there are.

    The outer extrema are mirrored at each end. Each end is a knot too: at its own value if that
    reaches past the nearest extremum, or a storm on the last day would lie outside its envelope;
    otherwise level with that extremum, or the spline would swing far out over a long dry spell.
    """
    last, mirrored, knots = len(values) - 1, min(_MIRRORED, count), 0
    first_end = side * max(side * values[0], side * values[extrema[0]])
    last_end = side * max(side * values[last], side * values[extrema[count - 1]])
    for index in range(mirrored - 1, -1, -1):
        knots = _knot(spline, knots, -extrema[index], values[extrema[index]])
    knots = _knot(spline, knots, 0, first_end)
    for index in range(count):
        knots = _knot(spline, knots, extrema[index], values[_at(extrema[index])])
    knots = _knot(spline, knots, last, last_end)
    for index in range(count - 1, count - 1 - mirrored, -1):
        knots = _knot(spline, knots, 2 * last - extrema[index], values[extrema[index]])
    return knots


@numba.njit(inline="always")
def _knot(spline: FloatArray, knots: int, step: int, value: float) -> int:
    spline[_at(knots), 0], spline[_at(knots), 1] = step, value
    return knots + 1


@compiled
def _fit_spline(spline: FloatArray, knots: int) -> None:
    """Fill the last three columns with a natural spline's coefficients of x, x^2 and x^3.

    The Thomas algorithm solves for those of x^2, and borrows the columns on its way down.
    """
    width_before = slope_before = ratio = right = 0.0
    for knot in range(knots - 1):
        width = spline[knot + 1, 0] - spline[knot, 0]
        slope = (spline[knot + 1, 1] - spline[knot, 1]) / width
        if knot:
            scale = 1.0 / (2.0 * (width_before + width) - width_before * ratio)
            ratio = width * scale
            right = (3.0 * (slope - slope_before) - width_before * right) * scale
        spline[knot, 2], spline[knot, 3], spline[knot, 4] = slope, right, ratio
        width_before, slope_before = width, slope
    square_after = 0.0
    for knot in range(knots - 2, -1, -1):
        row = spline[_at(knot)]
        width = spline[_at(knot + 1), 0] - row[0]
        square = row[3] - row[4] * square_after
        row[2] -= width * (2.0 * square + square_after) * (1 / 3)
        row[3], row[4] = square, (square_after - square) / (3.0 * width)
        square_after = square
