"""What `hyeto score` says, in the terminal and at the top of its report."""

from collections.abc import Sequence

import pandas as pd

from hyeto.report import terminal, verdict, words
from hyeto.report.scores import skill_columns
from hyeto.report.stations import titled
from hyeto.verify.scores import FEWEST_TO_TELL

TITLE = "Issued forecasts scored"


def verdicts(scores: pd.DataFrame, step: str) -> list[str]:
    """Return a sentence per station and model."""
    named = [name for name in ("model", "station") if scores[name].nunique() > 1]
    sentences = []
    for _, own in scores.groupby(["station", "model"], sort=False):
        first = own.iloc[0]
        if first["n"] < FEWEST_TO_TELL[step]:
            sentence = (
                f"The rain is known for {words.count(first['n'], 'forecast')} "
                f"{words.ahead([first['lead']], step)}: too few to tell whether this is better "
                f"than climatology. A verdict takes {FEWEST_TO_TELL[step]}."
            )
        else:
            [sentence] = verdict.verdicts(own, step, ())
        subject = " at ".join(first[named])
        sentences.append(f"{subject}: {sentence}" if subject else sentence)
    return sentences


def board(scores: pd.DataFrame, step: str) -> pd.DataFrame:
    """Return the skill by lead or, for a network, at the first lead. Too few cases show none."""
    shown = {}
    if scores["station"].nunique() > 1:
        scores = scores[scores["lead"] == scores["lead"].min()]
        shown["Station"] = list(scores["station"])
    few = (scores["n"] < FEWEST_TO_TELL[step]).to_numpy()
    shown |= {"Model": list(scores["model"]), f"{step.capitalize()}s ahead": list(scores["lead"])}
    shown["Scored"] = list(scores["n"])
    table = pd.DataFrame(shown | skill_columns(scores.assign(skill=scores["skill"].mask(few))))
    table.loc[few, "Beats climatology?"] = "Too few to tell"
    return table


def extent(hindcast: pd.DataFrame, step: str) -> str:
    span = words.period(hindcast["issued"].min(), hindcast["issued"].max(), step)
    known = hindcast["observed_mm"].count()
    return (
        f"{words.count(len(hindcast), 'forecast')} issued {span}; the rain is known for {known:,}."
    )


def summary(
    scores: pd.DataFrame,
    hindcast: pd.DataFrame,
    step: str,
    sentences: Sequence[str],
    notes: Sequence[str],
) -> str:
    shown = board(scores, step).head(5 * terminal.MOST_LINES)
    return terminal.text(
        f"{titled(TITLE, scores['station'].unique())}: {extent(hindcast, step)}",
        terminal.table(shown.to_dict("list"), left=1 + ("Station" in shown)),
        terminal.lines(sentences),
        terminal.lines(notes, "Note: "),
    )
