"""Scoring a table of hindcasts: one station's, by one model, at one lead, in time order."""

from itertools import combinations

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.distribution import QUANTILES
from hyeto.verify.point import mean, mse_skill, point_scores, ratio
from hyeto.verify.probabilistic import auc, brier, coverage, pinball
from hyeto.verify.significance import bootstrap_skill, diebold_mariano

BLOCK = {"day": 30, "month": 6}
"""Steps that the bootstrap keeps together, or twice the lead if that is more."""
FEWEST_TO_TELL = {"day": 60, "month": 24}
"""Fewer cases give an interval that is itself too uncertain to rule on."""


def scores(hindcast: pd.DataFrame, wet_mm: float) -> dict[str, float]:
    """Return every metric, over the rows that have an observation."""
    known = hindcast["observed_mm"].notna().to_numpy()

    def column(name: str) -> FloatArray:
        return hindcast[name].to_numpy()[known]

    observed, point, p_wet = column("observed_mm"), column("point_mm"), column("p_wet")
    wet = 1.0 * (observed >= wet_mm)
    loss, reference = mean(_loss(hindcast)[known]), mean(column("climatology_pinball_mm"))
    return {
        "skill": 0.0 if loss == reference else 1 - ratio(loss, reference),
        "n": len(observed),
        "pinball": loss,
        "crps": mean(column("crps_mm")),
        "brier": brier(p_wet, observed >= wet_mm),
        "auc": auc(p_wet, observed >= wet_mm),
        "wet_nse": mse_skill(p_wet, wet, np.full_like(wet, mean(wet))),
        "coverage_80": coverage(column("q10"), column("q90"), observed),
        "coverage_90": coverage(column("q05"), column("q95"), observed),
        "above_q90": mean(observed > column("q90")),
        **point_scores(point, observed),
        "ss": mse_skill(point, observed, column("climatology_mm")),
        "ss_persistence": mse_skill(point, observed, column("persistence_mm")),
        **(_beside_raw_guidance(hindcast) if "guidance_pinball_mm" in hindcast else {}),
    }


def _beside_raw_guidance(hindcast: pd.DataFrame) -> dict[str, float]:
    """Return the skill of the model and of the raw guidance, on the steps that have guidance."""
    guided = hindcast.dropna(subset="guidance_pinball_mm")
    reference = guided["climatology_pinball_mm"].sum()
    return {
        "guided_n": len(guided),
        "guided_skill": 1 - ratio(_loss(guided).sum(), reference),
        "raw_guidance_skill": 1 - ratio(guided["guidance_pinball_mm"].sum(), reference),
    }


def skill_interval(
    hindcast: pd.DataFrame, lead: int, step: str, seed: int, against: str = "climatology"
) -> tuple[float, float]:
    """Return the 95% interval of the skill."""
    loss, reference = _loss(hindcast), hindcast[f"{against}_pinball_mm"].to_numpy()
    known = ~np.isnan(loss)
    if np.count_nonzero(known) < FEWEST_TO_TELL[step]:
        return np.nan, np.nan
    return bootstrap_skill(loss[known], reference[known], max(BLOCK[step], 2 * lead), seed)


def beyond_smoothing(hindcast: pd.DataFrame, lead: int, step: str, seed: int) -> dict[str, float]:
    """Return the skill against a climatology that is smoothed around the year, and its lower end.

    Plain climatology is noisy when it rests on few years, so smoothing alone beats it.
    """
    share = ratio(float(np.nansum(_loss(hindcast))), hindcast["smoothed_pinball_mm"].sum())
    low, _ = skill_interval(hindcast, lead, step, seed, against="smoothed")
    return {"skill_beyond_smoothing": 1 - share, "skill_beyond_smoothing_low": low}


def beats_climatology(scores: pd.DataFrame) -> pd.Series:
    """Say which rows are clearly better than climatology, and by more than smoothing it."""
    return scores.filter(["skill_low", "skill_beyond_smoothing_low"]).min(axis=1) > 0


def pairwise_tests(hindcast: pd.DataFrame) -> pd.DataFrame:
    """Return Diebold-Mariano tests of the pinball loss, for every pair of models.

    This takes a whole table, of any stations and leads. A negative statistic favours `model`.
    """
    losses = hindcast[["station", "lead", "model", "issued"]].assign(loss=_loss(hindcast)).dropna()
    rows = []
    for (station, lead), group in losses.groupby(["station", "lead"], sort=False):
        table = group.pivot(index="issued", columns="model", values="loss").dropna()
        horizon = lead + int(len(table) ** (1 / 3) / 2)
        for model, against in combinations(group["model"].unique(), 2):
            test = diebold_mariano(table[model].to_numpy() - table[against].to_numpy(), horizon)
            rows.append((station, lead, model, against, *test))
    return pd.DataFrame(
        rows, columns=["station", "lead", "model", "against", "statistic", "p_value"]
    )


def _loss(hindcast: pd.DataFrame) -> FloatArray:
    quantiles = np.ascontiguousarray(hindcast[QUANTILES].to_numpy(float))
    return pinball(quantiles, hindcast["observed_mm"].to_numpy(float))
