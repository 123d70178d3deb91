"""The figures that only `hyeto study` has. Each takes one of its tables."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyeto.forecasting.protocols import CAUSAL, CLIMATOLOGY
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts.axes import in_percent, key_above, model_key, month_initials, named_rows
from hyeto.report.charts.maps import SKILL, Scale, value_map
from hyeto.report.page import Chart
from hyeto.report.stations import where
from hyeto.report.study_words import ACROSS_STATIONS, CONTROLS, REPORTED
from hyeto.report.style import BLUE, GREY, INK, MID_BLUE, ORANGE, WIDE, new_axes, new_figure

_FLOOR = -0.5


def protocol_bars(means: pd.DataFrame, metric: str) -> Chart:
    """A bar for each model under each protocol."""
    # A part that ran at fewer stations cannot be set beside the rest.
    alike = (means["stations"] == means["stations"].max()) | means["protocol"].isin(ACROSS_STATIONS)
    data = means[alike].dropna(subset="score").drop_duplicates(["model", "protocol"])
    colours = {CAUSAL: BLUE, CLIMATOLOGY: GREY, REPORTED: INK} | dict.fromkeys(CONTROLS, MID_BLUE)
    clipped = (data["score"] < _FLOOR).to_numpy()

    def draw() -> Figure:
        figure, axes = named_rows([""] * len(data), f"{metric}: 1 is perfect")
        figure.set_figwidth(WIDE)
        rows, ends = range(len(data)), data["score"].clip(lower=_FLOOR)
        axes.set_yticks(rows, [words.label(name, 48, 1) for name in data["model"]])
        axes.barh(rows, ends, 0.62, color=[colours.get(each, ORANGE) for each in data["protocol"]])
        axes.plot(ends[clipped], np.flatnonzero(clipped), "<", color=INK, clip_on=False)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xlim(min(ends.min(), 0) - 0.02, 1)
        values = axes.twinx()
        values.set_ylim(axes.get_ylim())
        values.set_yticks(rows, data["score"].map(words.number) + " " + data["protocol"])
        values.tick_params(length=0, labelsize="small")
        values.spines[:].set_visible(False)
        values.grid(False)
        return figure

    caption = "Dark blue is the result, grey is climatology, and orange is scored the paper's way."
    if data["protocol"].isin(CONTROLS).any():
        caption += " Light blue is a control, without the leak."
    if (data["protocol"] == REPORTED).any():
        caption += " Black is the paper's own figure."
    if clipped.any():
        caption += f" An arrow marks a bar cut off at {words.number(_FLOOR, 1)}."
    return Chart("protocols", caption, draw, data, "The score under each protocol")


def variance_bars(anova: pd.DataFrame) -> Chart:
    """The shares of the forecasts' variance."""

    def draw() -> Figure:
        figure, axes = named_rows(list(anova["source"]), "Share of the forecasts' variance")
        axes.barh(range(len(anova)), anova["share_of_forecasts"], 0.62, color=BLUE)
        in_percent(axes.xaxis)
        return figure

    caption = "The interaction is what depends on which inputs meet which settings."
    return Chart("anova", caption, draw, anova, "Where the forecasts' spread comes from")


def score_by_folds(folds: pd.DataFrame) -> Chart:
    """NSE against K, on the shuffled folds and on the test years."""
    winner = folds["model"].iloc[0]
    looks = {winner: ("o-", ORANGE), CLIMATOLOGY: ("x--", GREY)}

    def draw() -> Figure:
        figure = new_figure(WIDE, 2.4)
        panels, lines = figure.subplots(1, 2, sharey=True), {}
        for axes, (years, rows) in zip(panels, folds.groupby("scored_on", sort=False), strict=True):
            for model, own in rows.groupby("model", sort=False):
                marks, colour = looks.get(model, ("s-", BLUE))
                [lines[str(model)]] = axes.plot(own["folds"], own["nse"], marks, color=colour)
            axes.set(title=f"On the {years}", xlabel="Folds, K", xticks=rows["folds"].unique())
            axes.grid(axis="y")
        panels[0].set_ylabel("NSE")
        model_key(figure, dict(lines))
        return figure

    caption = (
        "Blue is the model at its defaults. The panels score different years, so compare each "
        "line with climatology. What the winner gains on the left and loses on the right was luck."
    )
    return Chart("score-by-folds", caption, draw, folds, "The score against the number of folds")


