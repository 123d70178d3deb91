"""Axes and legends that several charts share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.dates import AutoDateLocator, num2date
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hyeto.core.arrays import FloatArray
from hyeto.report import words
from hyeto.report.style import GREY, new_axes


def named_rows(names: Sequence[str], xlabel: str, extra: float = 0) -> tuple[Figure, Axes]:
    """Return axes with a row per name, from the top down, as tall as the names need."""
    labels = [words.label(name) for name in names]
    row_height = max(0.24, 0.06 + 0.135 * max(text.count("\n") + 1 for text in labels))
    figure, axes = new_axes(xlabel, height=0.65 + extra + row_height * max(len(labels), 3))
    axes.set_yticks(range(len(labels)), labels)
    spare = 0.6 + max(0, 3 - len(labels)) / 2
    axes.set_ylim(len(labels) - 1 + spare, -spare)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(False, axis="y")
    axes.grid(axis="x")
    return figure, axes


def paired_bars(axes: Axes, columns: dict[str, pd.Series], colours: tuple[str, str]) -> None:
    """Draw two bars in each of `named_rows`, with a legend of the columns' names."""
    for (name, values), colour, shift in zip(columns.items(), colours, (-0.19, 0.19), strict=True):
        axes.barh(np.arange(len(values)) + shift, values, 0.36, color=colour, label=name)
    key_above(axes)


def many_bars(axes: Axes, x: Any, heights: Any, width: float, **look: Any) -> None:
    """Draw bars as one artist, since `Axes.bar` takes half a millisecond for each."""
    across = np.asarray(axes.convert_xunits(x))[:, None] + np.array([-1, -1, 1, 1]) * width / 2
    up = np.nan_to_num(heights)[:, None] * np.array([0, 1, 1, 0])
    bars = PolyCollection(list(np.dstack([across, up])), linewidths=0, **look)
    bars.sticky_edges.y.append(0)
    axes.add_collection(bars)
    axes.autoscale_view()


def colour_bar(axes: Axes, marks: Any, label: str, **ticks: Any) -> Colorbar:
    """Put a thin scale of colours to the right of the axes."""
    width = 0.12 / axes.figure.get_figwidth()  # type: ignore[union-attr]
    bar = axes.figure.colorbar(marks, label=label, fraction=width, pad=width, aspect=20, **ticks)
    bar.ax.set_box_aspect(None)
    bar.ax.spines["outline"].set_visible(False)
    return bar


def key_above(axes: Axes, columns: int = 3, order: Sequence[str] = ()) -> None:
    """Put the legend over the axes, where it can hide nothing."""
    marks = {name: mark for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)}
    shown = [marks[name] for name in order or marks if name in marks]
    axes.figure.legend(handles=shown, loc="upper right", ncols=columns)


def model_key(figure: Figure, lines: dict[str, Artist]) -> None:
    """Name the models under a figure, which grows to hold them."""
    labels = [words.label(name, width=44, lines=2) for name in lines]
    columns = int(np.clip(46 // (max(map(len, labels)) + 5), 1, 3))
    rows = sum(text.count("\n") + 1 for text in labels) / columns
    figure.set_figheight(figure.get_figheight() + 0.155 * np.ceil(rows) + 0.1)
    legend = figure.legend(lines.values(), [""] * len(labels), loc="lower left", ncols=columns)
    # Set afterwards, because matplotlib hides a label that starts with an underscore.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def month_initials(axes: Axes) -> None:
    axes.set_xticks(range(1, 13), [month[0] for month in words.MONTHS])
    axes.set_xlim(0.4, 12.6)


def date_ticks(axes: Axes, dates: pd.Series | pd.Index) -> None:
    """Mark few enough round dates for a phone: years, months with their year, or days."""
    first, last = dates.min(), dates.max()
    ticks = pd.DatetimeIndex([first])
    if last - first > pd.Timedelta(days=3):
        rounds = AutoDateLocator(minticks=3, maxticks=8).tick_values(first, last)
        ticks = pd.DatetimeIndex(num2date(rounds)).tz_localize(None)
        ticks = ticks[(first <= ticks) & (ticks <= last)]
    if ticks.is_year_start.all():
        labels = [str(year) for year in ticks.year]
    else:
        step = "month" if ticks.is_month_start.all() else "day"
        labels = [date_label(date, step) for date in ticks]
    axes.set_xticks(ticks, labels)


def date_label(date: pd.Timestamp, step: str) -> str:
    """Return a day over its month, or a month over its year."""
    return "\n".join(words.when(date, step).split()[:2])


def whole_numbers() -> MaxNLocator:
    return MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)


def in_percent(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3))
    axis.set_major_formatter(
        lambda share, _: f"{round(100 * share, 6):zg}%".replace("-", words.MINUS)
    )


def diagonal(axes: Axes, low: float, high: float) -> None:
    axes.plot([low, high], [low, high], color=GREY, linewidth=0.8, linestyle="--")


def root(values: FloatArray) -> FloatArray:
    return np.sign(values) * np.sqrt(np.abs(values))


def square(values: FloatArray) -> FloatArray:
    return values * np.abs(values)


def root_scale(axes: Axes, which: str, low: float, high: float) -> None:
    """Spread out the small amounts, where most rain values lie, with a square-root axis."""
    spacing = (root(np.array(high)) - root(np.array(low))) / 8
    rounds = np.outer(10.0 ** np.arange(-1, 6), [1, 2, 5]).ravel()
    ticks = [0.0]
    for value in rounds[::-1]:
        clear = all(abs(value**0.5 - tick**0.5) >= spacing for tick in ticks)
        if clear and value <= max(high, -low):
            ticks.append(value)
    ticks = sorted(tick for tick in {*ticks, *(-tick for tick in ticks)} if low <= tick <= high)
    axis = getattr(axes, f"{which}axis")
    getattr(axes, f"set_{which}scale")("function", functions=(root, square))
    axis.set_ticks(ticks, [f"{tick:g}".replace("-", words.MINUS) for tick in ticks])
    axes.set(**{f"{which}lim": (low, high)})
