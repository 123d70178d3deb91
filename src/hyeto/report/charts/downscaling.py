"""The figures of `hyeto downscale`. Each takes one station's rows of a result table."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyeto.forecasting.downscaling.projections import OBSERVED, TEST
from hyeto.report.charts.axes import in_percent, key_above, model_key, month_initials
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, GREY, INK, MID_BLUE, ORANGE, PALE_BLUE, model_looks, new_axes

_MOST_LINES = 6


def monthly_cycle(climate: pd.DataFrame) -> Chart:
    """Mean rain in each month of the held-out years, observed and downscaled."""
    rows = climate[climate["statistic"].str.startswith("month")]
    data = rows[["observed", "downscaled", "low", "high", "raw"]].dropna(axis=1, how="all")
    data.insert(0, "month", rows["statistic"].str[5:7].astype(int))

    def draw() -> Figure:
        figure, axes = new_axes("", "Mean rain (mm a day)")
        month, lines = data["month"], data.reindex(columns=rows.columns)
        axes.fill_between(month, lines["low"], lines["high"], color=PALE_BLUE, linewidth=0)
        axes.plot(month, lines["observed"], "o-", color=INK, label="Observed")
        axes.plot(month, lines["downscaled"], "s-", color=BLUE, label="Downscaled")
        if "raw" in data:
            axes.plot(month, data["raw"], "^--", color=ORANGE, label="Raw model")
        axes.set_ylim(bottom=0)
        month_initials(axes)
        key_above(axes)
        return figure

    caption = "Monthly means of the held-out years. Any band holds 9 members in 10."
    return Chart("downscaled-months", caption, draw, data, "Are the seasons right?")


def projected_change(change: pd.DataFrame) -> Chart:
    """The change in each month's mean rain, for the runs of one scenario."""
    data = change[change["month"] > 0].drop(columns="station")
    months, runs = data.groupby("month"), data["run"].nunique()

    def draw() -> Figure:
        figure, axes = new_axes("", "Change in mean rain")
        mean, noise = months["change"].mean(), months["noise"].mean()
        axes.axhline(0, color=GREY, linewidth=0.8)
        if runs > 1:
            spread = months["model_spread"].first()
            band = mean - spread, mean + spread
            axes.fill_between(mean.index, *band, color=PALE_BLUE, lw=0, label="Spread of models")
            axes.plot(data["month"] + 0.18, data["change"], ".", color=MID_BLUE)
        axes.errorbar(
            mean.index, mean, noise, fmt="none", color=ORANGE, lw=0.9, label="Sampling noise"
        )
        axes.plot(mean.index, mean, "o-", color=BLUE)
        month_initials(axes)
        in_percent(axes.yaxis)
        key_above(axes)
        return figure

    caption = (
        "Change from the same model's historical run. The bars are one standard error: how far "
        "one run's change strays by the luck of its weather."
    )
    if runs > 1:
        caption += " Dots are models; the line and band are their mean and standard deviation."
    scenario = data["scenario"].iloc[0]
    return Chart(f"change-{scenario}", caption, draw, data, f"Change by month, {scenario}")


def design_storms(extremes: pd.DataFrame) -> Chart:
    """One-day return levels: observed, downscaled, and to design for in each future."""
    data = extremes[extremes["days"] == 1].drop(columns=["station", "days"])
    # A future's own level holds the method's bias, which beside the observed would pass for change.
    observed = data[data["run"] == OBSERVED].set_index("return_years")["depth_mm"]
    design = data["return_years"].map(observed) * data["change_factor"]
    data["drawn_mm"] = design.fillna(data["depth_mm"])
    futures = data.dropna(subset="change_factor")["run"].unique()
    shown = [run for run in data["run"].unique() if run.partition(" ")[0] in (OBSERVED, TEST)]
    shown = [*shown[:2], *futures][:_MOST_LINES]
    data = data[data["run"].isin(shown)]

    def draw() -> Figure:
        figure, axes = new_axes("Return period (years)", "Rain in one day (mm)")
        looks, lines = model_looks(run for run in shown if run != OBSERVED), {}
        for run in shown:
            rows = data[data["run"] == run]
            x = np.log(rows["return_years"])
            [lines[run]] = axes.plot(x, rows["drawn_mm"], **looks.get(run, {"color": INK}))
            if run == OBSERVED:
                axes.fill_between(x, rows["low_mm"], rows["high_mm"], color=INK, alpha=0.12, lw=0)
        axes.set_xticks(np.log(ticks := [2, 5, 10, 20, 50, 100]), map(str, ticks))
        axes.set_ylim(bottom=0)
        model_key(figure, dict(lines))
        return figure

    caption = "GEV return levels. The band is the 90% interval of the observed ones."
    if design.notna().any():
        caption += " A future's line is the observed level times its change factor."
    return Chart("return-levels", caption, draw, data, "How big is a rare storm?")