def score_by_value(settings: pd.DataFrame) -> Chart:
    """NSE against the values tried for one setting, in each search."""
    name, values = settings["setting"].iloc[0], sorted(settings["value"].unique())
    looks = {"training years": (BLUE, "Honest"), "test years": (ORANGE, "The paper's way")}

    def draw() -> Figure:
        figure, axes = new_axes(name, "NSE", height=2.2)
        for years, rows in settings.sort_values("value").groupby("picked_on"):
            colour, label = looks[str(years)]
            places = rows["value"].map(values.index)
            axes.plot(places, rows["score"], ".-", color=colour, label=label)
            axes.plot(places[rows["kept"]], rows["score"][rows["kept"]], "D", color=colour, ms=6)
        axes.set_xticks(range(len(values)), [f"{value:g}" for value in values])
        key_above(axes)
        return figure

    return Chart(f"score-by-{name}", "A diamond is the value kept.", draw, settings, name)


def projected_means(projection: pd.DataFrame) -> Chart:
    """Mean rain in each month at one station: observed, and downscaled from one scenario's runs."""
    columns = ["observed_mm", "baseline_mm", "future_mm"]
    data = projection[projection["month"] > 0].groupby("month", as_index=False)[columns].mean()
    scenario = projection["scenario"].iloc[0]

    def draw() -> Figure:
        figure, axes = new_axes("", "Mean rain (mm a day)")
        axes.plot(data["month"], data["observed_mm"], "o-", color=INK, label="Observed")
        axes.plot(data["month"], data["baseline_mm"], "s-", color=BLUE, label="Historical")
        axes.plot(data["month"], data["future_mm"], "^-", color=ORANGE, label="Future")
        axes.set_ylim(bottom=0)
        month_initials(axes)
        key_above(axes)
        return figure

    caption = "Historical and future are downscaled from the climate model's runs."
    if projection["run"].nunique() > 1:
        caption += " Each is the mean over the models."
    return Chart(f"means-{scenario}", caption, draw, data, f"Monthly means, {scenario}")


def rmse_map(mapped: Record, places: pd.DataFrame) -> Chart:
    """The RMSE at the nearest lead, with a panel for each optimizer's winner."""
    rows = where(places, lead=1)
    rmse = rows.pivot(index="station", columns="model", values="rmse")
    winners = [name for name in rows["model"].unique() if name != CLIMATOLOGY]
    title = f"RMSE of each optimizer's winner, {words.ahead([1], mapped.step)}"
    caption = "Darker is worse. Each panel is one winner, so the panels do not rank the optimizers."
    scale, values = Scale("RMSE (mm)"), rmse[winners].to_numpy()
    # One wild winner would wash out the rest.
    if np.nanmax(values) > (most := 3 * np.nanmedian(values)):
        scale = scale._replace(limits=(np.nanmin(values), most))
        caption += f" The darkest colour is {words.depth(most)} mm or more."
    text = {"name": "map-rmse-by-optimizer", "title": title, "caption": caption}
    return value_map(mapped, rmse[winners], scale, **text)


def nse_map(mapped: Record, places: pd.DataFrame) -> Chart:
    """The NSE of the first optimizer's winner, with a panel for each lead."""
    first = places["model"].iloc[0]
    nse = where(places, model=first).pivot(index="station", columns="lead", values="nse")
    nse.columns = [words.ahead([lead], mapped.step) for lead in nse]
    # NSE has no floor, and one gauge far below zero would wash out the rest.
    most = min(nse.abs().max(axis=None), 1)
    scale = SKILL._replace(label="NSE", percent=False, limits=(-most, most))
    caption = (
        "Blue is better than the test years' own mean, and orange is worse. Where the seasons are "
        "marked, climatology alone is blue."
    )
    if nse.min(axis=None) < -most:
        caption += f" The deepest orange is {words.number(-most, 0)} or less."
    text = {"name": "map-nse-by-lead", "title": f"NSE of {first}'s winner", "caption": caption}
    return value_map(mapped, nse, scale, **text)
