"""A basin's rain through the years, above the coverage that it rests on."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyeto.core.arrays import FloatArray
from hyeto.records.record import RAIN, Record
from hyeto.report.charts.axes import date_ticks, in_percent
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, PALE_BLUE, WIDE, new_figure

_MOST_DAYS = 1100
_LEAST_AREA = 0.8


def rain_and_coverage(basins: Record, coverage: FloatArray, areas_km2: FloatArray) -> Chart:
    """Chart the rain and coverage of all the basins together, by month in a long record."""
    rain, shares = basins.data[RAIN].data, areas_km2 / areas_km2.sum()
    known = np.isfinite(rain) @ shares
    mean = np.nan_to_num(rain) @ shares / np.where(known >= _LEAST_AREA, known, np.nan)
    data = pd.DataFrame({RAIN: mean, "coverage": coverage @ shares}, basins.dates)
    step = basins.step
    if step == "day" and len(data) > _MOST_DAYS:
        months, step = data.resample("MS"), "month"
        days = months[RAIN].count()
        totals = months[RAIN].sum().where(days == days.index.days_in_month)
        data = months.mean().assign(**{RAIN: totals})

    def draw() -> Figure:
        figure = new_figure(WIDE, 3)
        above, below = figure.subplots(2, sharex=True, height_ratios=[2, 1])
        # Each value spans its whole step, beside a gap too.
        ends = data.index.shift(freq="D" if step == "day" else "MS")
        x, levels = np.column_stack([data.index, ends]).ravel(), data.loc[data.index.repeat(2)]
        above.fill_between(x, levels[RAIN], color=BLUE, linewidth=0)
        above.set(ylabel=f"Rain (mm a {step})", ylim=(0, None))
        below.fill_between(x, levels["coverage"], color=PALE_BLUE, linewidth=0)
        below.set(ylabel="Coverage", ylim=(0, 1.05), xmargin=0)
        in_percent(below.yaxis)
        below.set_yticks(np.linspace(0, 1, 3))
        date_ticks(below, data.index)
        for axes in above, below:
            axes.grid(axis="y")
        return figure

    caption = "Where coverage is low, fewer gauges stand for the area, and its rain is less sure."
    title = "Rain and coverage"
    if len(shares) > 1:
        title += ", all basins together"
        caption += f" The rain is blank where under {_LEAST_AREA:.0%} of the area has a value."
    return Chart("rain-and-coverage", caption, draw, data.reset_index(names="date"), title)
