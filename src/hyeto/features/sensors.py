"""Allowing for a sensor's faults: wild readings, drift and gaps. None looks past its own step."""

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.features.lags import fading_mean, lagged

_DRIFT_DAYS = 1000


def credible(series: FloatArray, until: int) -> FloatArray:
    """Return the series with a gap where it is more than its training range outside it."""
    low, high = np.nanmin(series[: until + 1]), np.nanmax(series[: until + 1])
    return np.where(np.abs(series - (low + high) / 2) > 1.5 * (high - low), np.nan, series)


def without_drift(daily_anomaly: FloatArray) -> FloatArray:
    """Measure against the last few years, so that a moved or ageing sensor is not weather."""
    return daily_anomaly - fading_mean(daily_anomaly, _DRIFT_DAYS)


def bridged(anomaly: FloatArray, rain_score: FloatArray, until: int) -> FloatArray:
    """Fill gaps with what the latest rain implies, plus a fading share of the last surprise.

    A model learns to read the rain beside the other weather. Were that taken as usual in a gap,
    the forecast would be worse than one from the rain alone.
    """
    known, steps = ~np.isnan(anomaly), np.arange(len(anomaly))
    if known.all():
        return anomaly
    rain = np.nan_to_num(np.column_stack([rain_score, lagged(rain_score, 2)]))
    training = known & (steps <= until)
    implied = rain @ np.linalg.lstsq(rain[training], anomaly[training])[0]
    surprise = np.where(known, anomaly - implied, 0)
    seen = surprise[: until + 1]
    pairs = np.count_nonzero(training[1:] & training[:-1])
    variance = seen @ seen / np.count_nonzero(training)
    persistence = np.clip(seen[1:] @ seen[:-1] / (pairs * variance + 1e-12), 0, 0.99)
    latest = np.maximum.accumulate(np.where(known, steps, -1))
    estimate = implied + surprise[latest] * persistence ** (steps - latest)
    return np.where(known | (latest < 0), anomaly, estimate)
