"""The figures of a seasonal outlook and of its hindcasts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hyeto.distribution import LEVELS, QUANTILES
from hyeto.records.beyond.cpt_writing import is_grid
from hyeto.records.beyond.positions import positions_of
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts.axes import diagonal, in_percent, key_above
from hyeto.report.charts.maps import SKILL, Scale, value_map
from hyeto.report.outlook_words import CATEGORIES, leaning
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, INK, ORANGE, WIDE, new_axes
from hyeto.verify.terciles import CHANCES, categories, reliability_curve, roc_curve

_COLOURS = [ORANGE, "#c3cad1", BLUE]
_DRY_TO_WET = LinearSegmentedColormap.from_list(
    "dry to wet", ["#7a2f00", "#f0a868", "white", "#6aa9d8", "#0b3a66"]
)
_MOST_ON_THE_MAP = 0.7


def chance_bars(row: pd.Series) -> Chart:
    lower, upper = words.depth(row["lower_mm"]), words.depth(row["upper_mm"])
    amounts = [f"under {lower} mm", f"{lower} to {upper} mm", f"over {upper} mm"]
    data = pd.DataFrame({"category": CATEGORIES, "chance": row[CHANCES].to_numpy(float)})

    def draw() -> Figure:
        figure, axes = new_axes(ylabel="Chance")
        labels = [f"{name}\n{amount}" for name, amount in zip(CATEGORIES, amounts, strict=True)]
        bars = axes.bar(labels, data["chance"], 0.7, color=_COLOURS)
        axes.axhline(1 / 3, color=INK, linewidth=0.8, linestyle="--", zorder=0.9)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.bar_label(bars, list(map(words.chance, data["chance"])), padding=3, size=11, bbox=box)
        axes.set_ylim(0, max(0.6, 1.15 * data["chance"].max()))
        axes.tick_params(axis="x", length=0, labelsize=7)
        in_percent(axes.yaxis)
        return figure

    caption = f"Each category came one year in three in {row['base']}, which is the dashed line."
    return Chart("chances", caption, draw, data, "The three chances")


def exceedance_curve(row: pd.Series) -> Chart:
    data = pd.DataFrame({"total_mm": row[QUANTILES].to_numpy(float), "chance": 1 - LEVELS})

    def draw() -> Figure:
        figure, axes = new_axes("Total (mm)", "Chance of more")
        axes.axvspan(row["lower_mm"], row["upper_mm"], color=_COLOURS[1], alpha=0.4, linewidth=0)
        axes.plot(data["total_mm"], data["chance"], color=BLUE)
        axes.set_ylim(0, 1)
        in_percent(axes.yaxis)
        return figure

    caption = "Find the total that you need, and read off its chance. The grey band is near normal."
    return Chart("exceedance", caption, draw, data, "The chance of passing any total")


def tercile_map(record: Record, rows: pd.DataFrame) -> Chart:
    rows, leans = rows.set_index("station"), leaning(rows)
    lean = (rows[CHANCES].max(axis=1) - 1 / 3) * np.select([leans == 0, leans == 2], [-1, 1], 0)
    reach = _MOST_ON_THE_MAP - 1 / 3
    scale = Scale("Below normal  ←  chance  →  above normal", _DRY_TO_WET, (-reach, reach))
    caption = (
        "Orange is a lean toward below normal, and blue toward above. White is no lean either way, "
        "and grey is too dry or too short a record."
    )
    chart = value_map(
        _with_cells(record),
        lean.rename("lean"),
        scale,
        name="map",
        title="The likeliest category",
        caption=caption,
    )

    def draw() -> Figure:
        figure, chances = chart.draw(), np.array([0.7, 0.55, 0.4, 0.4, 0.55, 0.7])
        ticks = (chances - 1 / 3) * np.repeat([-1, 1], 3)
        figure.axes[-1].set_xticks(ticks, list(map(words.percent, chances)))
        return figure

    return replace(chart, draw=draw, data=chart.data.join(rows[CHANCES], on="station"))


def rpss_map(record: Record, skill: pd.DataFrame) -> Chart:
    caption = "RPSS of the hindcasts. Blue is better than a third each, and orange is worse."
    scale, rpss = SKILL._replace(label="RPSS", percent=False), skill.set_index("station")["rpss"]
    return value_map(
        _with_cells(record),
        rpss,
        scale,
        name="map-rpss",
        title="Where it has skill",
        caption=caption,
    )


def hindcast_bars(scored: pd.DataFrame) -> Chart:
    data = scored[["year", *CHANCES, "observed_mm"]].assign(category=_categories(scored))

    def draw() -> Figure:
        figure, axes = new_axes(ylabel="Chance", width=WIDE, height=2.4)
        chances = data[CHANCES].to_numpy()
        tops = chances.cumsum(axis=1)
        for name, colour, chance, top in zip(CATEGORIES, _COLOURS, chances.T, tops.T, strict=True):
            axes.bar(data["year"], chance, 0.85, top - chance, color=colour, label=name.split()[0])
        middles = (tops - chances / 2)[np.arange(len(data)), data["category"]]
        size = np.clip(900 / len(data), 4, 22)
        axes.scatter(
            data["year"], middles, size, "white", edgecolors=INK, lw=0.6, label="What came"
        )
        axes.set(ylim=(0, 1), xmargin=0.01)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        in_percent(axes.yaxis)
        key_above(axes, 4)
        return figure

    caption = "The chances that would have been issued each year. Dots in tall parts are successes."
    return Chart("hindcasts", caption, draw, data, "Past years, forecast the same way")


def roc_diagram(scored: pd.DataFrame) -> Chart:
    data = _curves(scored, roc_curve, ["false_alarm_rate", "hit_rate"])
    caption = (
        "ROC curves. Above the dashed line, higher chances went to the years that earned them."
    )
    axes = "False alarm rate", "Hit rate"
    return Chart("roc", caption, lambda: _draw(data, *axes), data, "Does it tell the years apart?")


def reliability_diagram(scored: pd.DataFrame) -> Chart:
    data = _curves(scored, reliability_curve, ["chance", "observed_share", "n"])
    caption = (
        "Reliability diagram. Chances that mean what they say lie on the dashed line. Larger dots "
        "hold more forecasts."
    )
    axes = "Forecast chance", "How often it came"
    return Chart(
        "reliability", caption, lambda: _draw(data, *axes), data, "Do the chances come true?"
    )


def _with_cells(record: Record) -> Record:
    """Give a grid's points their cells as outlines, so that its map is filled."""
    if not is_grid(record):
        return record
    north, east = positions_of(record)
    high, wide = (np.median(np.diff(np.unique(axis))) / 2 for axis in (north, east))
    cells = shapely.box(east - wide, north - high, east + wide, north + high)
    return replace(record, outlines=dict(zip(record.stations, cells, strict=True)))


