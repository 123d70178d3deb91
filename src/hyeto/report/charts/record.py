"""The record itself: what is there, its seasons, its years and its memory."""

import numpy as np
import pandas as pd
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from hyeto.features import lags, season
from hyeto.records.record import RAIN, Record
from hyeto.report import climate, words
from hyeto.report.charts.axes import key_above, many_bars, month_initials, whole_numbers
from hyeto.report.charts.rows import pick
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, GREY, INK, MID_BLUE, ORANGE, RULE, WIDE, new_axes

_COMPLETENESS = {
    "Full": "#a9cdea",
    "Nearly full": "#fbd9a8",
    "Under 80%": "#ee8a3f",
    "Empty": "#8f2d04",
}
_MOST_NAMED = 80


def _gauge(record: Record, station: str | None) -> Record:
    stations = pd.DataFrame({"station": record.stations})
    return record.select(pick(stations, station=station)["station"].iloc[0])


def completeness_calendar(record: Record, *, station: str | None = None) -> Chart:
    """The share of each month that has a rain value."""
    gauge = _gauge(record, station)
    present = pd.Series(np.isfinite(gauge.values()), name="share_present")
    by_month = present.groupby([gauge.dates.year.rename("year"), gauge.dates.month.rename("month")])
    data = by_month.mean().reset_index()

    def draw() -> Figure:
        grid = data.pivot(index="month", columns="year").droplevel(0, axis=1).reindex(range(1, 13))
        key = list(_COMPLETENESS) if gauge.step == "day" else ["Full", "Empty"]
        return _completeness(grid.set_axis(words.MONTHS), key, height=2.4)

    caption = (
        "A cell for each month. Blue has all its readings; the darker the orange, the more are "
        "missing. Gaps that keep to one season bias any average that ignores them."
    )
    return Chart("completeness", caption, draw, data, "Which months are there")


def network_completeness(record: Record) -> Chart:
    """The share of each year that has a rain value, with a row for each station."""
    present = pd.DataFrame(np.isfinite(record.data[RAIN].data), columns=record.stations)
    grid = present.groupby(record.dates.year.rename("year")).mean().T
    data = grid.rename_axis("station").stack().rename("share_present").reset_index()

    def draw() -> Figure:
        # Years before a station opened or after it closed are not gaps.
        has = grid > 0
        in_service = has.cummax(axis=1) & has.iloc[:, ::-1].cummax(axis=1)[has.columns]
        height = 0.7 + 0.125 * np.clip(len(grid), 8, _MOST_NAMED)
        return _completeness(grid.where(in_service), list(_COMPLETENESS), height)

    caption = (
        "A row for each station and a cell for each year. Blue has all its readings; the darker "
        "the orange, the more are missing. White is before the station's first or after its last."
    )
    return Chart("network-completeness", caption, draw, data, "Which years are there")


def _completeness(shares: pd.DataFrame, key: list[str], height: float) -> Figure:
    """Draw a table of the shares that are present, whose columns are years."""
    figure, axes = new_axes(width=WIDE, height=height)
    years = np.arange(shares.columns[0], shares.columns[-1] + 2) - 0.5
    rows = np.arange(len(shares) + 1) - 0.5
    colours = ListedColormap(list(_COMPLETENESS.values())).reversed()
    classes = BoundaryNorm([0, 0.001, 0.8, 0.999, 1], colours.N)
    axes.pcolormesh(years, rows, shares, cmap=colours, norm=classes, rasterized=True)
    axes.vlines(years, rows[0], rows[-1], "white", linewidth=min(0.6, 25 / len(years)))
    if len(shares) <= _MOST_NAMED:
        axes.hlines(rows, years[0], years[-1], "white", linewidth=0.6)
        names = [words.label(name, 16, 1) for name in shares.index]
        axes.set_yticks(range(len(shares)), names)
    else:
        axes.set(yticks=[], ylabel="Stations, in the order of the tables")
    axes.set_ylim(rows[-1], rows[0])
    axes.xaxis.set_major_locator(whole_numbers())
    axes.tick_params(axis="y", length=0)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    marks = [Patch(color=_COMPLETENESS[name], label=name) for name in key]
    figure.legend(handles=marks, loc="upper right", ncols=4, handlelength=0.8, columnspacing=0.7)
    return figure


