"""The networks by name, each with the settings of its trunk."""

from abc import ABC
from dataclasses import dataclass
from itertools import count
from typing import Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta

from hyeto.core.settings import Count, NonNegative
from hyeto.models.neural.layers import FEWEST_TAPS
from hyeto.models.neural.network import (
    Convolutional,
    Layout,
    Perceptron,
    Recurrent,
    Stack,
    Trunk,
    receptive_field,
)
from hyeto.models.neural.regressor import Dropout, NetworkRegressor

Units = Annotated[int, Meta(ge=1, le=1024)]
Layers = Annotated[int, Meta(ge=1, le=10)]
Activation = Literal["linear", "relu", "sigmoid", "tanh"]


@dataclass(repr=False, eq=False, kw_only=True)
class MLP(NetworkRegressor):
    """A multilayer perceptron: `layers` dense layers of `units` each."""

    dropout: Dropout = 0.3
    penalty: NonNegative = 30.0
    units: Units = 64
    layers: Layers = 1
    activation: Activation = "relu"

    def _window(self, columns: int) -> tuple[int, int]:
        return 0, 0

    def _trunk(self, rng: np.random.Generator, layout: Layout) -> Trunk:
        return Perceptron(rng, layout, self.units, self.layers, self.activation)

    def _values_per_row(self, layout: Layout) -> int:
        return layout.columns + 4 * self.units * self.layers


@dataclass(repr=False, eq=False, kw_only=True)
class _Windowed(NetworkRegressor, ABC):
    """A network that reads a `window` of (steps, variables). With None, each column is a step."""

    window: tuple[Count, Count] | None = None

    def _window(self, columns: int) -> tuple[int, int]:
        return self.window or (columns, 1)


@dataclass(repr=False, eq=False, kw_only=True)
class LSTM(_Windowed):
    """Long short-term memory. `activation` squashes the candidate and the cell, not the gates."""

    penalty: NonNegative = 5.0
    # On its own an LSTM needs far more rows than a gauge has to pick out one earlier step.
    skip: bool = True
    units: Units = 16
    activation: Activation = "tanh"

    def _trunk(self, rng: np.random.Generator, layout: Layout) -> Trunk:
        return Recurrent(rng, layout, self.units, self.activation)

    def _values_per_row(self, layout: Layout) -> int:
        return 20 * layout.steps * self.units


@dataclass(repr=False, eq=False, kw_only=True)
class TCN(_Windowed):
    """A temporal convolutional network (Bai, Kolter and Koltun, 2018).

    With `blocks` None it has the fewest that see the whole window. A `bidirectional` one has a
    second stack of blocks, which reads the same window from its newest step to its oldest.
    """

    channels: Annotated[int, Meta(ge=1, le=256)] = 16
    kernel: Annotated[int, Meta(ge=2, le=8)] = 3
    blocks: Layers | None = None
    bidirectional: bool = False

    _shrinks: ClassVar[bool] = False

    def _trunk(self, rng: np.random.Generator, layout: Layout) -> Trunk:
        stacks = [
            Stack(rng, layout, self.channels, self.kernel, self._depth(layout), self._shrinks)
            for _ in range(2 if self.bidirectional else 1)
        ]
        return Convolutional(stacks, layout)

    def _values_per_row(self, layout: Layout) -> int:
        blocks = self._depth(layout) * (1 + self.bidirectional)
        return layout.steps * blocks * self.channels * (2 * max(self.kernel, FEWEST_TAPS) + 8)

    def _depth(self, layout: Layout) -> int:
        enough = (at for at in count(1) if receptive_field(self.kernel, at) >= layout.steps)
        return self.blocks or next(enough)


class DRSNTCN(TCN):
    """A TCN whose blocks end in deep residual shrinkage (Zhao et al., 2020)."""

    _shrinks = True
