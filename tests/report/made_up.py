"""Made-up records and result tables, shaped like the real ones."""

import numpy as np
import pandas as pd
import xarray as xr

from hyeto.records.record import Record
from hyeto.report.compare import compare_page
from hyeto.report.forecast import forecast_page

LEVELS = np.arange(5, 100, 5)
METRICS = (
    "pinball crps brier auc coverage_80 coverage_90 above_q90 nse kge rmse mae mse mbe pbias r r2 "
    "wi u95 mape nrmse crmse ss rae smape dr"
)


def record_of(rain, stations=("Kew",), step="day", start="1990-01-01"):
    rain = np.asarray(rain, float).reshape(len(rain), -1)
    time = pd.date_range(start, periods=len(rain), freq="D" if step == "day" else "MS", unit="s")
    coords = {"time": time, "station": list(stations)}
    return Record(xr.Dataset({"rain_mm": (("time", "station"), rain)}, coords), step)


class Results:
    """Rain is zero or exponential, and each model knows its chance and scale, less well in turn."""

    def __init__(self, stations=("Kew",), models=("auto",), step="day", steps=400, leads=3):
        rng = np.random.default_rng(0)
        shape = steps + leads, len(stations)
        p_wet = rng.uniform(0.05, 0.9, shape) if step == "day" else np.ones(shape)
        scale = rng.uniform(2, 7, shape) * (1 if step == "day" else 15)
        rain = (rng.random(shape) < p_wet) * rng.exponential(scale)
        rain[steps:] = np.nan
        self.record = record_of(rain[:steps], stations, step)
        origins = np.repeat(np.arange(steps * 3 // 4, steps), leads)
        lead = np.tile(np.arange(1, leads + 1), len(origins) // leads)
        tables = []
        for column, station in enumerate(stations):
            at = origins + lead, column
            for place, model in enumerate(models):
                p, mean = p_wet[at], scale[at] * rng.lognormal(0, 0.1 * place, len(lead))
                quantiles = mean * np.maximum(0, -np.log((1 - LEVELS[:, None] / 100) / p))
                dry_pit = rng.random(len(p)) * (1 - p)
                columns = {
                    "station": station,
                    "model": model,
                    "issued": self.record.date_at(origins),
                    "lead": lead,
                    "date": self.record.date_at(origins + lead),
                    "mean_mm": p * mean,
                    "point_mm": p * mean,
                    "p_wet": p * np.exp(-1 / mean),
                    **{f"q{level:02}": q for level, q in zip(LEVELS, quantiles, strict=True)},
                    "observed_mm": rain[at],
                    "pit": np.where(rain[at] == 0, dry_pit, 1 - p * np.exp(-rain[at] / mean)),
                }
                tables.append(pd.DataFrame(columns))
        self.hindcast = pd.concat(tables, ignore_index=True)
        last = self.hindcast[self.hindcast["issued"] == self.record.dates[-1]]
        self.forecast = last[last["model"] == models[0]].drop(columns=["observed_mm", "pit"])
        keys = last[["station", "model", "lead"]].reset_index(drop=True)
        skill = 0.08 / keys["lead"] - 0.01 * keys["model"].map(list(models).index)
        real = keys["model"] != "climatology"
        self.scores = keys.assign(
            skill=skill * real,
            skill_low=(skill - 0.03) * real,
            skill_high=(skill + 0.03) * real,
            **{f"{a}{b}": rng.random(len(keys)) for a in ("", "train_") for b in METRICS.split()},
        )
        nearest = keys[keys["lead"] == 1]
        inputs = {
            "input": ["rain_mm", "pressure_hpa", "season"],
            "importance": [0.01, 0.04, -0.001],
        }
        self.importance = nearest[["station", "model"]].merge(pd.DataFrame(inputs), how="cross")
        self.tests = nearest[nearest["model"] != models[0]].assign(
            against=models[0], statistic=2.5, p_value=0.012
        )

    def forecast_page(self, verdicts=("It beats climatology.",), notes=()):
        tables = self.forecast, self.scores, self.hindcast, self.importance
        return forecast_page(self.record, *tables, verdicts=verdicts, notes=notes, wet_mm=1.0)

    def compare_page(self, verdicts=("It beats climatology.",), notes=()):
        tables = self.scores, self.hindcast, self.importance, self.tests
        return compare_page(self.record, *tables, verdicts=verdicts, notes=notes, wet_mm=1.0)
