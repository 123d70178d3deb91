"""Empirical mode decompositions. The causal form sifts a trailing window at every origin."""

from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.core.parallel import parallel_map
from hyeto.decompose.base import Components, Decomposition
from hyeto.decompose.gaps import across_gaps
from hyeto.decompose.hilbert import quadrature_at_end
from hyeto.decompose.sifting import ensemble_imfs

SHORTEST_WINDOW = 16
ORIGINS_PER_TASK = 128


@dataclass(frozen=True, kw_only=True)
class EMD(Decomposition):
    """Intrinsic mode functions (IMFs), the fastest first, and the residual.

    Their number is fixed, so that a column means the same at every origin: slower modes stay in
    the residual, and missing ones are zero. Values start once half a window is at hand.
    """

    window: Annotated[int, msgspec.Meta(ge=SHORTEST_WINDOW, le=2048)] = 128
    imfs: Annotated[int, msgspec.Meta(ge=1, le=10)] = 4
    sifts: Annotated[int, msgspec.Meta(ge=1, le=100)] = 10

    @property
    def history(self) -> int:
        """The steps that the first value needs, its own included."""
        return self.window // 2

    def causal(self, series: FloatArray) -> Components:
        return across_gaps(self._trailing, series, self._names())

    def whole_series(self, series: FloatArray) -> Components:
        return across_gaps(self._whole, series, self._names())

    def check_length(self, steps: int) -> None:
        if self.history <= steps:
            return
        remedy = (
            f"The longest that fits is window={2 * steps}."
            if 2 * steps >= SHORTEST_WINDOW
            else "No window fits: give a longer record."
        )
        raise InputError(
            f"A window of {self.window} needs {self.history} steps of history, but the record "
            f"can give {steps}. {remedy}"
        )

    def _names(self) -> list[str]:
        return [*self._numbered("imf"), "residual"]

    def _numbered(self, stem: str) -> list[str]:
        return [f"{stem}{number + 1}" for number in range(self.imfs)]

    def _noise(self, steps: int) -> FloatArray:
        return np.zeros((1, steps))

    def _trailing(self, series: FloatArray) -> FloatArray:
        # Every window gets the same noise, so a value depends on its window and nothing else.
        noise = self._noise(self.window)

        def at(origin: int) -> list[float]:
            window = series[max(origin + 1 - self.window, 0) : origin + 1]
            return self._at_end(window, ensemble_imfs(window, noise, self.imfs, self.sifts))

        def rows_from(first: int) -> FloatArray:
            return np.array([at(origin) for origin in range(first, len(series))[:ORIGINS_PER_TASK]])

        tasks = range(self.history - 1, len(series), ORIGINS_PER_TASK)
        rows = parallel_map(rows_from, tasks, f"{type(self).__name__} windows", threads=True)
        too_early = np.full((min(tasks.start, len(series)), len(self._names())), np.nan)
        return np.vstack([too_early, *rows]).T

    def _at_end(self, window: FloatArray, imfs: FloatArray) -> list[float]:
        last = imfs[:, -1].tolist()
        return [*last, window[-1] - sum(last)]

    def _whole(self, series: FloatArray) -> FloatArray:
        imfs = ensemble_imfs(series, self._noise(len(series)), self.imfs, self.sifts)
        return np.vstack([imfs, series - imfs.sum(axis=0)])


@dataclass(frozen=True, kw_only=True)
class EEMD(EMD):
    """The mean IMFs of copies with white noise added, in pairs of opposite sign.

    `noise` is in standard deviations of the window.
    """

    copies: Annotated[int, msgspec.Meta(ge=2, le=1000, multiple_of=2)] = 50
    noise: Annotated[float, msgspec.Meta(gt=0, le=10)] = 0.2
    random_state: Annotated[int, msgspec.Meta(ge=0)] = 0

    def _noise(self, steps: int) -> FloatArray:
        rng = np.random.default_rng(self.random_state)
        draws = rng.normal(0, self.noise, (self.copies // 2, steps))
        return np.vstack([draws, -draws])


@dataclass(frozen=True, kw_only=True)
class HHT(EMD):
    """The Hilbert-Huang transform: EMD, then each IMF's amplitude and frequency.

    Frequency is in cycles per step, from the phase gained since the step before. `mode=sum` leaves
    both out, since they are not parts of the series.
    """

    def _names(self) -> list[str]:
        spectrum = [*self._numbered("amplitude"), *self._numbered("frequency")]
        return super()._names() + ([] if self.mode == "sum" else spectrum)

    def _at_end(self, window: FloatArray, imfs: FloatArray) -> list[float]:
        parts = super()._at_end(window, imfs)
        if self.mode == "sum":
            return parts
        before, now = (imfs[:, -2:] + 1j * quadrature_at_end(imfs)).T
        return [*parts, *_amplitude_and_frequency(before, now)]

    def _whole(self, series: FloatArray) -> FloatArray:
        from scipy.signal import hilbert

        parts = super()._whole(series)
        if self.mode == "sum":
            return parts
        analytic = hilbert(parts[:-1])
        return np.vstack([parts, _amplitude_and_frequency(np.roll(analytic, 1, axis=1), analytic)])


def _amplitude_and_frequency(before: np.ndarray, now: np.ndarray) -> FloatArray:
    """Stack them, from the analytic signal at two successive steps."""
    return np.concatenate([np.abs(now), np.abs(np.angle(now * before.conj())) / (2 * np.pi)])
