"""Every model's point forecasts beside the observations."""

from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hyeto.report import words
from hyeto.report.charts.axes import (
    in_percent,
    key_above,
    model_key,
    month_initials,
    named_rows,
    root_scale,
)
from hyeto.report.charts.rows import Which, one_model, scored, step_of
from hyeto.report.page import Chart
from hyeto.report.style import (
    BLUE,
    GREY,
    INK,
    MID_BLUE,
    PALE_BLUE,
    PALE_GREY,
    RULE,
    model_looks,
    new_axes,
)

MEASURED = "Measured"
_ERROR_CLASSES = {
    "Under 10%": (10, "#0b3d66"),
    "10 to 25%": (25, BLUE),
    "25 to 50%": (50, MID_BLUE),
    "50 to 100%": (100, PALE_BLUE),
    "Over 100%": (np.inf, "#e9a56f"),
}


def _side_by_side(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the observations and then a column of point forecasts per model, by date."""
    forecasts = rows.pivot(index="date", columns="model", values="point_mm")
    observed = rows.groupby("date")["observed_mm"].first().rename(MEASURED)
    return pd.concat([observed, forecasts[list(rows["model"].unique())]], axis=1)


def taylor_diagram(
    hindcast: pd.DataFrame, *, station: str | None = None, lead: int | None = None
) -> Chart:
    """Taylor's diagram: radius is the standard deviation, angle the arccosine of correlation."""
    series = _side_by_side(scored(hindcast, station=station, lead=lead))
    spread = series.std(ddof=0)
    errors = series.sub(series.iloc[:, 0], axis=0)
    data = pd.DataFrame(
        {"sd_mm": spread, "r": series.corr().iloc[:, 0], "crmse_mm": errors.std(ddof=0)}
    ).reset_index(names="model")

    def draw() -> Figure:
        # A constant forecast has no correlation, and sits at the origin whatever its angle.
        r, sd = data["r"].fillna(0).clip(-1, 1).to_numpy(), data["sd_mm"].to_numpy()
        x, y = sd * r, sd * np.sqrt(1 - r**2)
        leftmost = min(0.0, np.floor(5 * r.min()) / 5) if r.min() < -0.01 else 0.0
        figure, axes = new_axes("Standard deviation (mm)", height=3.3 / (1 - 0.75 * leftmost))
        _taylor_grid(axes, sd[0], 1.15 * sd.max() or 1, leftmost)
        looks = model_looks(data["model"][1:]) | {MEASURED: {"color": INK, "marker": "*", "ms": 10}}
        marks: dict[str, Artist] = {}
        for name, *point in zip(data["model"], x, y, strict=True):
            [marks[name]] = axes.plot(*point, ls="", ms=6, mec="white", mew=0.4, clip_on=False)
            marks[name].set(zorder=3, **looks[name])
        model_key(figure, marks)
        return figure

    caption = (
        "The nearer a model is to the star, the better. The angle gives its correlation with the "
        "measured rain, and the distance from zero how much it varies. Blue arcs join points of "
        "equal centred error, in mm. An honest forecast varies less than the rain does."
    )
    return Chart("taylor", caption, draw, data, "Taylor diagram")


def _taylor_grid(axes: Axes, observed_sd: float, edge: float, leftmost: float) -> None:
    turn = np.linspace(0, np.arccos(leftmost), 60)
    axes.plot(edge * np.cos(turn), edge * np.sin(turn), color=GREY, lw=0.6, clip_on=False)
    axes.plot(observed_sd * np.cos(turn), observed_sd * np.sin(turn), "--", color=GREY, lw=0.7)
    for r in (-1, -0.8, -0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99):
        if r >= leftmost - 1e-9:
            x, y = edge * r, edge * np.sqrt(1 - r**2)
            colour = GREY if np.isclose(r, leftmost) else RULE
            axes.plot([0, x], [0, y], color=colour, lw=0.6, clip_on=False)
            text = f"{r:g}".replace("-", words.MINUS)
            axes.text(x * 1.07, y * 1.05, text, size=8, ha="center", va="center")
    axes.text(0.84 * edge, 0.84 * edge, "Correlation", rotation=-45, ha="center", va="center")
    ticks = [
        tick for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, edge) if tick <= edge
    ]
    half_turn = np.linspace(0, np.pi, 120)
    for error in ticks[1:]:
        arc = observed_sd + error * np.exp(1j * half_turn)
        arc = arc[(abs(arc) <= edge) & (arc.real >= leftmost * abs(arc))]
        if len(arc) > 10:
            axes.plot(arc.real, arc.imag, color=MID_BLUE, lw=0.6)
            at = arc[len(arc) // 4]
            axes.text(at.real, at.imag, f"{error:g}", color=BLUE, size=7.5, va="top")
    axes.set(aspect=1, xticks=ticks, yticks=[])
    axes.set(xlim=((1.1 * leftmost - 0.04) * edge, 1.14 * edge), ylim=(0, 1.1 * edge))
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_bounds(0, edge)


def box_plot(
    hindcast: pd.DataFrame, *, station: str | None = None, lead: int | None = None
) -> Chart:
    """The spread of the observations and of each model's point forecasts."""
    series = _side_by_side(scored(hindcast, station=station, lead=lead))
    levels = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95, "max": 1}
    data = series.quantile(list(levels.values())).set_axis(list(levels)).T
    data = data.reset_index(names="model")

    def draw() -> Figure:
        figure, axes = named_rows(list(data["model"]), "Rain (mm)")
        y = np.arange(len(data))
        colours = [PALE_GREY] + [MID_BLUE] * (len(data) - 1)
        axes.hlines(y, data["q05"], data["q95"], INK, linewidth=0.8, zorder=1)
        axes.barh(y, data["q75"] - data["q25"], 0.55, data["q25"], color=colours)
        axes.vlines(data["q50"], y - 0.275, y + 0.275, INK, linewidth=1.5, clip_on=False)
        axes.plot(data["max"], y, ".", color=INK)
        root_scale(axes, "x", 0, max(1, 1.1 * data["max"].max()))
        return figure

    caption = (
        "Each box holds the middle half of the values and its whiskers 9 in 10; the dot is the "
        "largest. The axis is stretched at small amounts. A single-number forecast rarely reaches "
        "the extremes, which is why hyeto gives ranges."
    )
    return Chart("boxes", caption, draw, data, "Spread of amounts")


