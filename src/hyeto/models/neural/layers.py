"""The layers that the networks are built from. Sequences are (steps, rows, channels).

Weights are drawn with NumPy, so that making a network compiles nothing.
"""

from collections.abc import Callable, Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "linear": lambda values: values,
    "relu": jax.nn.relu,
    "sigmoid": jax.nn.sigmoid,
    "tanh": jnp.tanh,
}
FEWEST_TAPS = 3


class Training:
    """A pass over a batch that drops units and normalises by the batch's own `moments`."""

    def __init__(self, dropout: Array, seed: Array) -> None:
        self.dropout, self.seed = dropout, seed
        self.moments: list[Array] = []
        self._drawn = 0

    def drop(self, values: Array) -> Array:
        # Hashing a counter is several times quicker than JAX's generator, to compile and to run.
        counter = jnp.arange(self._drawn, self._drawn + values.size, dtype=jnp.uint32)
        self._drawn += values.size
        bits = _hash(counter + _hash(self.seed)).reshape(values.shape)
        kept = bits >= (self.dropout * 2.0**32).astype(jnp.uint32)
        return jnp.where(kept, values * (1 / (1 - self.dropout)), 0)

    def moments_of(self, values: Array) -> Array:
        mean = values.mean(axis=0)
        self.moments.append(jnp.stack([mean, jnp.square(values - mean).mean(axis=0)]))
        return self.moments[-1]


class Forecasting:
    """A pass that drops nothing and normalises by the moments kept from training, in turn."""

    def __init__(self, moments: Sequence[Array]) -> None:
        self._moments = iter(moments)

    def drop(self, values: Array) -> Array:
        return values

    def moments_of(self, values: Array) -> Array:
        return next(self._moments)


Pass = Training | Forecasting


def _hash(bits: Array) -> Array:
    """Mix 32 bits, by MurmurHash3's finaliser."""
    bits = (bits ^ (bits >> 16)) * jnp.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * jnp.uint32(0xC2B2AE35)
    return bits ^ (bits >> 16)


def draw(rng: np.random.Generator | None, inputs: int, outputs: int) -> Any:
    """Return a matrix that is uniform within 1 / sqrt(inputs), or zero without a generator."""
    if rng is None:
        return np.zeros((inputs, outputs), np.float32)
    return (rng.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)).astype(np.float32)


def times(values: Array, matrix: Array) -> Array:
    """Multiply along the last axis, as one matrix product whatever the other axes."""
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)


class Dense(eqx.Module):
    weight: Array
    bias: Any

    def __init__(self, rng: np.random.Generator | None, inputs: int, outputs: int) -> None:
        self.weight, self.bias = draw(rng, inputs, outputs), np.zeros(outputs, np.float32)

    def __call__(self, values: Array) -> Array:
        return times(values, self.weight) + self.bias


class CausalConvolution(eqx.Module):
    """out[t] = bias + sum over k of in[t - k * dilation] @ w[k], with zeros before the first step.

    It is weight-normalised: w, stacked by k, is `direction` with columns of length `gain`.
    A short kernel is padded with taps that stay zero, and so shares a longer one's program.
    """

    direction: Any
    gain: Array
    bias: Any
    dilation: int = eqx.field(static=True)

    def __init__(
        self, rng: np.random.Generator, inputs: int, outputs: int, kernel: int, dilation: int
    ) -> None:
        spare = draw(None, max(FEWEST_TAPS - kernel, 0) * inputs, outputs)
        self.direction = np.vstack([draw(rng, kernel * inputs, outputs), spare])
        self.gain = np.linalg.norm(self.direction, axis=0)
        self.bias, self.dilation = np.zeros(outputs, np.float32), dilation

    def __call__(self, sequence: Array) -> Array:
        steps, _, channels = sequence.shape
        # This changes no value, but it lets no gradient reach the padding.
        direction = jnp.where(self.direction == 0, 0, self.direction)
        length = jnp.square(direction).sum(axis=0) + 1e-12
        weight = direction * (self.gain * jax.lax.rsqrt(length))
        # On windows this short, one product with shifted copies beats XLA's own convolution.
        lags = range(0, steps, self.dilation)[: len(weight) // channels]
        taps = [jnp.pad(sequence[: steps - lag], ((lag, 0), (0, 0), (0, 0))) for lag in lags]
        return times(jnp.concatenate(taps, axis=-1), weight[: len(lags) * channels]) + self.bias


class Shrinkage(eqx.Module):
    """Soft thresholding, by a learnt share of each channel's mean size over the window."""

    squeeze: Array
    gain: Any
    shift: Any
    excite: Dense

    def __init__(self, rng: np.random.Generator, channels: int) -> None:
        self.squeeze = draw(rng, channels, channels)
        self.gain, self.shift = np.ones(channels, np.float32), np.zeros(channels, np.float32)
        self.excite = Dense(rng, channels, channels)

    def __call__(self, sequence: Array, mode: Pass) -> Array:
        size = jnp.abs(sequence).mean(axis=0)
        hidden = size @ self.squeeze
        mean, variance = mode.moments_of(hidden)
        hidden = (hidden - mean) * jax.lax.rsqrt(variance + 1e-5) * self.gain + self.shift
        threshold = size * jax.nn.sigmoid(self.excite(jax.nn.relu(hidden)))
        kept = jnp.abs(sequence) > threshold
        return jnp.where(kept, sequence - jnp.sign(sequence) * threshold, 0)
