"""Monthly rain with many other columns, of which the first three foretell it."""

import numpy as np
import pandas as pd

PLANTED = {"x0", "x1", "x2"}


def planted(months=960, columns=30, signal=0.7, seed=0):
    rng = np.random.default_rng(seed)
    dates = pd.date_range("1940-01-01", periods=months, freq="MS")
    others = rng.standard_normal((months + 1, columns))
    latent = signal * others[:-1, :3].sum(axis=1) / np.sqrt(3)
    latent += np.sqrt(1 - signal**2) * rng.standard_normal(months)
    rain = 12 * np.maximum(latent + 2.5 + 0.4 * np.sin(dates.month.to_numpy() / 1.91), 0) ** 1.5
    table = pd.DataFrame(others[1:].round(3)).add_prefix("x")
    return table.assign(date=dates, rain_mm=rain.round(1))
