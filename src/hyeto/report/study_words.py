"""A study's findings in words and small tables."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from hyeto.forecasting.protocols import CAUSAL, CLIMATOLOGY
from hyeto.records.record import Record
from hyeto.report import terminal, words
from hyeto.report.stations import titled, where
from hyeto.verify.claims import CONTRADICTED, HELD, NOT_SHOWN, NSE, SAVED, Claim

PICKED_ON_TEST = "picked-on-test"
MONTHLY_MEANS = "monthly-means"
REPORTED = "reported"
NORMAL = "drifting normal"
HONEST = (CAUSAL, CLIMATOLOGY)
CLAIM_COLUMNS = [*Claim._fields, "verdict"]
METRICS = {"nse": "NSE", "wet_nse": "NSE of rain or no rain", "r2": "r²"}


class Paper(NamedTuple):
    """`reported` holds a model, its lead and its `metric` on the paper's own data, at `site`.

    `step` is what the record is summed to, and `training_share` how the paper split it.
    """

    credit: str
    site: str
    step: str | None
    reported: Sequence[tuple[str, int | None, float]]
    metric: str = "nse"
    training_share: float | None = None


def nearest_means(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return the metric and the skill at the nearest lead, averaged over stations."""
    nearest = scores[(scores["lead"] == scores["lead"].min()).fillna(True)]
    groups = nearest.groupby(["part", "model", "protocol"], sort=False)
    means = groups.agg(
        score=(metric, "mean"), skill=("skill", "mean"), stations=("station", "nunique")
    ).reset_index()
    means = means[~means.duplicated(["model", "protocol", "score"])]
    order = {part: at for at, part in enumerate(means["part"].unique())}
    ranks = means.assign(part=means["part"].map(order), leaky=~means["protocol"].isin(HONEST))
    return means.loc[ranks.sort_values(["part", "leaky"], kind="stable").index]


def labelled(protocol: str) -> str:
    if protocol in (*HONEST, REPORTED):
        return protocol
    return f"{protocol} ({'flattering' if protocol == MONTHLY_MEANS else 'leaky'})"


def score_columns(scores: pd.DataFrame, metric: str) -> dict[str, list[str]]:
    means = nearest_means(scores, metric)
    stations = means["stations"].astype(str).mask(means["protocol"] == REPORTED, words.MISSING)
    return {
        "Part": list(means["part"].mask(means["part"].duplicated(), "")),
        "Model": list(means["model"]),
        "Protocol": list(map(labelled, means["protocol"])),
        **({"Stations": list(stations)} if means["stations"].max() > 1 else {}),
        METRICS[metric]: [words.number(score, 3) for score in means["score"]],
        "Skill": [words.percent(skill, 1) for skill in means["skill"]],
    }


def claim_columns(claims: pd.DataFrame) -> dict[str, list[str]]:
    def spelt(column: str) -> list[str]:
        return [
            words.percent(value, 1)
            if measure == SAVED
            else words.number(value, 2 if measure == NSE else 4)
            for value, measure in zip(claims[column], claims["measure"], strict=True)
        ]

    ends = zip(spelt("low"), spelt("high"), strict=True)
    return {
        "Claim": list(claims["claim"]),
        "Verdict": list(map(words.capital, claims["verdict"])),
        "Measure": list(map(words.capital, claims["measure"])),
        "Found": spelt("estimate"),
        "95% interval": [low if low == words.MISSING else f"{low} to {high}" for low, high in ends],
    }


def verdicts(
    paper: Paper, scores: pd.DataFrame, claims: pd.DataFrame, others: Mapping[str, pd.DataFrame]
) -> list[str]:
    """Return the count of claims, the first model's score under two protocols, and any ANOVA."""
    counts = claims["verdict"].value_counts()
    tally = ", ".join(f"{counts.get(kind, 0)} {kind}" for kind in (HELD, CONTRADICTED, NOT_SHOWN))
    sentences = [f"Of {words.count(len(claims), 'claim')} tested on these data: {tally}."]

    means = nearest_means(scores, paper.metric).dropna(subset="score")
    flattered = means[~means["protocol"].isin([*HONEST, REPORTED])]
    if len(flattered):
        leaky = flattered.iloc[0]
        honest = where(means, part=leaky["part"], model=leaky["model"], protocol=CAUSAL)
        usual = where(flattered, model=CLIMATOLOGY, protocol=leaky["protocol"])["score"]
        beside = f", where climatology has {words.number(usual.iloc[0])}" if len(usual) else ""
        if len(honest):
            sentences.append(
                f"{leaky['model']} has an honest {METRICS[paper.metric]} of "
                f"{words.number(honest['score'].iloc[0])}, and {words.number(leaky['score'])} "
                f"under the protocol {labelled(leaky['protocol'])}{beside}."
            )
    if len(plain := where(means, protocol=CLIMATOLOGY)):
        widest = plain["score"].iloc[plain["stations"].argmax()]
        sentences.append(
            f"On the test years, climatology has {words.number(widest)}. "
            f"The paper reports up to {max(row[2] for row in paper.reported):g}, on other data."
        )
    if "anova" in others:
        anova = others["anova"]
        inputs, settings, both = map(words.percent, anova["share_of_forecasts"])
        spread, rmse = map(words.depth, anova[["forecast_spread_mm", "rmse_mm"]].iloc[0])
        sentences.append(
            f"The searches' answers move a forecast by {spread} mm, against an RMSE of {rmse} mm. "
            "Of that variance, "
            f"{inputs} comes from the inputs, {settings} from the settings and {both} from both."
        )
    return sentences


def small_budget(used: Record, whole: Record) -> list[str]:
    notes = [
        "This is the small budget, and --full runs the whole experiment. A claim that is not "
        "shown may still be true."
    ]
    if used.stations != whole.stations:
        notes.append(
            f"Of {len(whole.stations):,} stations it used the fullest: {', '.join(used.stations)}. "
            "Choose others with --station."
        )
    return notes


def estimate(seconds: float) -> str:
    """Return how long a full run should take, no more exactly than it is known."""
    size, unit = next(
        (size, unit)
        for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute"))
        if seconds >= 2 * size or unit == "minute"
    )
    count = max(round(float(f"{seconds / size:.2g}")), 1)
    return (
        f"The full study should take about {words.count(count, unit)} on this machine, give or "
        "take a factor of three. Ctrl-C stops it; --budget and --repeats shorten its searches."
    )


def summary(
    name: str,
    paper: Paper,
    record: Record,
    test_from: pd.Timestamp,
    tables: Mapping[str, pd.DataFrame],
    sentences: Sequence[str],
    notes: Sequence[str],
) -> str:
    """Return the text for a terminal."""
    return terminal.text(
        f"{titled(f'The {name} study', record.stations)}, tested from {test_from:%Y-%m-%d}",
        terminal.table(score_columns(tables["scores"], paper.metric), left=3),
        terminal.table(claim_columns(tables["claims"]), left=3),
        terminal.lines(sentences),
        terminal.lines(notes, "Note: "),
    )