def _categories(scored: pd.DataFrame) -> np.ndarray:
    return categories(scored["observed_mm"].to_numpy(), scored[["lower_mm", "upper_mm"]].to_numpy())


def _curves(scored: pd.DataFrame, curve: Callable[..., tuple], columns: list[str]) -> pd.DataFrame:
    category, frames = _categories(scored), []
    for side in (0, 2):
        points = curve(scored[CHANCES[side]].to_numpy(), category == side)
        frames.append(
            pd.DataFrame(dict(zip(columns, points, strict=True))).assign(category=CATEGORIES[side])
        )
    return pd.concat(frames).drop_duplicates()


def _draw(curves: pd.DataFrame, xlabel: str, ylabel: str) -> Figure:
    figure, axes = new_axes(xlabel, ylabel, height=2.9)
    diagonal(axes, 0, 1)
    for name, colour in zip(CATEGORIES[::2], _COLOURS[::2], strict=True):
        own = curves[curves["category"] == name]
        x, y = own.iloc[:, 0], own.iloc[:, 1]
        axes.plot(
            x, y, color=colour, label=name, clip_on=False, linewidth=0.8 if "n" in own else 1.3
        )
        if "n" in own:
            axes.scatter(x, y, 6 + 70 * own["n"] / curves["n"].max(), colour, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    in_percent(axes.xaxis)
    in_percent(axes.yaxis)
    key_above(axes, 2)
    return figure
