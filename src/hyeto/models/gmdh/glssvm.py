"""GLSSVM: a least-squares support vector machine on inputs that GMDH has widened."""

from dataclasses import dataclass

import numpy as np

from hyeto.core.settings import Count
from hyeto.models.gmdh.mia import Layer, Mia
from hyeto.models.gmdh.network import Growth
from hyeto.models.gmdh.neurons import Gaussians
from hyeto.models.settings import Seed
from hyeto.models.shallow.lssvm import LSSVM, Centres, Gamma, Width


@dataclass(repr=False, eq=False)
class Glssvm(Mia):
    """Appends each layer's best neuron to the inputs for as long as that helps the LSSVM.

    `gamma`, `width`, `centres` and `inputs` are the LSSVM's.
    """

    gamma: Gamma = "auto"
    width: Width = 1.5
    centres: Centres = 60
    inputs: Count | None = 8
    random_state: Seed = 0

    def _grow(self, growth: Growth) -> int:
        widened, cut = growth.live_inputs(), self.cut_
        layers: list[Layer] = []
        bar = np.inf
        for layer in self._layers(growth):
            machine = self._machine(growth, [*widened, layer.best], slice(cut))
            error = float(np.mean((machine.output(growth.nodes) - growth.y)[cut:] ** 2))
            if layers and not error < bar:
                break
            widened, layers = [*widened, layer.best], [*layers, layer]
            bar = self._bar(error, growth, 1)
        self._refit(growth, layers, *widened)
        return growth.add(self._machine(growth, widened, slice(None)))

    def _machine(self, growth: Growth, nodes: list[int], rows: slice) -> Gaussians:
        """Fit an LSSVM to these nodes, and return it as a neuron."""
        machine = LSSVM(self.gamma, self.width, self.centres, self.inputs, self.random_state)
        machine.fit(np.array([growth.nodes[node][rows] for node in nodes]).T, growth.y[rows])
        read = machine.columns_
        unit = machine.x_scale_.spread[read] / machine.stretch_
        return Gaussians(
            sources=tuple(nodes[column] for column in read),
            centres=machine.x_scale_.mean[read] + unit * machine.centres_,
            widths=np.tile(2 * (machine.sd_ * unit) ** 2, (len(machine.alpha_), 1)),
            weights=machine.alpha_ * machine.y_scale_.spread,
            bias=float(machine.y_scale_.undo(np.array(machine.bias_))),
        )
