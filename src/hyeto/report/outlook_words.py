"""A seasonal outlook in sentences and in the columns of a table."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from hyeto.forecasting.seasonal.issuing import Issued
from hyeto.forecasting.seasonal.years import TOO_DRY, TOO_SHORT
from hyeto.records.beyond.cpt_writing import is_grid
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.stations import titled
from hyeto.verify.terciles import CHANCES

CATEGORIES = ["Below normal", "Near normal", "Above normal"]
LEANS_FROM = 0.375
"""The chance from which a category is called the likeliest; it rounds to 40%."""
_PROMISING_RPSS = 0.05


def title(record: Record) -> str:
    if is_grid(record):
        return f"Seasonal rain outlook for {len(record.stations):,} grid cells"
    return titled("Seasonal rain outlook", record.stations)


def when(issued: Issued) -> str:
    return issued.season.in_words(int(issued.outlook["year"].iloc[0]))


def leaning(rows: pd.DataFrame) -> np.ndarray:
    """Return each row's likeliest category, or -1 if none stands out."""
    chances = np.nan_to_num(rows[CHANCES].to_numpy())
    return np.where(chances.max(axis=1) >= LEANS_FROM, chances.argmax(axis=1), -1)


def headline(issued: Issued) -> str:
    rows, leans = issued.outlook, leaning(issued.outlook)
    if len(rows) > 1:
        counts = {
            f"{name.lower()} is likeliest": np.sum(leans == at)
            for at, name in enumerate(CATEGORIES)
        }
        counts["no category stands out"] = np.sum((leans < 0) & (rows["masked"] == ""))
        counts["the season is too dry to divide in three"] = np.sum(rows["masked"] == TOO_DRY)
        counts["the record is too short"] = np.sum(rows["masked"] == TOO_SHORT)
        parts = [f"{text} at {count:,}" for text, count in counts.items() if count]
        return f"{when(issued)}, of {len(rows):,} places: {'; '.join(parts)}."
    row = rows.iloc[0]
    lower, upper = words.depth(row["lower_mm"]), words.depth(row["upper_mm"])
    if row["masked"]:
        return f"{when(issued)} is usually too dry to divide into below, near and above normal."
    if leans[0] < 0:
        return f"{when(issued)}: no category stands out. Normal is {lower} to {upper} mm."
    amount = [f"under {lower}", f"{lower} to {upper}", f"over {upper}"][leans[0]]
    return (
        f"{when(issued)}: {CATEGORIES[leans[0]].lower()} rain ({amount} mm) is likeliest, with a "
        f"chance of {words.chance(row[CHANCES[leans[0]]])} against the usual 33%."
    )


def verdict(issued: Issued) -> str:
    """Say how far to trust the outlook. One made early is no better than a later one would be."""
    early = issued.early
    if early and issued.overall["rpss_low"] <= 0 < early["rpss_low"]:
        early = None
    season, scores = issued.season, early or issued.overall
    if not scores["n"]:
        dry = (issued.outlook["masked"] == TOO_DRY).all()
        why = "too dry for terciles" if dry else "the record is too short to hindcast"
        return f"{season}: {why}, so there is no skill score."
    rpss = "RPSS over all places" if len(issued.skill) > 1 else "RPSS"
    if issued.blind:
        return (
            f"{season}: This is climatology itself, since no predictor is in yet. With them, "
            f"{rpss} is {rpss_in_words(scores)}."
        )
    lead = f" {issued.outlook['lead'].iloc[0]} months ahead" if early else ""
    sentences = [
        f"{season}: {rpss_claim(scores)}{lead}: {rpss} is {rpss_in_words(scores)}, each forecast "
        "from earlier ones."
    ]
    if np.isfinite(scores["roc_below"] + scores["roc_above"]):
        below, above = (words.number(scores[f"roc_{side}"]) for side in ("below", "above"))
        sentences.append(
            f"ROC area is {below} for below and {above} for above normal, and the reliability "
            f"error is {words.number(scores['reliability'], 3)}."
        )
    if issued.unskilled:
        where = f" at the {issued.unskilled:,} with no skill" if len(issued.skill) > 1 else ""
        sentences.append(f"The chances{where} are a third each.")
    if early:
        nearer = rpss_in_words(issued.overall)
        sentences.append(f"The hindcasts shown are 1 month ahead, where {rpss} is {nearer}.")
    return " ".join(sentences)


def rpss_claim(scores: Mapping[str, float]) -> str:
    if np.isnan(scores["rpss_low"]):
        return "Too few years to tell whether this is better than climatology"
    if scores["rpss_low"] > 0:
        return "Better than climatology"
    return f"{'Perhaps no' if scores['rpss'] >= _PROMISING_RPSS else 'No'} better than climatology"


def rpss_in_words(scores: Mapping[str, float]) -> str:
    """Return, say, "0.15 (95% interval 0.04 to 0.26) on 24 years"."""
    rpss, low, high = (words.number(scores[name]) for name in ("rpss", "rpss_low", "rpss_high"))
    interval = "" if np.isnan(scores["rpss_low"]) else f" (95% interval {low} to {high})"
    return f"{rpss}{interval} on {words.count(int(scores['n']), 'year')}"


def tercile_columns(rows: pd.DataFrame, stations: bool) -> dict[str, list[str]]:
    """Return each row's season, its three chances and its limits."""
    columns = {"Station": station_names(rows)} if stations else {}
    columns["Season"] = (rows["season"] + " " + rows["year"].astype("str")).tolist()
    for category, chance in zip(CATEGORIES, CHANCES, strict=True):
        columns[category.split()[0]] = _chances(rows[chance])
    return columns | {"Normal is": ranges(rows["lower_mm"], rows["upper_mm"], words.depth, " mm")}


def outlook_columns(rows: pd.DataFrame, stations: bool) -> dict[str, list[str]]:
    columns = tercile_columns(rows, stations)
    columns["80% range"] = ranges(rows["q10"], rows["q90"], words.depth, " mm")
    columns["SPI"] = [words.number(value, 1) for value in rows["spi"]]
    for name in rows.filter(regex="^p_over_"):
        depth = name.removeprefix("p_over_").removesuffix("mm")
        columns[f"Over {depth} mm"] = _chances(rows[name])
    if "wet_days" in rows:
        whole = partial(words.number, decimals=0)
        columns["Wet days"] = ranges(rows["wet_days_low"], rows["wet_days_high"], whole)
    if (rows["masked"] != "").any():
        columns["Masked"] = rows["masked"].tolist()
    return columns


def ranges(
    lows: pd.Series, highs: pd.Series, shown: Callable[[float], str], unit: str = ""
) -> list[str]:
    return [
        words.MISSING if pd.isna(low) else f"{shown(low)} to {shown(high)}{unit}"
        for low, high in zip(lows, highs, strict=True)
    ]


def _chances(column: pd.Series) -> list[str]:
    return [words.MISSING if pd.isna(p) else words.chance(p) for p in column]


def station_names(rows: pd.DataFrame) -> list[str]:
    return (
        rows["name"] + " (" + rows["station"] + ")" if "name" in rows else rows["station"]
    ).tolist()
