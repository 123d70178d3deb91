"""The networks: a trunk that reads a row, and a linear head on the features that it finds."""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hyeto.models.neural.layers import (
    ACTIVATIONS,
    CausalConvolution,
    Dense,
    Pass,
    Shrinkage,
    draw,
    times,
)


class Layout(NamedTuple):
    """A row: a window of steps by variables, oldest step first, and then the static columns."""

    steps: int
    variables: int
    statics: int

    @property
    def columns(self) -> int:
        return self.steps * self.variables + self.statics

    def split(self, rows: Array) -> tuple[Array, Array]:
        """Return the windows, as (steps, rows, variables), and the static columns."""
        window, statics = jnp.split(rows, [self.steps * self.variables], axis=1)
        return window.reshape(-1, self.steps, self.variables).swapaxes(0, 1), statics


class Perceptron(eqx.Module):
    """Dense layers."""

    layers: list[Dense]
    activation: str = eqx.field(static=True)
    width: int = eqx.field(static=True)

    def __init__(
        self, rng: np.random.Generator, layout: Layout, units: int, layers: int, activation: str
    ) -> None:
        self.layers = [Dense(rng, units if at else layout.columns, units) for at in range(layers)]
        self.activation, self.width = activation, units

    def __call__(self, rows: Array, mode: Pass) -> Array:
        for layer in self.layers:
            rows = mode.drop(ACTIVATIONS[self.activation](layer(rows)))
        return rows


class Recurrent(eqx.Module):
    """An LSTM's last hidden state. The static columns enter its gates at every step.

    The gates lie side by side: input, forget, candidate, output.
    """

    from_window: Array
    from_statics: Dense
    from_state: Array
    layout: Layout = eqx.field(static=True)
    activation: str = eqx.field(static=True)
    width: int = eqx.field(static=True)

    def __init__(
        self, rng: np.random.Generator, layout: Layout, units: int, activation: str
    ) -> None:
        self.from_window = draw(rng, layout.variables, 4 * units)
        self.from_statics = Dense(rng, layout.statics, 4 * units)
        # The forget gates start open, so that early steps reach the output before any training.
        self.from_statics.bias[units : 2 * units] = 1
        self.from_state = draw(rng, units, 4 * units)
        self.layout, self.activation, self.width = layout, activation, units

    def __call__(self, rows: Array, mode: Pass) -> Array:
        squash, gate = ACTIVATIONS[self.activation], jax.nn.sigmoid

        def step(state: tuple[Array, Array], drive: Array) -> tuple[tuple[Array, Array], None]:
            hidden, cell = state
            admit, forget, candidate, emit = jnp.split(drive + hidden @ self.from_state, 4, axis=1)
            cell = gate(forget) * cell + gate(admit) * squash(candidate)
            return (gate(emit) * squash(cell), cell), None

        window, statics = self.layout.split(rows)
        drives = times(window, self.from_window) + self.from_statics(statics)
        rest = jnp.zeros((len(rows), self.width), rows.dtype)
        (hidden, _), _ = jax.lax.scan(step, (rest, rest), drives)
        return mode.drop(hidden)


class Block(eqx.Module):
    """Two causal convolutions beside a residual path. With `shrinkage` it is a DRSN block."""

    first: CausalConvolution
    second: CausalConvolution
    resize: Array | None
    shrinkage: Shrinkage | None

    def __call__(self, sequence: Array, offset: Any, mode: Pass) -> Array:
        branch = self.second(mode.drop(jax.nn.relu(self.first(sequence) + offset)))
        # Shrinkage takes the second ReLU's place, so that it sees values of both signs.
        branch = self.shrinkage(branch, mode) if self.shrinkage else jax.nn.relu(branch)
        residual = sequence if self.resize is None else times(sequence, self.resize)
        return jax.nn.relu(mode.drop(branch) + residual)


class Stack(eqx.Module):
    """Blocks whose dilation doubles. The static columns shift the first convolution's output."""

    from_statics: Array
    blocks: list[Block]

    def __init__(
        self,
        rng: np.random.Generator,
        layout: Layout,
        channels: int,
        kernel: int,
        blocks: int,
        shrinks: bool,
    ) -> None:
        self.from_statics = draw(rng, layout.statics, channels)
        self.blocks = [
            Block(
                CausalConvolution(rng, inputs, channels, kernel, 2**depth),
                CausalConvolution(rng, channels, channels, kernel, 2**depth),
                None if inputs == channels else draw(rng, inputs, channels),
                Shrinkage(rng, channels) if shrinks else None,
            )
            for depth, inputs in enumerate([layout.variables] + [channels] * (blocks - 1))
        ]

    def __call__(self, sequence: Array, statics: Array, mode: Pass) -> Array:
        for depth, block in enumerate(self.blocks):
            sequence = block(sequence, 0 if depth else statics @ self.from_statics, mode)
        return sequence[-1]


class Convolutional(eqx.Module):
    """A TCN's channels at the last step. A second stack, if any, reads from newest to oldest."""

    stacks: list[Stack]
    layout: Layout = eqx.field(static=True)

    @property
    def width(self) -> int:
        return sum(stack.from_statics.shape[1] for stack in self.stacks)

    def __call__(self, rows: Array, mode: Pass) -> Array:
        window, statics = self.layout.split(rows)
        readings = zip(self.stacks, (window, window[::-1]), strict=False)
        return jnp.hstack([stack(sequence, statics, mode) for stack, sequence in readings])


Trunk = Perceptron | Recurrent | Convolutional


class Network(eqx.Module):
    """A trunk and a linear head, which with `skip` reads the row too. Outputs start at zero."""

    trunk: Trunk
    head: Dense
    skip: bool = eqx.field(static=True)

    def __init__(self, trunk: Trunk, columns: int, outputs: int, skip: bool) -> None:
        self.trunk, self.skip = trunk, skip
        self.head = Dense(None, trunk.width + skip * columns, outputs)

    def __call__(self, rows: Array, mode: Pass) -> tuple[Array, Array]:
        """Return the outputs, and the trunk's features."""
        features = self.trunk(rows, mode)
        return self.head(jnp.hstack([features, rows]) if self.skip else features), features

    def unit_moments(self) -> list[Any]:
        """Return a mean of 0 and a variance of 1 for each layer that normalises."""
        parts = jax.tree.leaves(self, is_leaf=lambda part: isinstance(part, Shrinkage))
        norms = [part for part in parts if isinstance(part, Shrinkage)]
        return [np.stack([np.zeros_like(norm.gain), np.ones_like(norm.gain)]) for norm in norms]


def receptive_field(kernel: int, blocks: int) -> int:
    """Return how many steps a stack's last output can see."""
    return 1 + 2 * (kernel - 1) * (2**blocks - 1)
