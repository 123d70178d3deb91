"""The speed yardstick: LightGBM's 57 quantile fits on Heathrow, on one thread.

A model for each of 19 levels and 3 leads, at default settings, on 7 lags of rain, two rolling
means, 3 lags of each other column and the day of the year.
"""

import lightgbm
import numpy as np
import pandas as pd
from measure import DATA, Cost, call

HEATHROW = DATA / "benchmark" / "daily" / "uk_heathrow.csv"
TEST_FROM = "2011-01-01"


def lightgbm_baseline() -> Cost:
    """Return the cost of the fits alone: reading, features and prediction are not counted."""
    record = pd.read_csv(HEATHROW, index_col="date", parse_dates=True)
    record = record[record.index < TEST_FROM]
    rain = record.pop("rain_mm")
    columns = [rain.shift(lag) for lag in range(7)]
    columns += [rain.rolling(days).mean() for days in (7, 30)]
    columns += [record[name].shift(lag) for name in record for lag in range(3)]
    X = np.column_stack([*columns, record.index.day_of_year])

    def fit_all() -> None:
        for lead in (1, 2, 3):
            y = rain.shift(-lead).to_numpy()
            known = ~np.isnan(y)
            for level in np.arange(1, 20) / 20:
                model = lightgbm.LGBMRegressor(objective="quantile", alpha=level, n_jobs=1)
                model.set_params(verbose=-1).fit(X[known], y[known])

    return call(fit_all)


if __name__ == "__main__":
    print(f"{lightgbm_baseline().cpu_s:.1f} s of CPU")
