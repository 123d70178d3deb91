"""Forecasts and rain against time."""

from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyeto.core.arrays import IntArray
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts.axes import date_label, date_ticks, key_above
from hyeto.report.charts.rows import Which, one_model, pick, step_of
from hyeto.report.page import Chart
from hyeto.report.style import (
    BLUE,
    GREY,
    INK,
    MID_BLUE,
    ORANGE,
    PALE_BLUE,
    PALE_GREY,
    WIDE,
    new_axes,
)


def fan_chart(
    record: Record, forecast: pd.DataFrame, *, station: str | None = None, model: str | None = None
) -> Chart:
    """The recent rain, then the forecast's ranges."""
    rows = pick(forecast, station=station, model=model).sort_values("lead")
    gauge, step = record.select(rows["station"].iloc[0]), record.step
    issued = gauge.step_at(rows["issued"].iloc[0])
    start = max(0, issued + 1 - max(14 if step == "day" else 18, len(rows)))
    past = pd.DataFrame({"date": gauge.dates, "observed_mm": gauge.values()})[start : issued + 1]
    ahead = rows[["date", "mean_mm", "q10", "q25", "q50", "q75", "q90"]]
    data = pd.concat([past, ahead], ignore_index=True)
    if step == "month":
        usual = pd.Series(gauge.values()).groupby(gauge.dates.month).mean()
        data["usual_mm"] = data["date"].dt.month.map(usual)

    def draw() -> Figure:
        figure, axes = new_axes(ylabel=f"Rain (mm a {step})", width=WIDE, height=2.8)
        x, rain, lead = past.index - issued, past["observed_mm"], rows["lead"]
        axes.bar(x, rain.fillna(0), 0.7, color=PALE_GREY, label="Measured")
        for low, high, colour, name in (
            ("q10", "q90", PALE_BLUE, "8 times in 10"),
            ("q25", "q75", MID_BLUE, "5 times in 10"),
        ):
            axes.bar(lead, rows[high] - rows[low], 0.86, rows[low], color=colour, label=name)
        middle = axes.hlines(rows["q50"], lead - 0.43, lead + 0.43, INK, lw=1.8, label="Likely")
        middle.set(clip_on=False, zorder=3)
        if step == "month":
            axes.plot([*x, *lead], data["usual_mm"], ".:", color=ORANGE, lw=0.9, label="Usual")
        if rain.isna().any():
            gaps = x[rain.isna()]
            axes.plot(gaps, 0 * gaps, "x", color=GREY, clip_on=False, label="No reading")
        axes.axvline(0.5, color=GREY, linewidth=0.8, linestyle="--")
        axes.set(xlim=(x[0] - 0.6, lead.max() + 0.6), ylim=(0, max(1, axes.get_ylim()[1])))
        axes.set_xticks(*_lead_ticks(np.array([*x, *lead]), data["date"], step))
        order = ["Measured", "Likely", "5 times in 10", "8 times in 10", "Usual", "No reading"]
        key_above(axes, 3 if step == "month" or rain.isna().any() else 2, order)
        return figure

    caption = (
        "Grey bars are the rain that was measured. After the dashed line comes the forecast: the "
        "rain should fall within the dark band at least 5 times in 10, and within the whole bar at "
        "least 8 times in 10. The black line is the likely amount; on the floor, it means dry."
    )
    if step == "month":
        caption += " The dotted line is the record's average for each month."
    return Chart("fan-chart", caption, draw, data, "Recent rain and the forecast")


def _lead_ticks(leads: IntArray, dates: pd.Series, step: str) -> tuple[IntArray, list[str]]:
    """Label few enough steps for a phone, among them the first day forecast or each January."""
    spacings, most = ((1, 2, 3, 7, 14), 9) if step == "day" else ((1, 2, 3, 6, 12), 8)
    every = next((n for n in spacings if len(leads) <= most * n), len(leads) // most)
    chosen = ((leads if step == "day" else dates.dt.month.to_numpy()) - 1) % every == 0
    return leads[chosen], [date_label(date, step) for date in dates[chosen]]


def hindcast_series(hindcast: pd.DataFrame, **which: Unpack[Which]) -> Chart:
    """Test forecasts beside the rain: the last six years, or the last year's wettest 90 days."""
    rows = one_model(hindcast, **which)
    step = step_of(rows)
    columns = ["observed_mm", "point_mm", "q10", "q90"]
    # Steps without an outcome come back as gaps, so that no line is drawn across them.
    data = rows.set_index("date")[columns].asfreq("D" if step == "day" else "MS")
    data = data.tail(365 if step == "day" else 72).reset_index()
    if step == "day" and len(data) > 90:
        # The wettest by the forecast, so that the stretch is not picked for its misses.
        stop = data["point_mm"].fillna(0).rolling(90).sum().idxmax() + 1
        data = data[stop - 90 : stop]

    def draw() -> Figure:
        figure, axes = new_axes(ylabel=f"Rain (mm a {step})", width=WIDE)
        x = data["date"]
        axes.fill_between(x, data["q10"], data["q90"], color=PALE_BLUE, lw=0, label="8 times in 10")
        axes.plot(x, data["point_mm"], color=BLUE, label="Forecast")
        axes.plot(x, data["observed_mm"], ".", color=INK, clip_on=False, label="Measured")
        date_ticks(axes, x)
        axes.set_ylim(bottom=0)
        axes.margins(x=0.01)
        key_above(axes)
        return figure

    caption = (
        f"Test forecasts for {words.period(data['date'].min(), data['date'].max(), step)}. "
        "About 1 dot in 10 should lie above the band. A forecast line that is smoother than the "
        "rain is normal: it averages over what might happen."
    )
    return Chart("series", caption, draw, data, "Forecasts beside the rain that fell")
