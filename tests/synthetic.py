"""Made-up records whose truth is known."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def weather(steps=1500, step="day", seed=0, signal=0.7, lag=1, gaps=0.0):
    """Return seasonal rain that `pressure`, `lag` steps earlier, explains by `signal` (0 to 1)."""
    rng = np.random.default_rng(seed)
    dates = pd.date_range("1990-01-01", periods=steps, freq="D" if step == "day" else "MS")
    season = np.sin(2 * np.pi * dates.day_of_year.to_numpy() / 365.25)
    driver = rng.standard_normal(steps + lag)
    latent = signal * driver[:-lag] + np.sqrt(1 - signal**2) * rng.standard_normal(steps)
    floor, scale = (0.1, 6) if step == "day" else (2.5, 12)
    rain = (scale * np.maximum(latent + floor + 0.4 * season, 0) ** 1.5).round(1)
    rain[1:-1][rng.random(steps - 2) < gaps] = np.nan
    return pd.DataFrame(
        {
            "date": dates,
            "rain_mm": rain,
            "pressure": (1013 - 8 * driver[lag:]).round(1),
            "tmax": (15 + 8 * season + lfilter([2], [1, -0.6], rng.standard_normal(steps))).round(
                1
            ),
        }
    )
