"""A decomposition's components over the recent past, and the Hilbert spectrum."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from hyeto.core.arrays import FloatArray
from hyeto.records.record import RAIN
from hyeto.report import words
from hyeto.report.charts.axes import colour_bar, date_ticks
from hyeto.report.page import Chart, Section
from hyeto.report.style import BLUE, INK, PALE_BLUE, PALE_GREY, WIDE, new_axes, new_figure

RECENT_STEPS = {"day": 180, "month": 120}
MOST_PANELS = 12
PERIODS = np.geomspace(2, 256, 29)  # The edges of the spectrum's rows, four to an octave.


def components_section(
    dates: pd.DatetimeIndex,
    series: FloatArray,
    components: Mapping[str, FloatArray] | pd.DataFrame,
    title: str,
) -> Section:
    """Return the stacked components of daily or monthly rain, and any spectrum among them."""
    parts = pd.DataFrame({name: np.asarray(components[name]) for name in components})
    known = np.flatnonzero(parts.notna().all(axis=1))
    if not len(known):
        return Section(title, ["The record is too short to have any components."])
    step = "month" if pd.DatetimeIndex(dates).is_month_start.all() else "day"
    rain = pd.DataFrame({"date": dates, RAIN: np.asarray(series)})
    recent = rain.join(parts)[known[0] : known[-1] + 1].tail(RECENT_STEPS[step])
    spectral = list(parts.filter(regex=r"^(amplitude|frequency)\d+$"))
    charts = [_stacked(recent.drop(columns=spectral), step)]
    if spectral:
        charts.append(_spectrum(recent[["date", *spectral]], step))
    return Section(title, charts)


def _stacked(data: pd.DataFrame, step: str) -> Chart:
    parts = data.drop(columns=["date", RAIN])
    largest = parts.std().nlargest(MOST_PANELS).index
    shown = [name for name in parts if name in largest or len(parts.columns) <= MOST_PANELS]

    def draw() -> Figure:
        figure = new_figure(WIDE, 0.45 + 0.62 * (len(shown) + 1))
        top, *panels = figure.subplots(len(shown) + 1, sharex=True)
        top.fill_between(data["date"], data[RAIN], step="mid", color=PALE_GREY, lw=0)
        top.set(ylabel="Rain", title=f"mm a {step}", ylim=(0, None))
        for axes, name in zip(panels, shown, strict=True):
            axes.plot(data["date"], data[name], color=BLUE, lw=0.9)
            axes.set_ylabel(name)
        for axes in figure.axes:
            axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
            axes.grid(axis="y")
            axes.margins(x=0)
        date_ticks(top, data["date"])
        figure.align_ylabels()
        return figure

    caption = (
        f"The rain of {words.period(data['date'].min(), data['date'].max(), step)}, split from "
        "its fastest swings down to its slowest. Each value uses only the rain up to its own date, "
        "so the slow curves lag, and may be rougher than those made from a whole record."
    )
    if len(shown) < len(parts.columns):
        caption += f" These are the {len(shown)} of {len(parts.columns)} that vary most."
    return Chart("components", caption, draw, data, "Components of the recent rain")


def _spectrum(data: pd.DataFrame, step: str) -> Chart:
    amplitude = data.filter(like="amplitude").to_numpy()
    frequency = data.filter(like="frequency").to_numpy()
    column, mode = np.nonzero(frequency > 0)
    periods, weights = 1 / frequency[column, mode], amplitude[column, mode]
    grid = np.histogram2d(periods, column, [PERIODS, np.arange(len(data) + 1)], weights=weights)[0]

    def draw() -> Figure:
        figure, axes = new_axes(ylabel=f"Period ({step}s)", width=WIDE, height=2.8)
        dates = data["date"].to_numpy()
        half_step = np.timedelta64(12 if step == "day" else 365, "h")
        edges = np.append(dates - half_step, dates[-1] + half_step)
        blues = LinearSegmentedColormap.from_list("", ["white", PALE_BLUE, BLUE, INK])
        scale = PowerNorm(0.5, 0, grid.max() or 1)
        mesh = axes.pcolormesh(edges, PERIODS, grid, cmap=blues, norm=scale, rasterized=True)
        colour_bar(axes, mesh, f"Amplitude (mm a {step})")
        axes.set(yscale="log", ylim=(PERIODS[-1], PERIODS[0]))
        axes.set_yticks(PERIODS[::4], [f"{period:.0f}" for period in PERIODS[::4]])
        axes.yaxis.set_minor_locator(NullLocator())
        date_ticks(axes, data["date"])
        return figure

    caption = (
        "The length of each mode's swing, darker where it is stronger, as it was known on each "
        "date. A regular wave would be a level band. Bursts of rain scatter the marks, even where "
        "the seasons are regular."
    )
    return Chart("hilbert-spectrum", caption, draw, data, "Hilbert spectrum")
