"""Forecasts as tables, and beside them the rain that fell."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.distribution import LEVELS, QUANTILES, Distribution
from hyeto.features.guidance import raw_quantiles
from hyeto.features.history import History, Target
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.forecaster import Fitted, Prediction
from hyeto.forecasting.points import Persistence
from hyeto.forecasting.recipe import Request
from hyeto.verify.probabilistic import pinball

VERIFICATION = [
    "pinball_mm",
    "crps_mm",
    "pit",
    "p_dry",
    "climatology_pinball_mm",
    "smoothed_pinball_mm",
    "climatology_mm",
    "persistence_mm",
    "guidance_pinball_mm",
]
"""The columns that scoring adds to a hindcast."""


def forecasts(
    predictions: Iterable[Prediction], history: History, origins: IntArray, request: Request
) -> Iterator[pd.DataFrame]:
    """Yield a table of forecasts per lead."""
    for lead, prediction in zip(request.target.leads, predictions, strict=True):
        quantiles = prediction.distribution.ppf(LEVELS)
        yield pd.DataFrame(_columns(prediction, quantiles, history, origins, lead, request))


def hindcasts(
    model: Fitted,
    history: History,
    target: Target,
    origins: IntArray,
    request: Request,
    until: int,
) -> Iterator[pd.DataFrame]:
    """Yield per lead the forecasts, the rain known by `until`, and what is needed to score them.

    The climatology beside them has seen the same steps as the model.
    """
    each = zip(
        target.leads,
        model.predict(history, origins),
        Climatology().fit(history, target, model.until).predict(history, origins),
        Persistence(target).points(history, origins),
        strict=True,
    )
    normals = history.normals(model.until, target.length)
    smoothed = normals.usual.ppf(LEVELS)
    for lead, prediction, usual, latest in each:
        observed = history.observed(origins + lead, target.length, until)
        quantiles = prediction.distribution.ppf(LEVELS)
        scores = {
            "observed_mm": observed,
            **placed(prediction.distribution, observed, [lead, origins[0]]),
            "pinball_mm": pinball(quantiles, observed),
            "climatology_pinball_mm": pinball(usual.distribution.ppf(LEVELS), observed),
            "smoothed_pinball_mm": pinball(smoothed[normals.slot[origins + lead]], observed),
            "climatology_mm": usual.point_mm,
            "persistence_mm": latest["point_mm"],
        }
        if history.record.guidance:
            raw = raw_quantiles(history.record, history.guidance(lead))
            used = prediction.extra.get("guided", False)
            scores["guidance_pinball_mm"] = np.where(used, pinball(raw[origins], observed), np.nan)
        yield pd.DataFrame(
            _columns(prediction, quantiles, history, origins, lead, request) | scores
        )


def placed(
    forecast: Distribution, observed: FloatArray, seed: Sequence[int]
) -> dict[str, FloatArray]:
    """Return the columns that set each outcome in its distribution; NaN where there is none."""
    depth = np.nan_to_num(observed)
    # A dry step's PIT is drawn evenly from the dry mass, or no forecast's could be flat.
    draw = np.random.default_rng(seed).random(len(depth))
    columns = {
        "crps_mm": forecast.crps(depth),
        "pit": forecast.cdf(depth) * np.where(depth > 0, 1, draw),
        "p_dry": forecast.p_dry,
    }
    return {name: np.where(np.isnan(observed), np.nan, each) for name, each in columns.items()}


def _columns(
    prediction: Prediction,
    quantiles: FloatArray,
    history: History,
    origins: IntArray,
    lead: int,
    request: Request,
) -> dict[str, FloatArray | pd.Index | int]:
    forecast = prediction.distribution
    return {
        "issued": history.record.date_at(origins),
        "lead": lead,
        "date": history.record.date_at(origins + lead),
        "mean_mm": forecast.mean(),
        "point_mm": prediction.point_mm,
        "p_wet": forecast.at_least(request.wet),
        **{f"p_over_{depth:g}mm": 1 - forecast.cdf(depth) for depth in request.exceed},
        **dict(zip(QUANTILES, quantiles.T, strict=True)),
        **({"guided": False} if history.record.guidance else {}),
        **prediction.extra,
    }
