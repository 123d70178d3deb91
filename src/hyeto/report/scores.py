"""Forecasts and scores as tables for reading."""

import pandas as pd

from hyeto.report import words
from hyeto.report.page import Block, Table
from hyeto.verify.scores import beats_climatology

WHAT_SKILL_IS = (
    "Skill is the share of error saved compared with climatology, the usual rain for the time of "
    "year: 0% is no better and 100% is perfect. From a gauge's own history, a few per cent is a "
    "good result."
)

_METRICS = [
    (
        "skill pinball crps brier auc coverage_80 coverage_90 above_q90",
        "The whole forecast distribution. Pinball loss, CRPS (both in mm) and the Brier score are "
        "better when lower, AUC when higher. The last three are the shares of outcomes inside the "
        "80% and 90% ranges and above the 90% quantile; a range that starts at zero holds "
        "every dry outcome, and so more than its share.",
    ),
    (
        "rmse mae mse mbe crmse u95 nrmse pbias",
        "Errors of the single-number forecast, best at zero. They are in mm, but MSE is in mm², "
        "and NRMSE and PBIAS in per cent. A positive MBE is too wet; a positive PBIAS is too dry.",
    ),
    (
        "nse kge r r2 wi dr ss ss_persistence",
        "Agreement of the single-number forecast, best at 1: Nash-Sutcliffe and Kling-Gupta "
        "efficiency, Pearson's correlation and its square, Willmott's index and its refined form, "
        "and the skill in squared error over climatology and over persistence.",
    ),
    (
        "mape smape rae",
        "Relative errors, best at zero. MAPE (where rain fell) and SMAPE are in per cent.",
    ),
]
_HEADERS = {
    "skill": "Skill",
    "pinball": "Pinball",
    "brier": "Brier",
    "coverage_80": "In 80% range",
    "coverage_90": "In 90% range",
    "above_q90": "Above q90",
    "r": "r",
    "r2": "r²",
    "dr": "dr",
    "ss_persistence": "SS over persistence",
}


def amount_columns(forecasts: pd.DataFrame) -> dict[str, list[str]]:
    """Return each row's chance of rain, median, mean and 80% range."""
    lows, highs = (map(words.depth, forecasts[name]) for name in ("q10", "q90"))
    return {
        "Chance of rain": [words.chance(p) for p in forecasts["p_wet"]],
        "Likely (mm)": [words.depth(depth) for depth in forecasts["q50"]],
        "Average (mm)": [words.depth(depth) for depth in forecasts["mean_mm"]],
        "Range (mm)": [
            low if low == high else f"{low} to {high}"
            for low, high in zip(lows, highs, strict=True)
        ],
    }


def gain_rule(scores: pd.DataFrame) -> str:
    """Say what it takes to beat climatology, in full if a row falls at the second condition."""
    rule = "A gain counts if its whole interval is above zero"
    if ((scores["skill_low"] > 0) & ~beats_climatology(scores)).any():
        rule += ", and it is clearly more than comes of smoothing climatology"
        rule += " or of trying many leads" * (scores["lead"].nunique() > 1)
    return f"{rule}."


def skill_columns(scores: pd.DataFrame) -> dict[str, list[str]]:
    """Return each row's skill, its interval, and what that amounts to."""
    intervals = list(zip(scores["skill_low"], scores["skill_high"], strict=True))
    return {
        "Skill": [words.percent(skill, 1) for skill in scores["skill"]],
        "95% interval": [
            words.MISSING
            if pd.isna(low)
            else f"{words.percent(low, 1)} to {words.percent(high, 1)}"
            for low, high in intervals
        ],
        "Beats climatology?": [
            "Unknown" if pd.isna(low) else "Yes" if beats else "Worse" if high < 0 else "No"
            for (low, high), beats in zip(intervals, beats_climatology(scores), strict=True)
        ],
    }


def metric_tables(scores: pd.DataFrame, key: str, header: str) -> list[Block]:
    """Return every metric for each value of `key`, the training years under the test years."""
    scores = scores.reset_index(drop=True)
    tables: list[Block] = []
    for names, caption in _METRICS:
        metrics = [name for name in names.split() if name in scores]
        test = scores[metrics].astype(float)
        training = scores.reindex(columns=[f"train_{name}" for name in metrics]).astype(float)
        training = training.set_axis(metrics, axis=1).dropna(how="all")
        rows = pd.concat([test, training], keys=["Test", "Training"], names=["Years", "row"])
        rows = rows.reset_index().sort_values("row", kind="stable")
        rows.insert(0, header, rows.pop("row").map(scores[key].astype(str)))
        rows.loc[rows["Years"] == "Training", header] = ""
        headers = {name: _HEADERS.get(name, name.upper()) for name in metrics}
        tables += [Table(caption, rows.rename(columns=headers))] if metrics else []
    return tables
