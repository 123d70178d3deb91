"""A seasonal outlook in sentences and in the columns of a table."""

import numpy as np
import pandas as pd

from hyeto.forecasting.seasonal.issuing import Issued
from hyeto.forecasting.seasonal.runs import CHANCES
from hyeto.forecasting.seasonal.years import TOO_DRY, TOO_SHORT
from hyeto.records.beyond.cpt_writing import is_grid
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.stations import titled

CATEGORIES = ["Below normal", "Near normal", "Above normal"]
LEANS_FROM = 0.375
"""The chance from which a category is called the likeliest; it rounds to 40%."""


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
    scores, skill = issued.overall, issued.skill["rpss"]
    if not scores["n"]:
        dry = (issued.outlook["masked"] == TOO_DRY).all()
        why = "too dry for terciles" if dry else "the record is too short to hindcast"
        return f"{issued.season}: {why}, so there is no skill score."
    rpss, low, high = (words.number(scores[name]) for name in ("rpss", "rpss_low", "rpss_high"))
    if np.isnan(scores["rpss_low"]):
        claim, interval = "Too few years to tell whether this is better than climatology", ""
    else:
        claim = (
            "Better than climatology" if scores["rpss_low"] > 0 else "No better than climatology"
        )
        if scores["rpss_low"] <= 0 and scores["rpss"] >= 0.05:
            claim = "Perhaps no better than climatology"
        interval = f" (95% interval {low} to {high})"
    below, above = (words.number(scores[f"roc_{side}"]) for side in ("below", "above"))
    checks = (
        f" ROC area is {below} for below and {above} for above normal, and the reliability error "
        f"is {words.number(scores['reliability'], 3)}."
    )
    thirds = ""
    if (skill <= 0).any():
        where = f" at the {(skill <= 0).sum():,} with no skill" if len(skill) > 1 else ""
        thirds = f" The chances{where} are a third each."
    return (
        f"{issued.season}: {claim}: RPSS{' over all places' * (len(skill) > 1)} is {rpss}"
        f"{interval} on {words.count(int(scores['n']), 'year')}, each forecast from earlier ones."
        f"{'' if words.MISSING in (below, above) else checks}{thirds}"
    )


def outlook_columns(rows: pd.DataFrame, stations: bool) -> dict[str, list[str]]:
    def chances(column: str) -> list[str]:
        return [words.MISSING if pd.isna(p) else words.chance(p) for p in rows[column]]

    def between(low: str, high: str, unit: str = " mm") -> list[str]:
        shown = words.depth if unit else lambda days: words.number(days, 0)
        pairs = zip(rows[low], rows[high], strict=True)
        return [
            words.MISSING if pd.isna(a) else f"{shown(a)} to {shown(b)}{unit}" for a, b in pairs
        ]

    columns = {"Station": station_names(rows)} if stations else {}
    columns["Season"] = (rows["season"] + " " + rows["year"].astype("str")).tolist()
    columns |= {name.split()[0]: chances(p) for name, p in zip(CATEGORIES, CHANCES, strict=True)}
    columns["Normal is"] = between("lower_mm", "upper_mm")
    columns["80% range"] = between("q10", "q90")
    columns["SPI"] = [words.number(value, 1) for value in rows["spi"]]
    for name in rows.filter(regex="^p_over_"):
        columns[f"Over {name.removeprefix('p_over_').removesuffix('mm')} mm"] = chances(name)
    if "wet_days" in rows:
        columns["Wet days"] = between("wet_days_low", "wet_days_high", "")
    if (rows["masked"] != "").any():
        columns["Masked"] = rows["masked"].tolist()
    return columns


def station_names(rows: pd.DataFrame) -> list[str]:
    return (
        rows["name"] + " (" + rows["station"] + ")" if "name" in rows else rows["station"]
    ).tolist()
