"""A fitted GMDH model for the report: a drawing of the surviving network, and its equations."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from hyeto.models.gmdh.base import Gmdh
from hyeto.models.gmdh.network import Network, ancestry
from hyeto.report import words
from hyeto.report.page import Block, Chart, Listing, Section
from hyeto.report.style import BLUE, COLUMN, GREY, PALE_BLUE, WIDE, new_figure

_ROW_INCHES = 0.3
_ROWS_APART = 1.5
_MOST_NAMED = 60
_LONG_LISTING = 6000


def gmdh_section(estimator: Gmdh, inputs: Sequence[str], target: str, title: str) -> Section:
    """Return the network and its equations. A long one is folded away."""
    network = estimator.network_
    text = "\n".join(estimator.equations(inputs, target))
    summary = (
        f"The model kept {len(network.inputs)} of {words.count(len(inputs), 'input')} and joins "
        f"them through {words.count(len(network.neurons), 'neuron')}. Inputs that move together "
        "can stand in for each other, so a term shows what predicts, not what causes. "
        "An anomaly is the departure from normal for the time of year, in its column's own unit, "
        "and t is the issue date. A score is rain in standard deviations of its season, and meanN "
        "is an average that fades over N steps."
    )
    caption = (
        "Work down the lines in order. clip(x, low, high) holds x between two limits, so that "
        "weather far outside the training years cannot give an absurd forecast."
    )
    blocks: list[Block] = [
        summary,
        network_chart(estimator, inputs, target),
        Listing(caption, text),
    ]
    return Section(title, blocks, folded=len(text) > _LONG_LISTING)


def network_chart(estimator: Gmdh, inputs: Sequence[str], target: str) -> Chart:
    """The inputs and neurons that survived, with a line for each that a neuron reads."""
    network, names = estimator.network_, estimator.writer(inputs, target).names
    layers = network.layers()
    links = [
        (source, node) for node, neuron in network.neurons.items() for source in neuron.sources
    ]
    data = pd.DataFrame(
        [(names[a], names[b], layers[b], network.neurons[b].kind) for a, b in links],
        columns=["source", "neuron", "layer", "kind"],
    )

    def draw() -> Figure:
        rows = _rows(network)
        depth, count = layers[network.last], max(rows.values()) + 1
        labels = {node: words.label(names[node], 26, 2) for node in network.inputs}
        height = 0.3 + _ROW_INCHES * min(max(count, 3), _MOST_NAMED)
        figure = new_figure(min(COLUMN + 0.7 * depth, WIDE), height)
        axes = figure.add_subplot(xlim=(0, depth + 0.35), ylim=(count - 0.3, -0.7))
        named = network.inputs[:: -(-len(network.inputs) // _MOST_NAMED)]
        axes.set_yticks([rows[node] for node in named], [labels[node] for node in named])
        axes.set_xticks(range(depth + 1), ["Inputs", *map(str, range(1, depth + 1))])
        axes.set_xlabel("Layer")
        axes.tick_params(length=0, pad=6)
        axes.spines[:].set_visible(False)
        for a, b in links:
            _link(axes, (layers[a], rows[a]), (layers[b], rows[b]))
        ends = [rows[node] for node in network.inputs]
        axes.plot([0] * len(ends), ends, "o", color=GREY, clip_on=False)
        for node, neuron in network.neurons.items():
            at, last = (layers[node], rows[node]), node == network.last
            face, ink = (BLUE, "white") if last else (PALE_BLUE, BLUE)
            box = {"boxstyle": "round,pad=0.3", "facecolor": face, "linewidth": 0}
            name = words.label(names[node], 12, 3)
            if neuron.kind != "polynomial":
                name += f"\n{neuron.kind}"
            axes.text(*at, name, ha="center", va="center", color=ink, size=7, bbox=box)
        return figure

    caption = (
        "Read from left to right. Each box is an equation in the things that are joined to it."
    )
    # Laid out again at a phone's width, the boxes would overlap.
    return Chart("gmdh-network", caption, draw, data, "The network that survived", rigid=True)


def _rows(network: Network) -> dict[int, float]:
    """Give each input a row, in the order that neurons read them, and each neuron its own place.

    A neuron keeps clear of the others in its layer, and of the lines that pass through it.
    """
    layers = network.layers()
    inputs = (node for node in ancestry(network.neurons, network.last) if not layers[node])
    rows: dict[int, float] = {node: row for row, node in enumerate(inputs)}
    last_read = {
        source: layers[node]
        for node in sorted(network.neurons, key=layers.__getitem__)
        for source in network.neurons[node].sources
    }
    for node in sorted(network.neurons, key=layers.__getitem__):
        layer = layers[node]
        room = [(rows[n], _ROWS_APART) for n in rows if layers[n] == layer]
        room += [(rows[n], _ROWS_APART / 2) for n in rows if layers[n] < layer < last_read[n]]
        middle = float(np.mean([rows[source] for source in network.neurons[node].sources]))
        tries = (middle + side * step / 4 for step in itertools.count() for side in (-1, 1))
        rows[node] = next(at for at in tries if all(abs(at - row) >= gap for row, gap in room))
    top = min(rows.values())
    return {node: row - top for node, row in rows.items()}


def _link(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    """Run level until past the layer before the neuron's, then curve in."""
    turn = end[0] - 0.8
    points = [start, (turn, start[1]), (turn + 0.35, start[1]), (turn + 0.25, end[1]), end]
    path = Path(points, [Path.MOVETO, Path.LINETO, *[Path.CURVE4] * 3])
    axes.add_patch(PathPatch(path, fill=False, edgecolor=GREY, linewidth=0.8))
