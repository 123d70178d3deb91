"""What `hyeto downscale` says in words and small tables, in the terminal and in the report."""

from collections.abc import Mapping, Sequence

import pandas as pd

from hyeto.forecasting.downscaling.projections import OBSERVED
from hyeto.forecasting.downscaling.series import ANY_FIELD
from hyeto.report import terminal, words
from hyeto.report.stations import titled, where
from hyeto.report.verdict import ONLY_SMOOTHING, verdicts
from hyeto.verify.scores import beats_climatology

SHORT_STORMS = "Storms shorter than a day are not covered."
_STATISTICS = {
    "mean_mm": "Mean (mm a {step})",
    "sd_mm": "Standard deviation (mm)",
    "wet_share": "Share of wet {step}s",
    **{f"q{level}_mm": f"{level}th percentile (mm)" for level in (10, 50, 90, 95, 99)},
    "dry_spell_days": "Mean dry spell (days)",
    "wet_spell_days": "Mean wet spell (days)",
    "annual_maximum_mm": "Wettest day of a year (mm)",
}


def downscale_verdicts(scores: pd.DataFrame, step: str) -> list[str]:
    """Return a sentence for each station and test."""
    named = [key for key in ("station", "run") if scores[key].nunique() > 1]
    tests = scores.groupby(["station", "run"], sort=False)
    verdict = _on_paired_steps if "n" in scores else _on_quantiles
    return [": ".join([*own.iloc[0][named], verdict(own, step)]) for _, own in tests]


def _on_quantiles(scores: pd.DataFrame, step: str) -> str:
    if scores["wet_quantile_mae"].isna().all():
        return f"The held-out years have no wet {step} on record, so the mapping is untested."
    mapped, usual, raw = (words.number(error) for error in scores["wet_quantile_mae"])
    return (
        f"On the held-out years, the quantiles of wet {step}s are {mapped} mm out, against "
        f"{raw} mm for the raw model and {usual} mm for climatology. A free-running model's "
        f"{step}s are not the observed ones, so there is no skill to score {step} by {step}."
    )


def _on_paired_steps(scores: pd.DataFrame, step: str) -> str:
    model = scores.iloc[0]
    if pd.isna(model["skill_low"]):
        [why_not] = verdicts(scores[:1], step, ())
        return why_not
    skill, low, high = (words.percent(model[x], 1) for x in ("skill", "skill_low", "skill_high"))
    better = beats_climatology(scores).iloc[0]
    return (
        f"{'Better' if better else 'No better'} than climatology: given the "
        f"reanalysis, skill is {skill} (95% interval {low} to {high}) on "
        f"{words.count(model['n'], step)} that the model had not seen"
        f"{ONLY_SMOOTHING if model['skill_low'] > 0 and not better else ''}."
    )


def statistic_columns(climate: pd.DataFrame, step: str) -> dict[str, list[str]]:
    """Return one station's and test's statistics, observed and downscaled."""
    rows = climate[climate["statistic"].isin(_STATISTICS)]
    shown = {"Statistic": [_STATISTICS[name].format(step=step) for name in rows["statistic"]]}
    for column, header in (
        ("observed", "Observed"),
        ("downscaled", "Downscaled"),
        ("raw", "Raw model"),
    ):
        if rows[column].notna().any():
            shown[header] = [words.number(value) for value in rows[column]]
    if (rows["low"] < rows["high"]).any():
        ranges = zip(rows["low"], rows["high"], strict=True)
        shown["Members' range"] = [" to ".join(map(words.number, pair)) for pair in ranges]
    return shown


def _signed(share: float) -> str:
    return "+" * bool(share > 0) + words.percent(share, 1)


def change_columns(change: pd.DataFrame, outside: pd.DataFrame) -> dict[str, list[str]]:
    """Return each future's change in the annual mean, and how far it can be trusted."""
    rows = where(change, month=0).merge(where(outside, field=ANY_FIELD))
    shown = {"Station": list(rows["station"])} if rows["station"].nunique() > 1 else {}
    shown |= {"Run": list(rows["run"]), "Years": list(rows["years"])}
    shown["Change in mean"] = [_signed(share) for share in rows["change"]]
    shown["Sampling noise"] = [words.percent(share, 1) for share in rows["noise"]]
    if rows["model_spread"].notna().any():
        shown["Spread of models"] = [words.percent(share, 1) for share in rows["model_spread"]]
    return shown | {"Outside training range": [words.percent(share, 1) for share in rows["share"]]}


def has_design_storms(extremes: pd.DataFrame) -> bool:
    """A run's own levels hold the method's bias. Design takes the observed ones, or a factor."""
    return bool((extremes["run"] == OBSERVED).any() or extremes["change_factor"].notna().any())


def about_extremes(extremes: pd.DataFrame, step: str) -> str:
    if has_design_storms(extremes):
        return f"extremes.csv has design storms of 1 to 5 days. {SHORT_STORMS}"
    lack = "ten nearly complete years of observations" if step == "day" else "a daily record"
    return f"There are no design storms: they need {lack}. {SHORT_STORMS}"


def downscale_summary(
    tables: Mapping[str, pd.DataFrame], step: str, test_from: pd.Timestamp, notes: Sequence[str]
) -> str:
    scores, climate, change = tables["scores"], tables["climate"], tables["change"]
    title = titled("Downscaled rain", scores["station"].unique())
    alone = len(climate) and len(climate[["station", "run"]].drop_duplicates()) == 1
    shown = change[change["station"].isin(scores["station"].unique()[: terminal.MOST_LINES])]
    return terminal.text(
        f"{title}, tested from {test_from:%Y-%m-%d} (model: {scores['model'].iloc[0]})",
        terminal.table(statistic_columns(climate, step)) if alone else "",
        terminal.lines(downscale_verdicts(scores, step)),
        terminal.table(change_columns(shown, tables["outside"])) if len(change) else "",
        terminal.lines([*notes, about_extremes(tables["extremes"], step)], "Note: "),
    )
