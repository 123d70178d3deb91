"""A figure that fits its margins to its labels and legends while it is drawn.

Under one of matplotlib's layout engines, saving a figure measures it twice and draws it twice,
which doubles the time. Here it is measured once, by the renderer that then draws it.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from hyeto.core.arrays import FloatArray

_PAD_INCHES = 0.045
_SMALL_MOVE_INCHES = 0.25
_MOST_PASSES = 3


class FittedFigure(Figure):
    """Margins are in inches: left, bottom, right and top. The gaps between panels are left alone.

    Given a layout engine, it is an ordinary figure.
    """

    _label_margins = np.array([0.5, 0.35, 0.05, 0.05])

    def draw(self, renderer: RendererBase) -> None:
        panels = [axes for axes in self.axes if axes.get_subplotspec()]
        if panels and self.get_layout_engine() is None:
            self._fit(panels, renderer)
        super().draw(renderer)

    def _fit(self, panels: list[Axes], renderer: RendererBase) -> None:
        keys = self._key_margins(renderer)
        self._set_margins(keys + self._label_margins)
        ticks = _ticks(panels)
        for _ in range(_MOST_PASSES):
            assumed, self._label_margins = self._label_margins, self._measure(panels, renderer)
            self._set_margins(keys + self._label_margins)
            # A panel of another size may choose other ticks, whose labels need other margins.
            measured, ticks = ticks, _ticks(panels)
            if ticks == measured and abs(self._label_margins - assumed).max() < _SMALL_MOVE_INCHES:
                break

    def _measure(self, panels: list[Axes], renderer: RendererBase) -> FloatArray:
        """Return how far the panels' labels stand out on each side."""
        boxes: list[Any] = []
        for axes in panels:
            texts = [text for text in (*axes.texts, axes.get_legend()) if text]
            texts = [text for text in texts if text.get_in_layout()]
            box = axes.get_tightbbox(renderer, bbox_extra_artists=texts, for_layout_only=True)
            boxes.append(box)
        outer, inner = Bbox.union(boxes), Bbox.union([axes.bbox for axes in panels])
        return np.abs(np.subtract(outer.extents, inner.extents)) / self.dpi + _PAD_INCHES

    def _key_margins(self, renderer: RendererBase) -> FloatArray:
        """Return the room that legends and any title take at the bottom and the top."""
        bottom = top = 0.0
        for key in *self.legends, *(text for text in self.texts if not text.get_rotation()):
            box = key.get_window_extent(renderer)
            if box.y0 < self.bbox.height - box.y1:
                bottom = max(bottom, box.y1 / self.dpi + _PAD_INCHES)
            else:
                top = max(top, (self.bbox.height - box.y0) / self.dpi + _PAD_INCHES)
        return np.array([0, bottom, 0, top])

    def _set_margins(self, inches: FloatArray) -> None:
        left, bottom, right, top = inches / np.tile(self.get_size_inches(), 2)
        self.subplots_adjust(left, bottom, max(1 - right, left + 0.1), max(1 - top, bottom + 0.1))


def _ticks(panels: list[Axes]) -> list[list[float]]:
    return [list(axis.get_majorticklocs()) for axes in panels for axis in (axes.xaxis, axes.yaxis)]
