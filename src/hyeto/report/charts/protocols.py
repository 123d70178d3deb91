"""One model under honest and leaky protocols."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyeto.forecasting.protocols import CAUSAL, CLIMATOLOGY, LEAKY, ON_NOISE, WHOLE_SERIES
from hyeto.report import words
from hyeto.report.charts.axes import date_ticks, key_above, many_bars, named_rows
from hyeto.report.charts.rows import pick, step_of
from hyeto.report.leakage import labelled
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, GREY, INK, ORANGE, PALE_BLUE, WIDE, new_axes

_FLOOR = -0.5
_STEPS_SHOWN = 60


def protocol_scores(
    audit: pd.DataFrame, *, station: str | None = None, lead: int | None = None
) -> Chart:
    """NSE under each protocol at one lead."""
    data = pick(audit, station=station, lead=lead)[["protocol", "lead", "nse"]]

    def draw() -> Figure:
        names = [labelled(name).replace("series-", "series ") for name in data["protocol"]]
        figure, axes = named_rows(names, "NSE: 1 is perfect", extra=0.08)
        shown = data["nse"].clip(lower=_FLOOR).fillna(0)
        axes.barh(range(len(data)), shown, 0.62, color=list(map(_colour, data["protocol"])))
        for row, (end, nse) in enumerate(zip(shown, data["nse"], strict=True)):
            axes.text(max(end, 0) + 0.03, row, words.number(nse), va="center")
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xticks([_FLOOR, 0, 0.5, 1])
        axes.set_xlim(min(shown.min(), 0) - 0.02, 1.25)
        return figure

    caption = "The blue bar is the real score. The orange ones come of a model that read ahead."
    if data["nse"].min() < _FLOOR:
        caption += f" Bars are cut at {words.number(_FLOOR, 1)}."
    return Chart("protocols", caption, draw, data, "The score under each protocol")


def leakage_by_lead(
    audit: pd.DataFrame, *, station: str | None = None, step: str = "step"
) -> Chart:
    """NSE against lead, with the gap between the whole-series and the causal score shaded."""
    rows = pick(audit, station=station).pivot(index="lead", columns="protocol", values="nse")
    data = rows.reindex(columns=[WHOLE_SERIES, ON_NOISE, CAUSAL, CLIMATOLOGY])

    def draw() -> Figure:
        figure, axes = new_axes(f"{step.capitalize()}s ahead", "NSE")
        leaky = np.maximum(data[WHOLE_SERIES], data[CAUSAL])
        axes.fill_between(data.index, data[CAUSAL], leaky, color=ORANGE, alpha=0.12, linewidth=0)
        for name, nse in data.items():
            style = "--" if name in (ON_NOISE, CLIMATOLOGY) else ".-"
            (line,) = axes.plot(data.index, nse, style, color=_colour(name), label=name)
            if name == ON_NOISE:  # It often lies under the whole-series line.
                line.set(marker="o", markersize=7, markerfacecolor="none")
        axes.locator_params(axis="x", integer=True)
        key_above(axes, columns=2)
        return figure

    caption = (
        "The shaded gap is leakage. The closer the two orange lines, the less the whole-series "
        "score owes to the weather."
    )
    return Chart("leakage-by-lead", caption, draw, data.reset_index(), "Leakage by lead")


def leaky_and_causal(hindcast: pd.DataFrame, *, station: str | None = None) -> Chart:
    """The last of the test steps, with the whole-series and the causal point forecasts."""
    rows = pick(hindcast, station=station, lead=None)
    points = rows.pivot(index="date", columns="protocol", values="point_mm")
    observed = pick(rows, protocol=CAUSAL).set_index("date")["observed_mm"]
    data = points.reindex(columns=[WHOLE_SERIES, CAUSAL]).assign(observed_mm=observed)
    step = step_of(rows)
    data = data.asfreq("D" if step == "day" else "MS").tail(_STEPS_SHOWN)

    def draw() -> Figure:
        figure, axes = new_axes(ylabel=f"Rain (mm a {step})", width=WIDE)
        width = 0.8 if step == "day" else 24
        for name in WHOLE_SERIES, CAUSAL:
            axes.plot(data.index, data[name], color=_colour(name), label=labelled(name))
        many_bars(axes, data.index, data["observed_mm"], width, color=PALE_BLUE, label="measured")
        date_ticks(axes, data.index)
        key_above(axes)
        return figure

    caption = (
        f"The end of the test, {words.period(data.index[0], data.index[-1], step)}. An orange line "
        "that follows the bars does so because its inputs were made from them. The blue line is "
        "what can be known beforehand."
    )
    return Chart("leaky-and-causal", caption, draw, data.reset_index(), "What the leak looks like")


def _colour(protocol: str) -> str:
    return ORANGE if protocol in LEAKY else BLUE if protocol == CAUSAL else GREY
