"""Forecasts on their way into the archive, and out of it beside the rain that fell."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.parallel import seed_for
from hyeto.distribution import LEVELS, QUANTILES, Distribution
from hyeto.forecasting.archive.store import Forecast, ForecastRun
from hyeto.forecasting.backtest import Backtest
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.points import Persistence
from hyeto.records.record import RAIN, Record
from hyeto.verify.probabilistic import pinball
from hyeto.verify.scores import scores, skill_interval

KEYS = ["station", "model", "issued", "lead"]


def rows_of(backtest: Backtest, forecast: pd.DataFrame, ahead: Distribution) -> Iterator[Forecast]:
    """Yield a station's forecasts, with the climatology and persistence of their issue date."""
    history, target, until = backtest.history, backtest.request.target, backtest.stages[-1].until
    origin = np.array([until])
    usual = list(Climatology().fit(history, target, until).predict(history, origin))
    latest = next(Persistence(target).points(history, origin))["point_mm"]
    over = {f"{depth:g}": f"p_over_{depth:g}mm" for depth in backtest.request.exceed}
    for at, row in enumerate(forecast.to_dict("records")):
        yield Forecast(
            station=row["station"],
            model=row["model"],
            issued=row["issued"].date(),
            lead=row["lead"],
            date=row["date"].date(),
            **{name: rounded(row[name]) for name in ("mean_mm", "point_mm", "p_wet")},
            p_over_mm={depth: rounded(row[name]) for depth, name in over.items()},
            quantiles_mm=rounded([row[name] for name in QUANTILES]),
            p_dry=rounded(ahead.p_dry[at]),
            wet_quantiles_mm=rounded(ahead.wet_mm[at]),
            tail_excess_mm=rounded(ahead.excess_mm[at]),
            climatology_quantiles_mm=rounded(usual[at].distribution.ppf(LEVELS)[0]),
            climatology_mm=rounded(usual[at].point_mm[0]),
            persistence_mm=rounded(latest[0]),
        )


def rounded(values: Any) -> Any:
    """Return plain floats with the six decimals that the tables are written with."""
    return (np.round(values, 6) + 0.0).tolist()


def observed_in(record: Record, stations: Any, dates: Any) -> FloatArray:
    """Return the rain at each station and date; NaN where the record has none."""
    columns = pd.Index(record.stations).get_indexer(stations)
    steps = record.steps_at(np.asarray(dates))
    inside = (columns >= 0) & (steps >= 0) & (steps < len(record))
    return np.where(inside, record.data[RAIN].data[steps * inside, columns], np.nan)


def verified(run: ForecastRun, record: Record, wet_mm: float) -> pd.DataFrame:
    """Return a run as a hindcast, with when it was `written` and when each step `ended`."""

    def column(name: str, kind: Any = None) -> np.ndarray:
        return np.array([getattr(row, name) for row in run.rows], kind)

    forecast = Distribution(*map(column, ("p_dry", "wet_quantiles_mm", "tail_excess_mm")))
    dates = {name: column(name, "datetime64[s]") for name in ("issued", "date")}
    observed = observed_in(record, column("station"), dates["date"])
    depth = np.nan_to_num(observed)
    # A dry step's PIT is drawn evenly from the dry mass, or no forecast's could be flat.
    draw = np.random.default_rng(seed_for(0, run.rows[0].station, run.rows[0].issued))
    over = pd.DataFrame([row.p_over_mm for row in run.rows]).add_prefix("p_over_").add_suffix("mm")
    return pd.DataFrame(
        {
            **{name: dates[name] if name in dates else column(name) for name in [*KEYS, "date"]},
            **{name: column(name) for name in ("mean_mm", "point_mm")},
            "p_wet": column("p_wet") if run.wet_mm == wet_mm else forecast.at_least(wet_mm),
            **over,
            **dict(zip(QUANTILES, column("quantiles_mm").T, strict=True)),
            "observed_mm": observed,
            "crps_mm": forecast.crps(depth),
            "pit": forecast.cdf(depth) * np.where(depth > 0, 1, draw.random(len(depth))),
            "climatology_pinball_mm": pinball(column("climatology_quantiles_mm"), observed),
            **{name: column(name) for name in ("p_dry", "climatology_mm", "persistence_mm")},
            "written": run.written,
            "ended": record.date_at(record.steps_at(dates["date"]) + 1),
        }
    )


def scores_of(hindcast: pd.DataFrame, wet_mm: float, step: str) -> pd.DataFrame:
    """Return a row per station, model and lead, with the columns that compare gives."""
    rows = []
    for (station, model, lead), own in hindcast.groupby(["station", "model", "lead"]):
        metrics = scores(own, wet_mm)
        low, high = skill_interval(own, lead, step, seed_for(0, lead))
        skill = {"skill": metrics["skill"], "skill_low": low, "skill_high": high}
        rows.append({"station": station, "model": model, "lead": lead} | skill | metrics)
    return pd.DataFrame(rows)
