"""The look that all figures share, and how they become bytes.

Figures are drawn at a journal's column width, which is also the width of a phone, so that one
drawing serves both. Draw inside `styled()`, which also works as a decorator. There `$` is plain
text, so a logarithmic axis needs a formatter that writes no mathtext.
"""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler
from matplotlib.transforms import Bbox

from hyeto.report.margins import FittedFigure

COLUMN = 3.5
"""Inches across one column of a journal (89 mm)."""
WIDE = 7.2
"""Inches across two columns (183 mm). On a phone such a figure is laid out again at `COLUMN`."""
MAP_LABEL_INCHES = 0.6
"""The room beside a map for its latitudes."""

INK, GREY, PALE_GREY, RULE = "#1c2733", "#7a8591", "#9aa5b1", "#e3e8ed"
BLUE, MID_BLUE, PALE_BLUE, ORANGE = "#14629e", "#6aa9d8", "#cfe3f3", "#c8550a"
# After Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b3f8c")
MARKERS = "os^Dv"

_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "Arial Unicode MS")
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "axes.titley": 1.0,
    # A viewer without DejaVu Sans takes Verdana, which is as wide.
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 8.5,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1.2,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "hyeto",
    "text.color": INK,
    "text.parse_math": False,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.labelsize": 8 for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class ReportFigure(FittedFigure):
    """A figure that shows itself in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        return to_bytes(self, "png", dpi=130)


@cache
def _fonts() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return ["sans-serif", *(name for name in _CJK_FONTS if name in installed)]


@contextmanager
def styled() -> Iterator[None]:
    """Draw in hyeto's style whatever the user's own is, and put theirs back afterwards."""
    with mpl.rc_context(), warnings.catch_warnings():
        # In SVG the text stays text, and the viewer supplies any glyph that is missing here.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        mpl.rcdefaults()
        mpl.rcParams.update({**_STYLE, "font.family": _fonts()})
        yield


def new_figure(width: float = COLUMN, height: float = 2.6) -> Figure:
    """Return an empty figure that lays itself out. Sizes are in inches."""
    return ReportFigure(figsize=(width, height))


def new_axes(
    xlabel: str = "", ylabel: str = "", *, width: float = COLUMN, height: float = 2.6
) -> tuple[Figure, Axes]:
    """Return a figure of one panel, ruled across."""
    figure = new_figure(width, height)
    axes = figure.add_subplot(xlabel=xlabel, ylabel=ylabel)
    axes.grid(axis="y")
    # Ticks are made on first use, which for a figure handed to the user is outside `styled`.
    for axis in axes.xaxis, axes.yaxis:
        axis.get_major_ticks(1)
    return figure, axes


def narrow(figure: Figure) -> None:
    """Make a figure that has been drawn one column wide. A map and its dots shrink to fit."""
    height = figure.get_figheight()
    if maps := [axes for axes in figure.axes if axes.get_aspect() != "auto"]:
        across, tall = Bbox.union([axes.bbox for axes in maps]).size
        scale = min(1, (COLUMN - MAP_LABEL_INCHES) * figure.dpi / across)
        height -= (1 - scale) * tall / figure.dpi
        for dots in (found for axes in maps for found in axes.findobj(PathCollection)):
            dots.set_sizes(scale * dots.get_sizes())
    figure.set_size_inches(COLUMN, height)


def model_looks(models: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Give each model a colour and a marker by its place in the list; climatology is grey."""
    others = [model for model in dict.fromkeys(models) if model != "climatology"]
    return {"climatology": {"color": GREY, "marker": "X"}} | {
        model: {"color": COLOURS[n % len(COLOURS)], "marker": MARKERS[n % len(MARKERS)]}
        for n, model in enumerate(others)
    }


@styled()
def to_bytes(figure: Figure, format: str, dpi: int = 600) -> bytes:
    """Return the figure as pdf, svg or png: the same bytes each time."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, dpi=dpi, metadata=_UNDATED.get(format))
    return buffer.getvalue()
