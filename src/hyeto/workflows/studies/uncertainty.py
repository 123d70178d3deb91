"""How much of a forecast's uncertainty comes from its inputs, and how much from its settings."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.progress import stage
from hyeto.optimize.trials import Candidate, best_of
from hyeto.report.stations import where
from hyeto.verify.variance import variance_shares
from hyeto.workflows.compare import compare
from hyeto.workflows.tune import TuneResult


@stage("ANOVA")
def uncertainty(search: TuneResult, levels: int, **shared: Any) -> pd.DataFrame:
    """Cross the inputs of the runs' best winners with their settings, and split the spread.

    What is split is the models' own point forecasts. Up to `levels` sets of each are taken. The
    table is empty if either has only one, or if a combination fails.
    """
    winners = sorted((best_of(run.trials) for run in search.searches.runs), key=lambda t: t.loss)
    found = [trial.candidate for trial in winners]
    inputs = list(dict.fromkeys(each.inputs for each in found))[:levels]
    settings = list({str(each.settings): each.settings for each in found}.values())[:levels]
    if min(len(inputs), len(settings)) < 2:
        return pd.DataFrame()
    pairs = (Candidate(each, chosen) for chosen, each in product(inputs, settings))
    recipes = {pair.key: search.searches.task.recipe_of(pair) for pair in pairs}
    crossed = compare(search.record, recipe=recipes, lead=1, **shared)
    if crossed.failures["model"].isin(recipes).any():
        return pd.DataFrame()

    known = crossed.hindcast.dropna(subset="observed_mm")
    tables = [where(known, model=name) for name in recipes]
    points, means = (
        np.reshape([each[column] for each in tables], (len(inputs), len(settings), -1))
        for column in ("point_mm", "mean_mm")
    )
    rmse = np.sqrt(np.mean((points - tables[0]["observed_mm"].to_numpy()) ** 2, axis=2))
    return pd.DataFrame(
        {
            "source": ["inputs", "settings", "interaction"],
            "levels": [len(inputs), len(settings), len(recipes)],
            "share_of_forecasts": variance_shares(points),
            "share_of_rmse": variance_shares(rmse),
            "forecast_spread_mm": np.sqrt(points.var(axis=(0, 1)).mean()),
            "calibrated_spread_mm": np.sqrt(means.var(axis=(0, 1)).mean()),
            "rmse_mm": rmse.mean(),
        }
    )
