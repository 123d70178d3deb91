"""A committee of small networks, cheap enough to run in every default forecast."""

import re
from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np
from scipy.special import expit

from hyeto.core.arrays import BoolArray, FloatArray
from hyeto.core.settings import NonNegative
from hyeto.models.hurdle.base import HurdleModel

_BATCH, _RATE, _DROPOUT = 256, 0.008, 0.2
_BACKGROUND = re.compile("earlier|recent|mean|before|component|each")


@dataclass(repr=False, eq=False)
class Committee(HurdleModel):
    """`members` networks of one ReLU layer, trained side by side on the hurdle's likelihood.

    Each starts at the usual rain, and their outputs are averaged. They are written in NumPy:
    loading and compiling JAX would take several times as long as the whole default forecast.
    """

    members: Annotated[int, msgspec.Meta(ge=1, le=32)] = 4
    units: Annotated[int, msgspec.Meta(ge=1, le=256)] = 32
    epochs: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 14
    decay: NonNegative = 0.5
    random_state: int | None = None

    def _fit(self, X: FloatArray, odds: FloatArray, wet: FloatArray, score: FloatArray) -> None:
        # Shrinking an input makes it dearer to use, so the past must earn its place.
        background = np.array([bool(_BACKGROUND.search(role)) for role in self.roles_])
        telling = _plainly_telling(X, 2 * np.nan_to_num(wet - expit(odds)) + np.nan_to_num(score))
        self.emphasis_ = np.where(background & ~telling, 0.18, 1.2).astype(X.dtype)
        X *= self.emphasis_
        known = np.stack([odds, wet, score, ~np.isnan(wet), ~np.isnan(score)], axis=1)
        # Few rows get few updates, which keeps noise out, unless there is plainly a signal.
        updates = max(self.epochs * len(X) // _BATCH + 1, 150 if telling.any() else 0)
        self._train(X, np.nan_to_num(known).astype(X.dtype, order="C"), updates)

    def _train(self, X: FloatArray, known: FloatArray, updates: int) -> None:
        """Run Adam with weight decay, at a rate that warms up and then falls to nothing."""
        rng = np.random.default_rng(self.random_state)
        inputs, hidden, outputs = X.shape[1], self.members * self.units, 3 * self.leads_
        shapes = [
            (inputs, hidden),
            (self.members, self.units, outputs),
            (hidden,),
            (self.members, 1, outputs),
        ]
        # One flat vector lets Adam update every weight in a few operations.
        flat, gradient, momentum, power = np.zeros((4, sum(map(np.prod, shapes))), X.dtype)
        self.weights_, slopes = _views(flat, shapes), _views(gradient, shapes)
        self.weights_[0][:] = rng.normal(0, 0.7 / np.sqrt(inputs), shapes[0])
        decaying = flat[: self.weights_[0].size + self.weights_[1].size]
        kept = ((rng.random((8 * _BATCH, hidden)) > _DROPOUT) / (1 - _DROPOUT)).astype(X.dtype)
        order = rng.permuted(np.resize(np.arange(len(X)), updates * _BATCH)).reshape(updates, -1)
        for update, rows in enumerate(order, 1):
            start = rng.integers(len(kept) - _BATCH)
            self._backpropagate(X[rows], known[rows], kept[start : start + _BATCH], slopes)
            momentum += 0.1 * (gradient - momentum)
            power += 0.01 * (gradient**2 - power)
            rate = _RATE * min(1, update / 20) * (1 - update / (updates + 1))
            decaying *= 1 - rate * self.decay
            flat -= rate * momentum / (np.sqrt(power / (1 - 0.99**update)) + 1e-7)

    def _backpropagate(
        self, X: FloatArray, known: FloatArray, kept: FloatArray, slopes: list[FloatArray]
    ) -> None:
        """Write the gradient of each member's mean negative log likelihood into `slopes`."""
        odds, wet, score, is_known, is_wet = known.swapaxes(0, 1)
        hidden, gate, outputs = self._forward(X, kept)
        log_odds, mean, log_variance = np.split(outputs, 3, axis=2)
        error = (mean - score) * np.exp(-log_variance)
        parts = [
            (expit(odds + log_odds) - wet) * is_known,
            error * is_wet,
            (1 - error * (mean - score)) * is_wet / 2,
        ]
        outer, inner = np.concatenate(parts, axis=2) / len(X), np.empty_like(hidden)
        np.matmul(outer, self.weights_[1].swapaxes(1, 2), out=self._by_member(inner))
        inner *= gate
        np.matmul(X.T, inner, out=slopes[0])
        np.matmul(self._by_member(hidden).swapaxes(1, 2), outer, out=slopes[1])
        slopes[2][:], slopes[3][:] = inner.sum(axis=0), outer.sum(axis=1, keepdims=True)

    def _forward(self, X: FloatArray, kept: FloatArray | bool = True) -> tuple[FloatArray, ...]:
        """Return the hidden layer, its slope, and the outputs as members by rows by units."""
        first, second, first_bias, second_bias = self.weights_
        hidden = X @ first
        hidden += first_bias
        gate = (hidden > 0) * kept
        hidden *= gate
        return hidden, gate, self._by_member(hidden) @ second + second_bias

    def _by_member(self, layer: FloatArray) -> FloatArray:
        return layer.reshape(len(layer), self.members, self.units).swapaxes(0, 1)

    def _predict(self, X: FloatArray, odds: FloatArray) -> FloatArray:
        *_, outputs = self._forward(X * self.emphasis_)
        log_odds, mean, log_variance = np.split(outputs.mean(axis=0).T, 3)
        return np.stack([odds.T + log_odds, mean, np.exp(log_variance / 2)])


def _plainly_telling(X: FloatArray, surprise: FloatArray) -> BoolArray:
    """Say which inputs follow some lead's departure from the usual rain, well beyond chance."""
    surprise = surprise.astype(X.dtype)
    likeness = np.abs(X.T @ surprise / (len(X) * surprise.std(axis=0) + 1e-9)).max(axis=1)
    return likeness > max(0.3, 6 / np.sqrt(len(X)))


def _views(flat: FloatArray, shapes: list[tuple[int, ...]]) -> list[FloatArray]:
    pieces = np.split(flat, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]
