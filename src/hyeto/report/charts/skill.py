"""How much the models gain over climatology, and from which inputs."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hyeto.report.charts.axes import in_percent, model_key, named_rows, paired_bars
from hyeto.report.charts.rows import CLIMATOLOGY, pick
from hyeto.report.page import Chart
from hyeto.report.style import BLUE, GREY, INK, MID_BLUE, model_looks, new_axes
from hyeto.verify.scores import beats_climatology

SKILL = ["skill", "skill_low", "skill_high"]
_MOST_LINES = 6
_MOST_INPUTS = 12
_SLIGHT_RISE = 0.01


def ranked(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the rows from the most skilful down."""
    return scores.sort_values("skill", ascending=False, kind="stable")


def skill_by_lead(scores: pd.DataFrame, *, station: str | None = None, step: str = "step") -> Chart:
    """Skill against lead, with its interval, for the best models. `step` is "day" or "month"."""
    rows = pick(scores, station=station)
    looks = model_looks(rows["model"])
    means = rows.groupby("model", sort=False, observed=True)[["skill"]].mean()
    models = [model for model in ranked(means).index if model != CLIMATOLOGY] or [CLIMATOLOGY]
    data = rows.loc[rows["model"].isin(models[:_MOST_LINES]), ["model", "lead", *SKILL]]
    few_leads = data["lead"].nunique() <= 8

    def draw() -> Figure:
        figure, axes = new_axes(f"{step.capitalize()}s ahead", "Skill over climatology")
        axes.axhline(0, color=INK, linewidth=0.8)
        shown = models[:_MOST_LINES]
        lines: dict[str, Artist] = {}
        for place, model in enumerate(shown):
            one, look = data[data["model"] == model], looks[model]
            x = one["lead"] + few_leads * 0.07 * (place - (len(shown) - 1) / 2)
            interval = one["skill_low"], one["skill_high"]
            if few_leads:
                axes.vlines(x, *interval, color=look["color"], linewidth=3, alpha=0.35)
            elif place == 0:
                axes.fill_between(x, *interval, color=look["color"], linewidth=0, alpha=0.2)
            lines[model] = axes.plot(x, one["skill"], markersize=4 if few_leads else 2, **look)[0]
        axes.set_xlim(data["lead"].min() - 0.5, data["lead"].max() + 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        in_percent(axes.yaxis)
        if len(lines) > 1:
            model_key(figure, lines)
        return figure

    caption = (
        "Above zero, the forecast had less error than the usual rain for the time of year. The "
        "shading shows how uncertain that is; where it reaches zero, the gain may be luck."
    )
    if len(models) > 1 and not few_leads:
        caption += " Only the best model is shaded."
    if len(models) > _MOST_LINES:
        caption += f" The best {_MOST_LINES} of {len(models)} models are drawn."
    return Chart("skill-by-lead", caption, draw, data, "How far ahead it helps")


def leaderboard(
    scores: pd.DataFrame, *, station: str | None = None, lead: int | None = None
) -> Chart:
    """Each model's skill and its interval at one lead, the best first."""
    rows = ranked(pick(scores, station=station, lead=lead))
    data = rows[["model", "lead", *SKILL]]

    def draw() -> Figure:
        figure, axes = named_rows(list(data["model"]), "Skill over climatology")
        y = np.arange(len(data))
        colours = np.where(beats_climatology(rows), BLUE, GREY).tolist()
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.hlines(y, data["skill_low"], data["skill_high"], colours, linewidth=4, alpha=0.35)
        axes.scatter(data["skill"], y, s=22, color=colours, linewidth=0, zorder=3)
        in_percent(axes.xaxis)
        return figure

    caption = (
        "Further right is better. The dot is the skill and the bar its uncertainty. Blue models "
        "clearly beat climatology; grey ones do not."
    )
    return Chart("leaderboard", caption, draw, data, "The models, best first")


def training_and_test(
    scores: pd.DataFrame,
    metric: str = "nse",
    *,
    station: str | None = None,
    lead: int | None = None,
) -> Chart:
    """One metric for each model, on the training years and on the test years."""
    data = ranked(pick(scores, station=station, lead=lead))[["model", f"train_{metric}", metric]]

    def draw() -> Figure:
        figure, axes = named_rows(list(data["model"]), metric.upper(), extra=0.2)
        years = {"Training years": data[f"train_{metric}"], "Test years": data[metric]}
        paired_bars(axes, years, (MID_BLUE, BLUE))
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        return figure

    caption = (
        "Only the test years say how a model will do in service. One that does far better on its "
        "training years has learnt their accidents."
    )
    return Chart(f"training-and-test-{metric}", caption, draw, data, "Training against test")


def input_importance(
    importance: pd.DataFrame, *, station: str | None = None, model: str | None = None
) -> Chart:
    """The rise in error when each input is shuffled."""
    rows = pick(importance.dropna(subset="importance"), station=station, model=model)
    data = rows[["input", "importance"]].sort_values("importance", ascending=False, kind="stable")

    def draw() -> Figure:
        top = data.head(_MOST_INPUTS)
        figure, axes = named_rows(list(top["input"]), "Rise in error without it")
        axes.barh(range(len(top)), top["importance"], 0.62, color=BLUE)
        axes.axvline(0, color=INK, linewidth=0.8)
        # On an axis fitted to it, an input of no consequence would have a full bar.
        axes.set_xlim(right=max(axes.get_xlim()[1], _SLIGHT_RISE))
        in_percent(axes.xaxis)
        return figure

    caption = (
        "Each input was shuffled in turn, which takes its information away. The longer the bar, "
        "the more the nearest forecast relied on it; at zero or below, it did not help. Inputs "
        "that carry the same news can cover for each other."
    )
    if len(data) > _MOST_INPUTS:
        caption += f" These are the top {_MOST_INPUTS} of {len(data)}."
    return Chart("inputs", caption, draw, data, "Which inputs mattered")
