"""Wavelet decompositions. The causal form of each is a bank of fixed, one-sided filters."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated

import msgspec
import numpy as np
import pywt

from hyeto.core.arrays import FloatArray
from hyeto.decompose.base import Decomposition
from hyeto.decompose.filters import filter_bank

Level = Annotated[int, msgspec.Meta(ge=1, le=6)]
Branches = tuple[int, ...]  # The way to a band: at each level, 0 is low-pass and 1 high-pass.


@dataclass(frozen=True, kw_only=True)
class WaveletTransform(Decomposition):
    """Splits a series into frequency bands, the fastest first."""

    wavelet: str = "sym4"
    level: Level = 3

    def __post_init__(self) -> None:
        filter_bank(self.wavelet)

    @property
    def names(self) -> list[str]:
        return list(self._bands())

    @property
    def history(self) -> int:
        return (2**self.level - 1) * (filter_bank(self.wavelet).dec_len - 1) + 1

    @property
    def _title(self) -> str:
        return f"Level {self.level} of the wavelet {self.wavelet}"

    def _remedy(self, steps: int) -> str:
        fits = [n for n in range(1, self.level) if replace(self, level=n).history <= steps]
        if not fits:
            return "No level fits: give a longer record, or a shorter wavelet such as haar."
        return f"The deepest that fits is level={fits[-1]}; a shorter wavelet goes deeper."

    def _bands(self) -> dict[str, Branches]:
        details = {f"d{depth + 1}": (0,) * depth + (1,) for depth in range(self.level)}
        return details | {f"a{self.level}": (0,) * self.level}

    @property
    def _additive(self) -> bool:
        return True

    def _trailing(self, series: FloatArray) -> FloatArray:
        start, end = self.history - 1, len(series)
        parts = np.zeros((len(self.names), end - start))
        for part, weights in zip(parts, _causal_filters(self), strict=True):
            # Tap by tap, because a dot product's rounding may depend on where its data lie.
            for lag in np.flatnonzero(weights):
                part += weights[lag] * series[start - lag : end - lag]
        return _adding_up(parts, series[start:]) if self._additive else parts

    def _whole(self, series: FloatArray) -> FloatArray:
        return _adding_up(self._rebuild(series), series)

    def _rebuild(self, series: FloatArray) -> FloatArray:
        return np.array([self._band(series, branches) for branches in self._bands().values()])

    @abstractmethod
    def _weights(self, branches: Branches) -> FloatArray:
        """Return a band's causal filter: the weights of lags 0, 1, 2..."""

    @abstractmethod
    def _band(self, series: FloatArray, branches: Branches) -> FloatArray:
        """Return the series rebuilt from one band's coefficients alone."""


@dataclass(frozen=True, kw_only=True)
class MODWT(WaveletTransform):
    """The maximal overlap transform: one-sided coefficients, W_1..W_J and V_J.

    These add up to the series for Haar alone. So `mode=sum` gives the last value of the
    multiresolution analysis (MRA) of the past, mirrored at the origin. The whole-series form is
    the periodic MRA.
    """

    @property
    def _additive(self) -> bool:
        return self.mode == "sum"

    def _weights(self, branches: Branches) -> FloatArray:
        if not self._additive:
            return self._one_sided(branches)
        both_sides = self._zero_phase(branches)
        past = both_sides[len(both_sides) // 2 :]
        # In the mirror, the value k steps ahead is the one k - 1 steps back.
        return past + np.append(past[1:], 0.0)

    def _band(self, series: FloatArray, branches: Branches) -> FloatArray:
        weights = self._zero_phase(branches)
        return np.convolve(np.pad(series, len(weights) // 2, "wrap"), weights, "valid")

    def _one_sided(self, branches: Branches) -> FloatArray:
        """Return the single filter that does the work of the pyramid down to a band."""
        taps = np.array(filter_bank(self.wavelet).filter_bank[2:]) / np.sqrt(2)
        weights = np.ones(1)
        for depth, branch in enumerate(branches):
            spread = np.zeros((taps.shape[1] - 1) * 2**depth + 1)
            spread[:: 2**depth] = taps[branch]
            weights = np.convolve(weights, spread)
        return weights

    def _zero_phase(self, branches: Branches) -> FloatArray:
        weights = self._one_sided(branches)
        return np.convolve(weights, weights[::-1])


@dataclass(frozen=True, kw_only=True)
class DWT(WaveletTransform):
    """The decimated transform with symmetric extension, as details and an approximation.

    The causal form is the last value of each in a trailing window. Every long enough window of a
    multiple of 2^level steps gives the same value, so the window is not a setting.
    """

    wavelet: str = "haar"

    def _weights(self, branches: Branches) -> FloatArray:
        block = 2**self.level
        last = np.zeros(block * (2 * self.history // block + 1))
        last[-1] = 1.0
        filters = np.array(filter_bank(self.wavelet).filter_bank[:2])
        return _transposed_band(last, [filters[b] for b in branches])[::-1][: self.history]

    def _band(self, series: FloatArray, branches: Branches) -> FloatArray:
        if not branches:
            return series
        bank, branch = filter_bank(self.wavelet), branches[0]
        kept = self._band(pywt.dwt(series, bank, "symmetric")[branch], branches[1:])
        low, high = (None, kept) if branch else (kept, None)
        return pywt.idwt(low, high, bank, "symmetric")[: len(series)]


@dataclass(frozen=True, kw_only=True)
class WPT(DWT):
    """Wavelet packets: a DWT that splits the fast branches too, into 2^level equal bands."""

    wavelet: str = "db4"

    def _bands(self) -> dict[str, Branches]:
        # Decimating a high-pass branch flips its spectrum, so frequency follows the Gray code.
        codes = (rank ^ (rank >> 1) for rank in reversed(range(2**self.level)))
        return {
            f"band{number}": tuple(map(int, f"{code:0{self.level}b}"))
            for number, code in enumerate(codes, 1)
        }


@cache
def _causal_filters(transform: WaveletTransform) -> list[FloatArray]:
    return [transform._weights(branches) for branches in transform._bands().values()]


def _transposed_band(weights: FloatArray, filters: Sequence[FloatArray]) -> FloatArray:
    """Return B'w, where the matrix B rebuilds one band of a window. Unit vectors give B's rows."""
    if not filters:
        return weights
    taps, *deeper = filters
    coefficients = np.convolve(weights, taps)
    coefficients[::2] = 0.0
    coefficients[1::2] = _transposed_band(coefficients[1::2], deeper)
    mirrored = np.pad(np.arange(len(weights)), len(taps) - 1, "symmetric")
    return np.bincount(mirrored, np.convolve(coefficients, taps[::-1])).astype(float)


def _adding_up(parts: FloatArray, series: FloatArray) -> FloatArray:
    """Give the slowest band the remainder: tabulated filters are exact to as little as 1e-5."""
    parts[-1] = series - sum(parts[:-1])
    return parts