def error_classes(
    hindcast: pd.DataFrame, *, station: str | None = None, lead: int | None = None
) -> Chart:
    """The share of forecasts in each class of absolute relative error, where rain fell."""
    series = _side_by_side(scored(hindcast, station=station, lead=lead))
    wet = series[series.iloc[:, 0] > 0].to_numpy()
    error = 100 * np.abs(wet[:, 1:] / wet[:, :1] - 1)
    limits = [limit for limit, _ in _ERROR_CLASSES.values()]
    counts = np.diff([(error <= limit).sum(axis=0) for limit in limits], axis=0, prepend=0)
    shares = dict(zip(_ERROR_CLASSES, counts / np.maximum(counts.sum(axis=0), 1), strict=True))
    data = pd.DataFrame({"model": series.columns[1:], **shares})

    def draw() -> Figure:
        figure, axes = named_rows(list(data["model"]), "Share of forecasts", extra=0.4)
        left = np.zeros(len(data))
        for name, (_, colour) in _ERROR_CLASSES.items():
            axes.barh(range(len(data)), data[name], 0.65, left, color=colour, label=name)
            left = left + shares[name]
        axes.set_xlim(0, 1)
        in_percent(axes.xaxis)
        key_above(axes)
        return figure

    caption = (
        f"The error as a share of the rain that fell, on the {len(wet):,} occasions when any did. "
        "More dark blue is better. Light rain makes a small miss look large."
    )
    return Chart("error-classes", caption, draw, data, "Size of the errors")


def monthly_means(hindcast: pd.DataFrame, **which: Unpack[Which]) -> Chart:
    """Mean observed and forecast rain in each calendar month."""
    rows = one_model(hindcast, **which)
    by_month = rows.groupby(rows["date"].dt.month.rename("month"))
    data = by_month[["observed_mm", "point_mm"]].mean().reindex(range(1, 13)).reset_index()

    def draw() -> Figure:
        figure, axes = new_axes(ylabel=f"Mean rain (mm a {step_of(rows)})")
        axes.bar(data["month"], data["observed_mm"], 0.7, color=PALE_GREY, label=MEASURED)
        axes.plot(data["month"], data["point_mm"], "o-", color=BLUE, label="Forecast")
        month_initials(axes)
        key_above(axes)
        return figure

    caption = (
        "A gap between line and bars is a bias in that season. Climatology alone can match the "
        "seasons, so agreement here is not skill."
    )
    return Chart("monthly-means", caption, draw, data, "Through the year")
