"""Whether the forecast's chances and ranges mean what they say."""

from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyeto.core.errors import InputError
from hyeto.report.charts.axes import diagonal, in_percent
from hyeto.report.charts.rows import Which, one_model
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, INK, MID_BLUE, new_axes

_BINS = 10
_FEWEST_IN_A_BIN = 20


def reliability_diagram(
    hindcast: pd.DataFrame, wet_mm: float = 1.0, **which: Unpack[Which]
) -> Chart:
    """How often at least `wet_mm` fell, against the chance that was forecast."""
    rows = one_model(hindcast, **which)
    data = (
        rows.assign(wet=rows["observed_mm"] >= wet_mm)
        .groupby(np.minimum(np.floor(rows["p_wet"] * _BINS), _BINS - 1))
        .agg(p_wet=("p_wet", "mean"), observed_share=("wet", "mean"), n=("wet", "size"))
        .reset_index(drop=True)
    )

    def draw() -> Figure:
        figure, axes = new_axes("Forecast chance of rain", "How often it rained")
        diagonal(axes, 0, 1)
        x, y = data["p_wet"], data["observed_share"]
        area = 10 + 70 * data["n"] / data["n"].max()
        enough = data["n"] >= _FEWEST_IN_A_BIN
        axes.plot(x[enough], y[enough], color=BLUE, linewidth=0.9)
        fill = np.where(enough, BLUE, "white")
        axes.scatter(x, y, area, fill, edgecolor=BLUE, lw=0.7, zorder=3, clip_on=False)
        axes.set(xlim=(0, 1), ylim=(0, 1))
        in_percent(axes.xaxis)
        in_percent(axes.yaxis)
        return figure

    caption = (
        f"Reliability diagram. When the forecast says 30%, at least {wet_mm:g} mm should fall 3 "
        "times in 10, which puts the dots on the dashed line. Dots below it mean that rain was "
        "forecast too readily. Larger dots hold more forecasts; hollow ones, too few to judge."
    )
    return Chart("reliability", caption, draw, data, "Do the chances come true?")


def pit_histogram(hindcast: pd.DataFrame, **which: Unpack[Which]) -> Chart:
    """Where the rain fell within each forecast: the probability integral transform."""
    if "pit" not in hindcast:
        raise InputError("The table has no pit column. Pass the result's .verification table.")
    pit = one_model(hindcast, **which)["pit"].dropna()
    counts, edges = np.histogram(pit.clip(0, 1), _BINS, (0, 1))
    n = max(len(pit), 1)
    data = pd.DataFrame({"from": edges[:-1], "to": edges[1:], "n": counts, "share": counts / n})

    def draw() -> Figure:
        figure, axes = new_axes("Where the rain fell within the forecast", "Share of forecasts")
        even = 1 / _BINS
        luck = 1.96 * np.sqrt(even * (1 - even) / n)
        axes.bar(data["from"] + even / 2, data["share"], 0.92 * even, color=MID_BLUE)
        axes.axhspan(max(0, even - luck), even + luck, color=INK, alpha=0.12, linewidth=0)
        axes.axhline(even, color=INK, linewidth=0.8, linestyle="--")
        axes.set(xlim=(0, 1), ylim=(0, max(0.16, 1.1 * data["share"].max())))
        axes.set_xticks([0.05, 0.5, 0.95], ["Driest", "Middle", "Wettest"])
        in_percent(axes.yaxis)
        return figure

    caption = (
        "PIT histogram. Each forecast is cut into ten equally likely parts, so the rain should "
        "land in each a tenth of the time, give or take the grey band. Tall bars at both ends "
        "mean that the ranges are too narrow; tall bars on the right, that they are too dry."
    )
    return Chart("pit", caption, draw, data, "Are the ranges the right width?")
