"""Forecasts on their way into the archive, and out of it beside the rain that fell."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.parallel import seed_for
from hyeto.distribution import LEVELS, QUANTILES, Distribution
from hyeto.forecasting.archive.store import Forecast, ForecastRun
from hyeto.forecasting.backtest import Backtest
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.hindcast import placed
from hyeto.forecasting.points import Persistence
from hyeto.records.record import RAIN, Record
from hyeto.verify.probabilistic import pinball
from hyeto.verify.scores import held_out_scores

KEYS = ["station", "model", "issued", "lead"]


def rows_of(backtest: Backtest, forecast: pd.DataFrame, ahead: Distribution) -> Iterator[Forecast]:
    """Yield a station's forecasts, with the references as they stood on their issue date."""
    history, target, until = backtest.history, backtest.request.target, backtest.stages[-1].until
    origin, normals = np.array([until]), history.normals(until, target.length)
    usual = list(Climatology().fit(history, target, until).predict(history, origin))
    smoothed = normals.usual[normals.slot[origin + target.leads]].ppf(LEVELS)
    latest = next(Persistence(target).points(history, origin))["point_mm"]
    over = {f"{depth:g}": f"p_over_{depth:g}mm" for depth in backtest.request.exceed}
    for at, row in enumerate(forecast.to_dict("records")):
        yield Forecast(
            station=row["station"],
            model=row["model"],
            issued=row["issued"].date(),
            lead=row["lead"],
            date=row["date"].date(),
            **{name: _rounded(row[name]) for name in ("mean_mm", "point_mm", "p_wet")},
            p_over_mm={depth: _rounded(row[name]) for depth, name in over.items()},
            quantiles_mm=_rounded([row[name] for name in QUANTILES]),
            p_dry=_rounded(ahead.p_dry[at]),
            wet_quantiles_mm=_rounded(ahead.wet_mm[at]),
            tail_excess_mm=_rounded(ahead.excess_mm[at]),
            climatology_quantiles_mm=_rounded(usual[at].distribution.ppf(LEVELS)[0]),
            climatology_mm=_rounded(usual[at].point_mm[0]),
            persistence_mm=_rounded(latest[0]),
            smoothed_quantiles_mm=_rounded(smoothed[at]),
        )


def _rounded(values: Any) -> Any:
    """Return plain floats with the six decimals that the tables are written with."""
    return (np.round(values, 6) + 0.0).tolist()


def verified(runs: Sequence[ForecastRun], record: Record, wet_mm: float) -> pd.DataFrame:
    """Return runs as a hindcast, with when each row was `written` and when its step `ended`."""
    rows = [row for run in runs for row in run.rows]
    run_of_row = np.repeat(np.arange(len(runs)), [len(run.rows) for run in runs])

    def column(name: str) -> np.ndarray:
        return np.array([getattr(row, name) for row in rows])

    forecast = Distribution(column("p_dry"), column("wet_quantiles_mm"), column("tail_excess_mm"))
    issued, dates = (pd.to_datetime(column(name)).as_unit("s") for name in ("issued", "date"))
    steps = record.steps_at(dates.to_numpy())
    observed = _observed(record, column("station"), steps)
    same_wet = np.array([run.wet_mm == wet_mm for run in runs])[run_of_row]
    over = pd.DataFrame([row.p_over_mm for row in rows]).add_prefix("p_over_").add_suffix("mm")
    smoothed = np.array([row.smoothed_quantiles_mm or row.climatology_quantiles_mm for row in rows])
    quantiles = column("quantiles_mm")
    rivals = {
        "": quantiles,
        "climatology_": column("climatology_quantiles_mm"),
        "smoothed_": smoothed,
    }
    return pd.DataFrame(
        {
            "station": column("station"),
            "model": column("model"),
            "issued": issued,
            "lead": column("lead"),
            "date": dates,
            "mean_mm": column("mean_mm"),
            "point_mm": column("point_mm"),
            "p_wet": np.where(same_wet, column("p_wet"), forecast.at_least(wet_mm)),
            **over,
            **dict(zip(QUANTILES, quantiles.T, strict=True)),
            "observed_mm": observed,
            **placed(forecast, observed, [seed_for(0, rows[0].issued)]),
            **{f"{whose}pinball_mm": pinball(each, observed) for whose, each in rivals.items()},
            "climatology_mm": column("climatology_mm"),
            "persistence_mm": column("persistence_mm"),
            "written": pd.to_datetime([run.written for run in runs], utc=True)[run_of_row],
            "ended": record.date_at(steps + 1),
        }
    )


def _observed(record: Record, stations: np.ndarray, steps: IntArray) -> FloatArray:
    """Return the rain at each station and step; NaN where the record has none."""
    columns = pd.Index(record.stations).get_indexer(stations)
    inside = (columns >= 0) & (steps >= 0) & (steps < len(record))
    return np.where(inside, record.data[RAIN].data[steps * inside, columns], np.nan)


def scores_of(hindcast: pd.DataFrame, wet_mm: float, step: str) -> pd.DataFrame:
    """Return a row per station, model and lead, with the columns that compare gives."""
    rows = []
    for (station, model, lead), own in hindcast.groupby(["station", "model", "lead"]):
        metrics = held_out_scores(own, wet_mm, lead, step, seed_for(0, lead))
        rows.append({"station": station, "model": model, "lead": lead} | metrics)
    return pd.DataFrame(rows)
