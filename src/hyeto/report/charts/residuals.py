"""One model's errors, forecast by forecast."""

from statistics import NormalDist
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from hyeto.report.charts.axes import colour_bar, diagonal, root, root_scale, square
from hyeto.report.charts.rows import Which, one_model
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, GREY, MID_BLUE, ORANGE, new_axes

_DENSITY = LinearSegmentedColormap.from_list("density", ["#b5d4ec", MID_BLUE, BLUE, "#06243d"])
_FORECAST = "Forecast (mm)"


def _errors(hindcast: pd.DataFrame, which: Which) -> pd.DataFrame:
    rows = one_model(hindcast, **which)[["date", "observed_mm", "point_mm"]]
    return rows.assign(error_mm=rows["point_mm"] - rows["observed_mm"])


def _density(axes: Axes, x: pd.Series, y: pd.Series, top: float | None = None) -> None:
    """Count the points in cells on square-root axes: any number of them makes one small image."""
    edges = []
    for which, values in ("x", x), ("y", y):
        low, high = 1.05 * min(0, values.min()), 1.05 * max(1, top or values.max())
        root_scale(axes, which, low, high)
        start, stop = root(np.array([low, high]))
        edges.append(square(np.linspace(start, stop, 37)))
    counts = np.histogram2d(x, y, edges)[0].T
    norm = LogNorm(1, max(5, counts.max()))
    cells = np.ma.masked_equal(counts, 0)
    axes.grid(False)
    mesh = axes.pcolormesh(*edges, cells, cmap=_DENSITY, norm=norm, rasterized=True)
    ticks = LogLocator(subs=(1,) if counts.max() > 200 else (1, 2, 5))
    colour_bar(axes, mesh, "Number of forecasts", ticks=ticks, format="{x:g}").minorticks_off()


def _running_mean(axes: Axes, x: pd.Series, y: pd.Series) -> None:
    """Join the means of ten groups of equal size."""
    group = x.rank(method="first").sub(1) * 10 // len(x)
    axes.plot(x.groupby(group).mean(), y.groupby(group).mean(), ".-", color=ORANGE)


def heat_scatter(hindcast: pd.DataFrame, **which: Unpack[Which]) -> Chart:
    """Forecast against observed rain, coloured by density, with the 1:1 line."""
    data = _errors(hindcast, which)

    def draw() -> Figure:
        figure, axes = new_axes("Measured (mm)", _FORECAST)
        top = data[["observed_mm", "point_mm"]].max(axis=None)
        _density(axes, data["observed_mm"], data["point_mm"], top)
        diagonal(axes, *axes.get_xlim())
        return figure

    caption = (
        "Heat scatter. Perfect forecasts would lie on the dashed line; darker cells hold more of "
        "them. Both axes are stretched at small amounts."
    )
    return Chart("heat-scatter", caption, draw, data, "Forecast against measured")


def residual_plot(
    hindcast: pd.DataFrame, *, absolute: bool = False, **which: Unpack[Which]
) -> Chart:
    """Forecast minus observed rain, or with `absolute` its size, against the forecast."""
    data = _errors(hindcast, which)

    def draw() -> Figure:
        ylabel = "Size of error (mm)" if absolute else "Forecast less measured (mm)"
        figure, axes = new_axes(_FORECAST, ylabel)
        error = data["error_mm"].abs() if absolute else data["error_mm"]
        _density(axes, data["point_mm"], error)
        axes.axhline(0, color=GREY, linewidth=0.8, linestyle="--")
        _running_mean(axes, data["point_mm"], error)
        return figure

    if absolute:
        caption = (
            "Homoscedasticity plot. The orange line is the mean size of the error. For rain it "
            "usually climbs with the forecast, so wet forecasts need wider ranges."
        )
        return Chart("absolute-residuals", caption, draw, data, "Do errors grow with the forecast?")
    caption = (
        "Above zero the forecast was too wet, and below it too dry. The orange line is the mean "
        "error, which should stay near zero at every size of forecast. Both axes are stretched "
        "near zero."
    )
    return Chart("residuals", caption, draw, data, "Residuals")


def qq_plot(hindcast: pd.DataFrame, **which: Unpack[Which]) -> Chart:
    """The sorted errors against those of a normal distribution with the same mean and spread."""
    error = np.sort(_errors(hindcast, which)["error_mm"])
    levels = (np.arange(len(error)) + 0.5) / len(error)
    normal = np.array([NormalDist().inv_cdf(level) for level in levels])
    data = pd.DataFrame({"normal_mm": error.mean() + error.std() * normal, "error_mm": error})

    def draw() -> Figure:
        figure, axes = new_axes("If errors were normal (mm)", "Forecast less measured (mm)")
        diagonal(axes, data["normal_mm"].min(), data["normal_mm"].max())
        axes.plot(data["normal_mm"], error, ".", color=BLUE, markersize=3, rasterized=True)
        return figure

    caption = (
        "Errors with a bell-shaped spread would follow the dashed line. Rain's usually drop below "
        "it on the left: those are the downpours that no single number foresaw."
    )
    return Chart("qq", caption, draw, data, "Normal QQ plot of the errors")
