"""A study's findings in words and small tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from hyeto.forecasting.protocols import CAUSAL, CLIMATOLOGY, RUN_CAUSALLY
from hyeto.records.record import Record
from hyeto.report import terminal, words
from hyeto.report.stations import MOST_CHARTED, titled, where
from hyeto.verify.claims import CONTRADICTED, HELD, NOT_SHOWN, NOT_TESTED, NSE, ONE_RUN, SAVED

SHUFFLED_FOLDS = "shuffled-folds"
PICKED_ON_FOLDS = "picked-on-folds"
SHUFFLED_ROWS = "shuffled-rows"
ROWS_BY_DATE = "rows-by-date"
PICKED_ON_TEST = "picked-on-test"
MONTHLY_MEANS = "monthly-means"
REPORTED = "reported"
NORMAL = "drifting normal"
ONE_TABLE = "One table"
HONEST = (CAUSAL, CLIMATOLOGY)
CONTROLS = (ROWS_BY_DATE, RUN_CAUSALLY)
ACROSS_STATIONS = (SHUFFLED_ROWS, ROWS_BY_DATE, REPORTED)
"""Protocols that give one score for a whole network."""
METRICS = {"nse": "NSE", "wet_nse": "NSE of rain or no rain", "r2": "r²"}


class Paper(NamedTuple):
    """`reported` holds a model, its lead and its `metric` on the paper's own data, at `site`.

    `step` is what the record is summed to, and `training_share` how the paper split it. The small
    budget takes the last `quick_days` of a daily record.
    """

    credit: str
    site: str
    step: str | None
    reported: Sequence[tuple[str, int | None, float]]
    metric: str = "nse"
    training_share: float | None = None
    tests_in_training: bool = False
    decomposes: bool = False
    has_budget: bool = True
    quick_days: int = 3700


class Study(NamedTuple):
    """What a study found. `tables` are those that it writes, by file stem."""

    name: str
    paper: Paper
    record: Record
    test_from: pd.Timestamp
    tables: Mapping[str, pd.DataFrame]
    notes: Sequence[str]

    @property
    def title(self) -> str:
        return titled(f"The {self.name} study", self.record.stations)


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
    kinds = {MONTHLY_MEANS: "12 values"} | dict.fromkeys(CONTROLS, "control")
    return f"{protocol} ({kinds.get(protocol, 'leaky')})"


def score_columns(scores: pd.DataFrame, metric: str) -> dict[str, list[str]]:
    means = nearest_means(scores, metric)
    stations = (
        means["stations"].astype(str).mask(means["protocol"].isin(ACROSS_STATIONS), words.MISSING)
    )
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

    ends = zip(spelt("low"), spelt("high"), claims["remark"], strict=True)
    return {
        "Claim": list(claims["claim"]),
        "Verdict": list(map(words.capital, claims["verdict"])),
        "Measure": list(map(words.capital, claims["measure"])),
        "Found": spelt("estimate"),
        "95% interval": [remark or f"{low} to {high}" for low, high, remark in ends],
    }


def verdicts(study: Study) -> list[str]:
    """Return the count of claims, the honest score beside the flattered, and any other finding."""
    tables, paper = study.tables, study.paper
    means = nearest_means(tables["scores"], paper.metric).dropna(subset="score")
    sentences = [_tally(tables["claims"]), *_beside_the_papers_way(means, METRICS[paper.metric])]
    if len(plain := where(means, protocol=CLIMATOLOGY)):
        widest = plain["score"].iloc[plain["stations"].argmax()]
        sentences.append(f"On the test years, climatology has {words.number(widest)}.")
        if paper.reported:
            highest = max(score for *_, score in paper.reported)
            sentences[-1] += f" The paper reports up to {highest:g}, on other data."
    if "anova" in tables:
        sentences.append(_about_the_anova(tables["anova"]))
    if "projection" in tables:
        sentences += _about_the_future(tables["projection"])
    return sentences


def _tally(claims: pd.DataFrame) -> str:
    counts = claims["verdict"].value_counts()
    untested = counts.get(NOT_TESTED, 0)
    tally = ", ".join(f"{counts.get(kind, 0)} {kind}" for kind in (HELD, CONTRADICTED, NOT_SHOWN))
    text = f"Of {words.count(len(claims) - untested, 'claim')} tested on these data: {tally}."
    if untested:
        text += f" {untested} more could not be tested."
    if (claims["remark"] == ONE_RUN).any():
        text += " One run gives no interval, so raise --repeats."
    return text


def _beside_the_papers_way(means: pd.DataFrame, metric: str) -> Iterator[str]:
    """Yield a sentence on the first flattered score, and on that of a search on shuffled folds."""
    flattered = means[~means["protocol"].isin([*HONEST, REPORTED])]
    firsts = pd.concat([flattered[:1], where(flattered, protocol=PICKED_ON_FOLDS)[:1]])
    for _, leaky in firsts.drop_duplicates().iterrows():
        honest = where(means, model=leaky["model"], protocol=CAUSAL)["score"]
        if honest.empty:
            continue
        model, protocol, score = leaky["model"], leaky["protocol"], words.number(leaky["score"])
        opening = f"{model} has an honest {metric} of {words.number(honest.iloc[0])}"
        usual = where(flattered, model=CLIMATOLOGY, protocol=protocol)["score"]
        by_date = where(flattered, model=model, protocol=ROWS_BY_DATE)["score"]
        if len(by_date):
            it = "Trained on one table of the stations, it" if leaky["part"] == ONE_TABLE else "It"
            yield (
                f"{opening}. {it} has {score} on shuffled rows "
                f"(leaky), and {words.number(by_date.iloc[0])} on the test years."
            )
        else:
            beside = f", where climatology has {words.number(usual.iloc[0])}" if len(usual) else ""
            yield f"{opening}, and {score} under the protocol {labelled(protocol)}{beside}."


def _about_the_anova(anova: pd.DataFrame) -> str:
    inputs, settings, both = map(words.percent, anova["share_of_forecasts"])
    spread, calibrated, rmse = (
        words.depth(anova[f"{name}_mm"].iloc[0])
        for name in ("forecast_spread", "calibrated_spread", "rmse")
    )
    return (
        f"The searches' answers move a point forecast by {spread} mm ({calibrated} once it is "
        f"calibrated), against an RMSE of {rmse} mm. Of that variance, {inputs} comes from the "
        f"inputs, {settings} from the settings and {both} from both."
    )


def _about_the_future(projection: pd.DataFrame) -> Iterator[str]:
    for _, year in where(projection, month=0).head(MOST_CHARTED).iterrows():
        change, noise = (words.percent(abs(year[name]), 1) for name in ("change", "noise"))
        yield (
            f"For {year['years']} of {year['run']}, {year['model']} projects {change} "
            f"{'more' if year['change'] > 0 else 'less'} rain at {year['station']}, where "
            f"sampling noise is {noise}."
        )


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
    if len(used) < len(whole):
        notes.append(f"It used only {words.period(used.dates[0], used.dates[-1], used.step)}.")
    return notes


def estimate(seconds: float, has_budget: bool = True) -> str:
    """Return how long a full run should take, no more exactly than it is known."""
    size, unit = next(
        (size, unit)
        for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute"))
        if seconds >= 2 * size or unit == "minute"
    )
    count = max(round(float(f"{seconds / size:.2g}")), 1)
    remedy = " --budget and --repeats shorten its searches." if has_budget else ""
    return (
        f"The full study should take about {words.count(count, unit)} on this machine, give or "
        f"take a factor of two.{remedy}"
    )


def summary(study: Study) -> str:
    """Return the text for a terminal."""
    return terminal.text(
        f"{study.title}, tested from {study.test_from:%Y-%m-%d}",
        terminal.table(score_columns(study.tables["scores"], study.paper.metric), left=3),
        terminal.table(claim_columns(study.tables["claims"]), left=3),
        terminal.lines(verdicts(study)),
        terminal.lines(study.notes, "Note: "),
    )
