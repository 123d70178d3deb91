"""Scores of a point forecast. Both arguments are in mm per step, with no gaps."""

import numpy as np

from hyeto.core.arrays import FloatArray


def ratio(top: float, bottom: float) -> float:
    """Return top / bottom, or NaN where the bottom is zero."""
    return float(top / bottom) if bottom else np.nan


def mean(values: np.ndarray) -> float:
    """Return the mean, or NaN of nothing."""
    return ratio(values.sum(), values.size)


def point_scores(forecast: FloatArray, observed: FloatArray) -> dict[str, float]:
    """Return the field's metrics by name; one whose denominator is zero is NaN.

    With e = forecast - observed: `mbe` is mean(e), positive when too wet, while `pbias` is
    -100 sum(e) / sum(observed), positive when too dry. `r2` is the square of Pearson's `r`, not
    `nse`. `mape` covers the `mape_n` steps with rain, and `smape` counts 0 / 0 as 0.
    """
    error = forecast - observed
    size, mbe, mse = np.abs(error), mean(error), mean(error**2)
    usual = mean(observed)
    observed_anomaly, forecast_anomaly = observed - usual, forecast - mean(forecast)
    observed_sd, forecast_sd = np.sqrt([mean(observed_anomaly**2), mean(forecast_anomaly**2)])
    mae, rmse, crmse = mean(size), np.sqrt(mse), np.sqrt(mean((error - mbe) ** 2))
    deviation = mean(np.abs(observed_anomaly))
    r = ratio(mean(observed_anomaly * forecast_anomaly), observed_sd * forecast_sd)
    potential = mean((np.abs(forecast - usual) + np.abs(observed_anomaly)) ** 2)
    kge_parts = [r, ratio(forecast_sd, observed_sd), ratio(mean(forecast), usual)]
    rae, rained = ratio(mae, deviation), observed > 0
    return {
        "nse": 1 - ratio(mse, observed_sd**2),
        "kge": 1 - float(np.linalg.norm(np.subtract(kge_parts, 1))),
        "rmse": rmse,
        "mae": mae,
        "mse": mse,
        "mbe": mbe,
        "pbias": -100 * ratio(mbe, usual),
        "r": r,
        "r2": r**2,
        "wi": 1 - ratio(mse, potential),
        "u95": 1.96 * np.hypot(crmse, rmse),
        "mape": 100 * mean(size[rained] / observed[rained]),
        "mape_n": int(rained.sum()),
        "nrmse": 100 * ratio(rmse, usual),
        "crmse": crmse,
        "rae": rae,
        "smape": 100 * mean(2 * size / np.maximum(np.abs(forecast) + np.abs(observed), 1e-300)),
        "dr": 1 - rae / 2 if rae <= 2 else 2 / rae - 1,
    }


def mse_skill(forecast: FloatArray, observed: FloatArray, reference: FloatArray) -> float:
    """Return 1 - MSE / the reference forecast's MSE."""
    return 1 - ratio(mean((forecast - observed) ** 2), mean((reference - observed) ** 2))
