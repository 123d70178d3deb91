"""A basin's rain through the years, above the coverage that it rests on."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyeto.core.arrays import FloatArray
from hyeto.records.record import RAIN, Record
from hyeto.report.charts.axes import date_ticks, in_percent
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, GREY, WIDE, new_figure

_MOST_DAYS = 1100


def rain_and_coverage(basins: Record, coverage: FloatArray, areas_km2: FloatArray) -> Chart:
    """Chart the rain and coverage of all the basins together, by month in a long record."""
    rain, shares = basins.data[RAIN].data, areas_km2 / areas_km2.sum()
    data = pd.DataFrame({RAIN: rain @ shares, "coverage": coverage @ shares}, basins.dates)
    step = basins.step
    if step == "day" and len(data) > _MOST_DAYS:
        months, step = data.resample("MS"), "month"
        whole = months[RAIN].count() == months[RAIN].count().index.days_in_month
        data = months.mean().assign(**{RAIN: months[RAIN].sum().where(whole)})

    def draw() -> Figure:
        figure = new_figure(WIDE, 3)
        above, below = figure.subplots(2, sharex=True, height_ratios=[2, 1])
        above.fill_between(data.index, data[RAIN], step="mid", color=BLUE, linewidth=0)
        above.set(ylabel=f"Rain (mm a {step})", ylim=(0, None))
        below.plot(data.index, data["coverage"], color=GREY, drawstyle="steps-mid", linewidth=0.9)
        below.set(ylabel="Coverage", ylim=(0, 1.05), xmargin=0)
        in_percent(below.yaxis)
        below.set_yticks(np.linspace(0, 1, 3))
        date_ticks(below, data.index)
        for axes in above, below:
            axes.grid(axis="y")
        return figure

    caption = "Where coverage is low, fewer gauges stand for the area, and its rain is less sure."
    title = "Rain and coverage" + ", all basins together" * (len(shares) > 1)
    return Chart("rain-and-coverage", caption, draw, data.reset_index(names="date"), title)
