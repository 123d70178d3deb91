"""What `hyeto score` says, in the terminal and at the top of its report."""

import pandas as pd

from hyeto.forecasting.archive.outlooks import pooled_scores
from hyeto.report import terminal, verdict, words
from hyeto.report.outlook_words import rpss_claim, rpss_in_words, tercile_columns
from hyeto.report.scores import skill_columns
from hyeto.verify.scores import FEWEST_TO_TELL
from hyeto.verify.significance import FEWEST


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


def extent(hindcast: pd.DataFrame, what: str, step: str) -> str:
    span = words.period(hindcast["issued"].min(), hindcast["issued"].max(), step)
    known = hindcast["observed_mm"].count()
    return f"{words.count(len(hindcast), what)} issued {span}; the rain is known for {known:,}."


def outlook_verdict(hindcast: pd.DataFrame) -> str:
    """Return one sentence on all the stations and seasons together."""
    scores = pooled_scores(hindcast)
    years = words.count(int(scores["n"]), "year")
    if scores["n"] < FEWEST:
        return (
            f"Outlooks: the rain is known for {years}: too few to tell whether they are better "
            f"than climatology. A verdict takes {FEWEST}."
        )
    return (
        f"Outlooks: {rpss_claim(scores)}: RPSS over all stations and seasons is "
        f"{rpss_in_words(scores)}."
    )


def latest_outlooks(hindcast: pd.DataFrame) -> pd.DataFrame:
    """Return the last outlooks beside what came, those whose season has ended first."""
    rows = hindcast.assign(ended=hindcast["observed_mm"].notna())
    rows = rows.sort_values(["ended", "issued"], ascending=False).head(terminal.MOST_LINES)
    shown = tercile_columns(rows, hindcast["station"].nunique() > 1)
    shown["Months ahead"] = list(rows["lead"])
    return pd.DataFrame(shown | {"Measured (mm)": list(map(words.depth, rows["observed_mm"]))})


def as_text(table: pd.DataFrame) -> str:
    shown = table.head(5 * terminal.MOST_LINES).to_dict("list")
    return terminal.table(shown, left=1 + ("Station" in table))
