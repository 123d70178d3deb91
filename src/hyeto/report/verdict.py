"""The one sentence on whether a model beats climatology."""

from collections.abc import Container, Sequence

import numpy as np
import pandas as pd

from hyeto.report import words

# Fewer cases than this give an interval that is itself too uncertain to rule on.
_FEWEST = {"day": 60, "month": 24}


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
                "This is climatology itself, so it is no better than climatology."
                if (station, model) in as_climatology
                else _verdict(by_model.get_group(model), step)
            )
            sentences.append(f"{subject}: {sentence}" if subject else sentence)
    return sentences


def _verdict(scores: pd.DataFrame, step: str) -> str:
    first = scores.iloc[0]
    if first["n"] < _FEWEST[step]:
        return f"Too few {step}s were held back to tell whether this is better than climatology."
    if np.isnan(first["skill_low"]):
        return "No better than climatology, which was never wrong: it did not rain."
    better, worse = (
        scores["lead"][scores["skill_low"] > 0],
        scores["lead"][scores["skill_high"] < 0],
    )
    if len(better):
        claim = f"Better than climatology {_ahead(list(better), step)}"
        if len(worse):
            claim += f" but worse {_ahead(list(worse), step)}"
        elif len(better) < len(scores):
            claim += " and no better at the other leads"
    else:
        claim = "No better than climatology"
        if len(worse):
            claim += f", and worse {_ahead(list(worse), step)}"
    shown = scores.loc[better.index[0]] if len(better) else first
    skill, low, high = (
        words.percent(shown[name], 1) for name in ("skill", "skill_low", "skill_high")
    )
    return (
        f"{claim}: skill {_ahead([shown['lead']], step)} is {skill} (95% interval {low} to {high}) "
        f"on {words.count(shown['n'], step)} that the model had not seen."
    )


def _ahead(leads: Sequence[int], step: str) -> str:
    """Return, say, "1 to 3 and 5 days ahead"."""
    runs = np.split(leads, np.flatnonzero(np.diff(leads) > 1) + 1)
    *others, last = (f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)
    spans = f"{', '.join(others)} and {last}" if others else last
    return f"{spans} {step}{'' if list(leads) == [1] else 's'} ahead"
