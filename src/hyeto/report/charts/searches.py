"""The figures of a search. Fitness is 1 - skill plus a small cost per input: lower is better."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from hyeto.core.space import Choice, Integer, Real
from hyeto.report import words
from hyeto.report.charts.axes import (
    colour_bar,
    in_percent,
    key_above,
    model_key,
    named_rows,
    paired_bars,
)
from hyeto.report.page import Chart
from hyeto.report.style import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    MID_BLUE,
    ORANGE,
    PALE_BLUE,
    model_looks,
    new_axes,
)
from hyeto.report.tune_words import setting as spelt

_MOST_INPUTS = 20
_MOST_VECTOR_DOTS = 2000
_DASHES = ("-", "--", ":")


def convergence(trials: pd.DataFrame) -> Chart:
    """The best fitness so far against evaluations, averaged over each optimizer's runs."""
    runs = trials.pivot(index="trial", columns=["optimizer", "repeat"], values="fitness")
    curves = runs.cummin().ffill().T.groupby("optimizer", sort=False).mean().T

    def draw() -> Figure:
        figure, axes = new_axes("Evaluations", "Best fitness so far")
        lines: dict[str, Artist] = {}
        looks = model_looks(curves)
        for place, name in enumerate(curves):
            lines[name] = axes.step(
                curves.index,
                curves[name],
                where="post",
                color=GREY if name == "random" else looks[name]["color"],
                linestyle=_DASHES[place // len(COLOURS) % len(_DASHES)],
            )[0]
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.ticklabel_format(axis="y", useOffset=False)
        model_key(figure, lines)
        return figure

    caption = (
        "Lower is better. Every run starts from the defaults. A line that is still falling at its "
        "end would gain from a larger budget, though some of any fall is luck."
    )
    return Chart("convergence", caption, draw, curves.reset_index(), "How the search went")


def box_plots(winners: pd.DataFrame, order: list[str]) -> Chart:
    """The best fitness of each run, by optimizer."""
    data = winners[["optimizer", "repeat", "fitness"]].dropna()

    def draw() -> Figure:
        figure, axes = named_rows(order, "Best fitness of a run")
        runs = [data.loc[data["optimizer"] == name, "fitness"] for name in order]
        axes.boxplot(
            runs,
            positions=range(len(order)),
            orientation="horizontal",
            widths=0.55,
            whis=(0, 100),
            manage_ticks=False,
            patch_artist=True,
            boxprops={"facecolor": PALE_BLUE, "edgecolor": BLUE},
            medianprops={"color": INK},
        )
        axes.plot(data["fitness"], data["optimizer"].map(order.index), ".", color=BLUE, zorder=3)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.ticklabel_format(axis="x", useOffset=False)
        return figure

    caption = "Further left is better. Each dot is a run, and the box holds the middle half."
    return Chart("optimizer-boxes", caption, draw, data, "The optimizers' runs")


def heat_map(winners: pd.DataFrame, order: list[str]) -> Chart:
    """The best fitness of each optimizer in each repeat."""
    grid = winners.pivot(index="optimizer", columns="repeat", values="fitness").loc[order]

    def draw() -> Figure:
        figure, axes = named_rows(order, "Repeat", extra=0.1)
        cells = axes.pcolormesh(grid.columns, range(len(grid)), grid, cmap="Blues_r")
        axes.set_ylim(len(grid) - 0.5, -0.5)
        axes.grid(False)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        scale = colour_bar(axes, cells, "Best fitness", ticks=MaxNLocator(4))
        scale.ax.ticklabel_format(useOffset=False)
        return figure

    caption = "Darker is better. An optimizer that can be relied on has a dark row throughout."
    return Chart("optimizer-heat-map", caption, draw, grid.reset_index(), "Run by run")


def input_shares(inputs: pd.DataFrame) -> Chart:
    """How often each input was chosen."""
    shares = ["share_of_winners", "share_of_trials"]
    data = inputs.sort_values(shares, ascending=False, kind="stable")

    def draw() -> Figure:
        top = data.head(_MOST_INPUTS)
        figure, axes = named_rows(list(top["input"]), "Share that chose it", extra=0.2)
        chose = {"Winners": top["share_of_winners"], "All candidates": top["share_of_trials"]}
        paired_bars(axes, chose, (BLUE, MID_BLUE))
        axes.set_xlim(0, 1)
        in_percent(axes.xaxis)
        return figure

    caption = (
        "A winner is the best candidate of a run. rain[t] is the latest rain, rain[t-1] the step "
        "before, and rain_mean3 a fading mean over three steps."
    )
    if len(data) > _MOST_INPUTS:
        caption += f" These are the top {_MOST_INPUTS} of {len(data)}."
    return Chart("inputs-chosen", caption, draw, data, "How often each input was chosen")


def score_against(trials: pd.DataFrame, name: str, values: Real | Integer | Choice) -> Chart:
    """Each candidate's skill against one setting. The first trial is the defaults."""
    data = trials.loc[~trials["repeated"], [name, "fitness", "skill"]].dropna(subset="skill")
    label = "Inputs chosen" if name == "n_inputs" else name

    def draw() -> Figure:
        figure, axes = new_axes(label, "Skill on the search folds", height=2.2)
        x, skill = _placed(axes, data[name], values), data["skill"]
        many = len(data) > _MOST_VECTOR_DOTS
        axes.scatter(x, skill, s=9, color=MID_BLUE, linewidth=0, rasterized=many)
        best = data["fitness"].idxmin()
        axes.plot(x[best], skill[best], "D", color=ORANGE, label="Best")
        if 0 in data.index:
            axes.axhline(skill[0], color=INK, linewidth=0.8, linestyle="--", label="Defaults")
        in_percent(axes.yaxis)
        key_above(axes)
        return figure

    caption = (
        "Each dot is a candidate; its other settings vary too. The best may not be the highest, "
        "since each input has a cost."
    )
    return Chart(f"skill-by-{name}", caption, draw, data, label)


def _placed(axes: Axes, column: pd.Series, values: Real | Integer | Choice) -> pd.Series:
    """Set up the x axis for a setting, and return each candidate's place along it."""
    if isinstance(values, Choice):
        labels = [words.label(spelt(value), width=9) for value in values.values]
        axes.set_xticks(range(len(labels)), labels)
        axes.set_xlim(-0.5, len(labels) - 0.5)
        place = column.map({value: at for at, value in enumerate(values.values)}).astype(float)
        return place + np.random.default_rng(0).uniform(-0.2, 0.2, len(column))
    if isinstance(values, Integer):
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    elif values.log:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=5))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_locator(NullLocator())
    return pd.to_numeric(column, errors="coerce")