def seasonal_cycle(record: Record, *, station: str | None = None) -> Chart:
    """The mean and the usual range of each calendar month's total."""
    by_month = climate.monthly_totals(_gauge(record, station)).iloc[:, 0].groupby("month")
    columns = {"mean_mm": by_month.mean(), "q10": by_month.quantile(0.1)}
    columns |= {"q90": by_month.quantile(0.9), "years": by_month.count()}
    data = pd.DataFrame(columns).reset_index()

    def draw() -> Figure:
        figure, axes = new_axes(ylabel="Rain (mm a month)")
        axes.bar(data["month"], data["mean_mm"], 0.72, color=MID_BLUE)
        axes.vlines(data["month"], data["q10"], data["q90"], INK, linewidth=1)
        month_initials(axes)
        return figure

    caption = (
        "Each bar is the month's average total, and its line spans 8 years in 10. Only complete "
        "months count."
    )
    return Chart("seasonal-cycle", caption, draw, data, "Rain through the year")


def annual_totals(record: Record, *, station: str | None = None) -> Chart:
    """The total of each complete year, with Sen's trend line."""
    annual = climate.annual_totals(_gauge(record, station)).iloc[:, 0]
    trend = climate.trend_of(annual)
    data = annual.rename("rain_mm").reset_index()
    data["trend_mm"] = trend.intercept + trend.slope * data["year"]
    clear = trend.p_value < climate.SIGNIFICANCE

    def draw() -> Figure:
        figure, axes = new_axes(ylabel="Rain (mm a year)", width=WIDE, height=2.5)
        whole, lacking = data.dropna(subset="rain_mm"), data["year"][data["rain_mm"].isna()]
        many_bars(axes, whole["year"], whole["rain_mm"], 0.78, color=MID_BLUE, label="Total")
        if np.isfinite(trend.slope):
            name, line = ("Trend", "-") if clear else ("Trend, not clear", "--")
            axes.plot(whole["year"], whole["trend_mm"], line, color=ORANGE, label=name)
        if len(lacking):
            axes.plot(lacking, 0 * lacking, "x", color=GREY, clip_on=False, label="Incomplete")
        axes.set(xlim=(annual.index[0] - 0.7, annual.index[-1] + 0.7), ylim=(0, None))
        axes.xaxis.set_major_locator(whole_numbers())
        key_above(axes)
        return figure

    caption = "A year with a missing reading has no total."
    if np.isfinite(trend.slope):
        caption += (
            " The line is Sen's slope, which one odd year cannot tilt. It is solid if the "
            "Mann-Kendall test finds it more than chance, and dashed if not."
        )
    return Chart("annual-totals", caption, draw, data, "Rain year by year")


def autocorrelation(record: Record, *, partial: bool = False, station: str | None = None) -> Chart:
    """The ACF, or with `partial` the PACF, of the rain less its seasonal cycle."""
    gauge = _gauge(record, station)
    anomaly = season.anomalies(gauge)
    name = "pacf" if partial else "acf"
    n = np.isfinite(anomaly).sum()
    longest = int(np.clip(n // 4, 1, 30 if gauge.step == "day" else 24))
    values = (lags.pacf if partial else lags.acf)(anomaly, longest)[1:]
    # The usual 1.96 / sqrt(n) is too narrow where a wet season holds most of the variance.
    power = np.nan_to_num(anomaly) ** 2
    shared = np.array([power[lag:] @ power[:-lag] for lag in range(1, longest + 1)])
    limit = 1.96 * np.sqrt(shared.mean()) / (power.sum() or np.nan)
    data = pd.DataFrame({"lag": range(1, longest + 1), name: values, "limit": limit})

    def draw() -> Figure:
        figure, axes = new_axes(f"{gauge.step.capitalize()}s apart", name.upper())
        axes.axhspan(-limit, limit, color=RULE, linewidth=0)
        colours = np.where(abs(values) > limit, BLUE, GREY)
        many_bars(axes, data["lag"], values, 0.6, color=colours)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set_xlim(0.2, longest + 0.8)
        axes.use_sticky_edges = False
        axes.xaxis.set_major_locator(whole_numbers())
        return figure

    if partial:
        caption = (
            f"Partial autocorrelation: what each earlier {gauge.step} adds to the ones after it. "
            "Blue bars stand out from chance, and mark lags that a model might use."
        )
        return Chart(name, caption, draw, data, "Which lags add something")
    caption = (
        f"Autocorrelation: how much an unusually wet or dry {gauge.step} says about later ones. "
        "Bars inside the grey band may be chance, and 1 in 20 leaves it by chance too."
    )
    return Chart(name, caption, draw, data, "How long the rain remembers")
