"""Finding, by their values, the columns that were computed from later rain.

Such a column is a sum of later rain (tomorrow's, next week's, a centred mean), a rescaled or
classed copy of one later step (a yes or no, a logarithm), or the total of the period that holds
the step. All three fit almost exactly, which no measured weather does.
"""

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray

_EXACT = 0.98
_ROWS = 2000
_STEPS_BACK, _STEPS_AHEAD = 15, 31
_FEWEST_ROWS = 20


def gives_away(column: FloatArray, rain: FloatArray) -> bool:
    """Say whether a variable on (time, station) was computed from rain later than its own step."""
    cells = np.flatnonzero(np.isfinite(column[:-1]) & np.isfinite(rain[1:]))
    cells = cells[:: len(cells) // _ROWS + 1]
    values = column.take(cells)
    if len(cells) < _FEWEST_ROWS or np.count_nonzero(values != np.median(values)) < 5:
        return False
    most = len(cells) // 10
    shifts = np.arange(-min(_STEPS_BACK, most), min(_STEPS_AHEAD, most) + 1)
    shifted = cells[:, None] + shifts * rain.shape[1]
    around = np.where(
        (shifted >= 0) & (shifted < rain.size), rain.take(shifted, mode="clip"), np.nan
    )
    return (
        _is_sum(values, around, shifts)
        or _is_copy(values, around, shifts)
        or _is_period_total(column, rain)
    )


def _is_sum(values: FloatArray, around: FloatArray, shifts: IntArray) -> bool:
    known = np.nan_to_num(around)
    known, values = known - known.mean(axis=0), values - values.mean()
    gram, moments = known.T @ known, known.T @ values

    def unexplained(count: int) -> float:
        ridge = 1e-9 * (1 + gram.diagonal().mean()) * np.eye(count)
        weights = np.linalg.solve(gram[:count, :count] + ridge, moments[:count])
        return float(1 - moments[:count] @ weights / (values @ values))

    return unexplained(len(shifts)) < 1 - _EXACT < unexplained(int(np.sum(shifts <= 0))) / 3


def _is_copy(values: FloatArray, around: FloatArray, shifts: IntArray) -> bool:
    ranks = _ranks(values)
    # The root keeps one storm from choosing the shift.
    roots = np.sqrt(np.sqrt(around))
    likeness = (ranks - ranks.mean()) @ np.nan_to_num(roots - np.nanmean(roots))
    best = int(np.abs(likeness).argmax())
    ranks = ranks * np.sign(likeness[best])
    today = around[:, shifts == 0][:, 0]
    return bool(
        shifts[best] > 0 and _rises_with(ranks, around[:, best]) and not _rises_with(ranks, today)
    )


def _rises_with(ranks: FloatArray, rain: FloatArray) -> bool:
    """Say whether values are a rising function of the rain, which may have steps and ties."""
    known = np.isfinite(rain)
    ranks = ranks[known]
    if len(ranks) < _FEWEST_ROWS:
        return False
    expected = np.sort(ranks)[_ranks(rain[known]).astype(int) - 1]
    return bool(np.mean((ranks - expected) ** 2) < (1 - _EXACT) * ranks.var())


def _ranks(values: FloatArray) -> FloatArray:
    return pd.Series(values).rank().to_numpy()


def _is_period_total(column: FloatArray, rain: FloatArray) -> bool:
    """Say whether the column holds steady for a month or a year, at that period's rain."""
    if np.count_nonzero(column[1:] == column[:-1]) < np.count_nonzero(np.isfinite(column)) / 2:
        return False
    known = np.isfinite(column.T)
    values = column.T[known]
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    if not 5 <= len(starts) <= len(values) / 3:
        return False
    totals = np.add.reduceat(np.nan_to_num(rain.T[known]), starts)
    means = totals / np.diff(starts, append=len(values))
    with np.errstate(invalid="ignore", divide="ignore"):
        fits = np.corrcoef([values[starts], totals, means])[0, 1:]
    # A copy of today's rain holds steady too, but only through dry spells.
    steady_in_rain = (np.diff(values) == 0) & (np.abs(np.diff(rain.T[known])) > 0)
    return bool((fits**2 > _EXACT).any() and steady_in_rain.sum() > len(starts))
