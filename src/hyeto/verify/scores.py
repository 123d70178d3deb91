"""Scoring a table of hindcasts: one station's, by one model, at one lead, in time order."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from hyeto.core.arrays import FloatArray
from hyeto.verify.point import mean, mse_skill, point_scores, ratio
from hyeto.verify.probabilistic import auc, brier, coverage
from hyeto.verify.significance import bootstrap_skill, diebold_mariano

_BLOCK = {"day": 30, "month": 6}
FEWEST_TO_TELL = {"day": 60, "month": 24}
"""Fewer cases give an interval that is itself too uncertain to rule on."""


def scores(hindcast: pd.DataFrame, wet_mm: float) -> dict[str, float]:
    """Return every metric, over the rows that have an observation."""
    known = hindcast["observed_mm"].notna().to_numpy()

    def column(name: str) -> FloatArray:
        return hindcast[name].to_numpy()[known]

    observed, point, p_wet = column("observed_mm"), column("point_mm"), column("p_wet")
    wet = 1.0 * (observed >= wet_mm)
    loss, reference = mean(column("pinball_mm")), mean(column("climatology_pinball_mm"))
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
        "guided_skill": 1 - ratio(guided["pinball_mm"].sum(), reference),
        "raw_guidance_skill": 1 - ratio(guided["guidance_pinball_mm"].sum(), reference),
    }


def held_out_scores(
    hindcast: pd.DataFrame, wet_mm: float, lead: int, step: str, seed: int
) -> dict[str, float]:
    """Return the skill with its 95% interval, and then every metric.

    Plain climatology is noisy when it rests on few years, so smoothing alone beats it. The skill
    against one that is smoothed around the year shows what is gained beyond that.
    """
    known = hindcast["observed_mm"].notna().to_numpy()
    loss, plain, smoothed = (
        hindcast[f"{whose}pinball_mm"].to_numpy()[known]
        for whose in ("", "climatology_", "smoothed_")
    )

    def interval(reference: FloatArray) -> tuple[float, float]:
        if len(loss) < FEWEST_TO_TELL[step]:
            return np.nan, np.nan
        return bootstrap_skill(loss, reference, block_of(step, lead), seed)

    metrics, (low, high) = scores(hindcast, wet_mm), interval(plain)
    return {
        "skill": metrics["skill"],
        "skill_low": low,
        "skill_high": high,
        "skill_beyond_smoothing": 1 - ratio(loss.sum(), smoothed.sum()),
        "skill_beyond_smoothing_low": interval(smoothed)[0],
    } | metrics


def block_of(step: str, lead: int) -> int:
    """Return how many steps the bootstrap keeps together."""
    return max(_BLOCK[step], 2 * lead)


def beats_climatology(scores: pd.DataFrame) -> pd.Series:
    """Say which rows are clearly better than climatology, and by more than smoothing it.

    Among many leads one will pass by luck. So a lead counts if every nearer one does too, or else
    if its intervals stay above zero once widened for the number of leads, by Bonferroni's rule.
    """
    rows = scores.reset_index().sort_values("lead", kind="stable")
    whose = [rows["station"], rows["model"]]
    leads = rows["lead"].groupby(whose, observed=True).transform("size")
    widening = ndtri(1 - 0.025 / leads) / ndtri(0.975)
    clear = very_clear = pd.Series(True, rows.index)
    for name in rows.columns.intersection(["skill", "skill_beyond_smoothing"]):
        skill, low = rows[name], rows[f"{name}_low"]
        clear = clear & (low > 0)
        very_clear = very_clear & (skill > widening * (skill - low))
    beats = clear.groupby(whose, observed=True).cummin() | (clear & very_clear)
    return beats.sort_index().set_axis(scores.index)


def pairwise_tests(hindcast: pd.DataFrame) -> pd.DataFrame:
    """Return Diebold-Mariano tests of the pinball loss, for every pair of models.

    This takes a whole table, of any stations and leads. A negative statistic favours `model`.
    """
    losses = hindcast[["station", "lead", "model", "issued", "pinball_mm"]].dropna()
    rows = []
    for (station, lead), group in losses.groupby(["station", "lead"], sort=False):
        table = group.pivot(index="issued", columns="model", values="pinball_mm").dropna()
        horizon = lead + int(len(table) ** (1 / 3) / 2)
        for model, against in combinations(group["model"].unique(), 2):
            test = diebold_mariano(table[model].to_numpy() - table[against].to_numpy(), horizon)
            rows.append((station, lead, model, against, *test))
    return pd.DataFrame(
        rows, columns=["station", "lead", "model", "against", "statistic", "p_value"]
    )
