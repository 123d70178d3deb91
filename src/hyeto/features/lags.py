"""Looking back in a series: lags, fading averages, and which lags are worth using."""

import re
from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError

Lags = tuple[int, ...] | Literal["acf", "pacf"]
"""Lag 1 is the issue date's own value, one step before the first date forecast."""

MAX_LAG = 400
_PLAINLY = 5  # Standard errors.


def parse_lags(lags: int | str | Iterable[int]) -> Lags:
    """Read a count (7 is lags 1 to 7), a list (1,2,12), ranges (1-3,12), acf or pacf."""
    text = str(lags) if np.isscalar(lags) else "".join(f"{lag}," for lag in lags)  # type: ignore[union-attr]
    text = text.strip().lower()
    if text in ("acf", "pacf"):
        return "acf" if text == "acf" else "pacf"
    chosen: set[int] = set()
    for item in filter(None, re.split(r"[,\s]+", f"1-{text}" if text.isdigit() else text)):
        span = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", item)
        chosen |= set(range(int(span[1]), int(span[2] or span[1]) + 1) or [0]) if span else {0}
    if not chosen or min(chosen) < 1 or max(chosen) > MAX_LAG:
        raise InputError(
            f"Cannot use --lags {lags}: lags run from 1 to {MAX_LAG}. "
            "Give a count (7), a list (1,2,12), a range (1-3), acf or pacf."
        )
    return tuple(sorted(chosen))


def lagged(series: FloatArray, lag: int) -> FloatArray:
    """Return at each step the value `lag` - 1 steps earlier."""
    return np.concatenate([np.full(lag - 1, np.nan), series])[: len(series)]


def fading_mean(anomaly: FloatArray, steps: float) -> FloatArray:
    """Return the mean with weights that fade over `steps`. Gaps, and the unseen past, are usual."""
    padded = pd.Series(np.concatenate([[0.0], np.nan_to_num(anomaly)]))
    return padded.ewm(alpha=1 / steps, adjust=False).mean().to_numpy()[1:]


def acf(series: FloatArray, lags: int) -> FloatArray:
    """Return the autocorrelation at lags 0 to `lags`. A pair with a gap adds nothing."""
    centred = np.nan_to_num(series - np.nanmean(series))
    sums = np.array(
        [centred[lag:] @ centred[: max(len(series) - lag, 0)] for lag in range(lags + 1)]
    )
    return sums / sums[0] if sums[0] else np.full(lags + 1, np.nan)


def pacf(series: FloatArray, lags: int) -> FloatArray:
    """Return the partial autocorrelation at lags 0 to `lags`, by the Durbin-Levinson recursion."""
    correlations = acf(series, lags)
    partial, weights = correlations.copy(), np.empty(0)
    for lag in range(1, lags + 1):
        earlier = correlations[1:lag]
        partial[lag] = (correlations[lag] - weights @ earlier[::-1]) / (1 - weights @ earlier)
        weights = np.append(weights - partial[lag] * weights[::-1], partial[lag])
    return partial


def significant_lags(anomaly: FloatArray, rule: str, longest: int) -> tuple[int, ...]:
    """Return the lags whose `acf` or `pacf` is beyond 1.96 / sqrt(n), or lag 1 if none is."""
    correlations = {"acf": acf, "pacf": pacf}[rule](anomaly, longest)[1:]
    limit = 1.96 / np.sqrt(np.count_nonzero(~np.isnan(anomaly)))
    return tuple((np.flatnonzero(np.abs(correlations) > limit) + 1).tolist()) or (1,)


def deepest_telling_lag(series: FloatArray, outcome: FloatArray, longest: int) -> int:
    """Return the deepest lag that plainly adds to the others in explaining an outcome, or 0."""
    lags = np.nan_to_num([lagged(series, lag) for lag in range(1, longest + 1)])
    covariance = np.linalg.pinv(lags @ lags.T, hermitian=True)
    weights = covariance @ (lags @ outcome)
    noise = np.mean((outcome - weights @ lags) ** 2)
    telling = weights**2 > _PLAINLY**2 * noise * np.diag(covariance)
    return int(np.flatnonzero(telling).max(initial=-1)) + 1
