"""The one sentence on whether a model beats climatology."""

from collections.abc import Container

import numpy as np
import pandas as pd

from hyeto.report import words
from hyeto.report.charts.rows import CLIMATOLOGY
from hyeto.verify.scores import FEWEST_TO_TELL, beats_climatology

ONLY_SMOOTHING = ", but not clearly more than comes of smoothing climatology"


def verdicts(
    scores: pd.DataFrame, step: str, as_climatology: Container[tuple[str, str]], named: bool = False
) -> list[str]:
    """Return a sentence per station and model, the most skilful first if the models are `named`.

    `as_climatology` holds the stations and models whose forecast is climatology itself.
    """
    several, sentences = scores["station"].nunique() > 1, []
    for station, own in scores.groupby("station", sort=False):
        by_model = own.groupby("model", sort=False)
        for model in by_model["skill"].mean().sort_values(ascending=False, kind="stable").index:
            subject = " at ".join([model] * named + [station] * several)
            sentence = (
                "This is climatology itself, so no skill is claimed."
                if (station, model) in as_climatology
                else _verdict(by_model.get_group(model), step)
            )
            sentences.append(f"{subject}: {sentence}" if subject else sentence)
    return sentences


def tally_of(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each model's mean `skill` at one lead, and at how many of `n` stations it `beats`."""
    models = scores.assign(beats=beats_climatology(scores)).groupby("model", observed=True)
    return models.agg(skill=("skill", "mean"), beats=("beats", "sum"), n=("skill", "count"))


def network_verdicts(scores: pd.DataFrame, step: str) -> list[str]:
    """Return a sentence per model on all the stations together, or none for a lone station."""
    if scores.empty or scores["station"].nunique() == 1:
        return []
    nearest = scores[(scores["lead"] == scores["lead"].min()) & (scores["model"] != CLIMATOLOGY)]
    tally = tally_of(nearest)
    return [
        f"{row.Index} is clearly better than climatology at {row.beats:,} of "
        f"{words.count(row.n, 'station')}, {words.ahead([scores['lead'].min()], step)}. "
        f"Its mean skill is {words.percent(row.skill, 1)}."
        for row in tally[tally["n"] > 0].sort_values("skill", ascending=False).itertuples()
    ]


def _verdict(scores: pd.DataFrame, step: str) -> str:
    first = scores.iloc[0]
    if first["n"] < FEWEST_TO_TELL[step]:
        return f"Too few {step}s were held back to tell whether this is better than climatology."
    if np.isnan(first["skill_low"]):
        return "No better than climatology, which was never wrong: the rain did not vary."
    better = scores["lead"][beats_climatology(scores)]
    worse = scores["lead"][(scores["skill_high"] < 0) & (scores["skill"].round(3) < 0)]
    if len(better):
        claim = f"Better than climatology {words.ahead(list(better), step)}"
        if len(worse):
            claim += f" but worse {words.ahead(list(worse), step)}"
        elif len(better) < len(scores):
            claim += " and no better at the other leads"
    else:
        claim = "No better than climatology"
        if len(worse):
            claim += f", and worse {words.ahead(list(worse), step)}"
    shown = scores.loc[better.index[0]] if len(better) else first
    skill, low, high = (
        words.percent(shown[name], 1) for name in ("skill", "skill_low", "skill_high")
    )
    smoothing = ""
    if not len(better) and shown["skill_low"] > 0:
        smoothing = ONLY_SMOOTHING
    return (
        f"{claim}: skill {words.ahead([shown['lead']], step)} is {skill} "
        f"(95% interval {low} to {high}) on {words.count(shown['n'], step)} "
        f"that the model had not seen{_raw(shown) or smoothing}."
    )


def _raw(row: pd.Series) -> str:
    if np.isnan(row.get("raw_guidance_skill", np.nan)):
        return ""
    ours, raw = (words.percent(row[name], 1) for name in ("guided_skill", "raw_guidance_skill"))
    against = f", against {raw} for the raw guidance"
    if row["guided_n"] == row["n"]:
        return against
    return f"; on the {row['guided_n']:,.0f} with guidance it is {ours}{against}"
