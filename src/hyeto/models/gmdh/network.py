"""A GMDH network: numbered nodes, first the inputs and then the neurons, all in standard units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hyeto.core.arrays import FloatArray
from hyeto.models.gmdh.neurons import Neuron


def ancestry(neurons: Mapping[int, Neuron], *nodes: int) -> list[int]:
    """Return these nodes and all that feed them, each after its sources, depth first."""
    found: dict[int, None] = {}
    waiting = list(nodes[::-1])
    while waiting:
        sources = neurons[waiting[-1]].sources if waiting[-1] in neurons else ()
        unseen = [source for source in sources[::-1] if source not in found]
        if unseen:
            waiting += unseen
        else:
            found[waiting.pop()] = None
    return list(found)


@dataclass
class Network:
    """Neurons by node number, each after its sources; the last gives the output.

    Every node is held within its `limits`, since the degree doubles with each layer and an input
    beyond the training range would otherwise explode.
    """

    inputs: list[int]
    neurons: dict[int, Neuron]
    limits: dict[int, tuple[float, float]]

    @property
    def last(self) -> int:
        return max(self.neurons)

    def run(self, z: FloatArray) -> list[Any]:
        """Return every node's values (None if unused), given a row of z for each of `inputs`."""
        nodes: list[Any] = [None] * (self.last + 1)
        for node, values in zip(self.inputs, z, strict=True):
            nodes[node] = values.clip(*self.limits[node])
        for node, neuron in self.neurons.items():
            nodes[node] = neuron.output(nodes).clip(*self.limits[node])
        return nodes

    def layers(self) -> dict[int, int]:
        """Return each node's layer: 0 for inputs, and otherwise one past its deepest source."""
        layer = dict.fromkeys(self.inputs, 0)
        for node, neuron in self.neurons.items():
            layer[node] = 1 + max(layer[source] for source in neuron.sources)
        return layer


@dataclass
class Growth:
    """A network as it grows: each node's values on the training rows, and the target."""

    nodes: list[FloatArray]
    y: FloatArray
    neurons: dict[int, Neuron] = field(default_factory=dict)

    def add(self, neuron: Neuron) -> int:
        """Add a neuron, and return its node."""
        self.neurons[len(self.nodes)] = neuron
        self.nodes.append(neuron.output(self.nodes))
        return len(self.nodes) - 1

    def replace(self, node: int, neuron: Neuron) -> None:
        self.neurons[node], self.nodes[node] = neuron, neuron.output(self.nodes)

    def live_inputs(self) -> list[int]:
        """Return the inputs that vary, or the first if none does."""
        inputs = range(len(self.nodes) - len(self.neurons))
        return [node for node in inputs if (self.nodes[node] != self.nodes[node][0]).any()] or [0]

    def unexplained(self, node: int) -> float:
        """Return the share of the target's variance that a neuron leaves."""
        error = self.nodes[node] - self.y
        return min(float(error @ error) / len(error), 1.0)

    def network(self, last: int, margin: float) -> Network:
        """Return the neuron `last` with its ancestors, held to their ranges plus a margin."""
        limits = {}
        for node in sorted(ancestry(self.neurons, last)):
            low, high = float(self.nodes[node].min()), float(self.nodes[node].max())
            limits[node] = (low - margin * (high - low), high + margin * (high - low))
        neurons = {node: self.neurons[node] for node in limits if node in self.neurons}
        return Network([node for node in limits if node not in neurons], neurons, limits)
