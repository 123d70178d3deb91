"""Results as plain text."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from hyeto.report import words

MOST_LINES = 12
"""Longer lists of stations, verdicts or notes are cut short; the files hold them all."""
_MOST_STATIONS = 60


def text(*blocks: str) -> str:
    """Join the blocks that are not empty, with no character that a terminal would act on."""
    joined = "\n\n".join(filter(None, blocks)).replace(words.MINUS, "-").replace(words.MISSING, "-")
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in joined)


def lines(sentences: Sequence[str], prefix: str = "") -> str:
    shown = [prefix + sentence for sentence in sentences[:MOST_LINES]]
    if len(sentences) > MOST_LINES:
        shown.append(f"... and {len(sentences) - MOST_LINES:,} more.")
    return "\n".join(shown)


def table(columns: Mapping[str, Iterable[object]], left: int = 1) -> str:
    """Lay out columns of text, the first `left` of them flush left and the rest flush right."""
    laid = []
    for place, (header, cells) in enumerate(columns.items()):
        cells = [header, *map(str, cells)]
        width = max(map(len, cells))
        laid.append([cell.ljust(width) if place < left else cell.rjust(width) for cell in cells])
    return textwrap.indent(
        "\n".join("   ".join(row).rstrip() for row in zip(*laid, strict=True)), "  "
    )


def station_table(columns: Mapping[str, Iterable[object]], left: int = 1) -> str:
    """Lay out a table with a row per station or basin, and say so if it is cut short."""
    whole = {header: list(cells) for header, cells in columns.items()}
    more = max(map(len, whole.values())) - _MOST_STATIONS
    shown = table({header: cells[:_MOST_STATIONS] for header, cells in whole.items()}, left)
    return f"{shown}\n  ... and {more:,} more." if more > 0 else shown


def forecast_table(forecast: pd.DataFrame, step: str, wet_mm: float) -> str:
    """Return the chance, the likely amount and the range; for a network, at the first lead."""
    columns: dict[str, Iterable[object]] = {}
    if forecast["station"].nunique() > 1:
        forecast = forecast[forecast["lead"] == 1]
        columns["Station"] = forecast["station"]
    ranges = zip(forecast["q10"], forecast["q90"], strict=True)
    columns |= {
        "Date": forecast["date"].dt.strftime("%Y-%m-%d %a" if step == "day" else "%Y-%m"),
        f"Chance of rain ({wet_mm:g} mm or more)": map(words.chance, forecast["p_wet"]),
        "Likely (median)": [f"{words.depth(depth)} mm" for depth in forecast["q50"]],
        "Average": [f"{words.depth(depth)} mm" for depth in forecast["mean_mm"]],
        "80% range": [f"{words.depth(low)} to {words.depth(high)} mm" for low, high in ranges],
    }
    for name in forecast.filter(regex="^p_over_"):
        header = f"Over {name.removeprefix('p_over_').removesuffix('mm')} mm"
        columns[header] = map(words.chance, forecast[name])
    return station_table(columns, left=2) if "Station" in columns else table(columns)


def leaderboard(scores: pd.DataFrame, step: str) -> str:
    """Return the models, best first, with skill at the nearest leads, averaged over stations."""
    skill = scores.groupby(["model", "lead"], sort=False)["skill"].mean().unstack()
    skill = skill.loc[skill.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    nearest = scores[scores["lead"] == 1].groupby("model")[["nse", "rmse"]].mean().loc[skill.index]
    columns: dict[str, Iterable[object]] = {"Model": skill.index}
    for lead in skill.columns[:3]:
        columns[f"Skill, {step} {lead}"] = [words.percent(share, 1) for share in skill[lead]]
    columns[f"NSE, {step} 1"] = [words.number(value, 3) for value in nearest["nse"]]
    columns[f"RMSE, {step} 1"] = [f"{words.number(value)} mm" for value in nearest["rmse"]]
    return table(columns)
