"""Empirical mode decompositions. The causal form sifts a trailing window at every origin."""

from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.parallel import parallel_map
from hyeto.decompose.base import Decomposition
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
    def names(self) -> list[str]:
        return [*self._numbered("imf"), "residual"]

    @property
    def history(self) -> int:
        return self.window // 2

    @property
    def _title(self) -> str:
        return f"A window of {self.window}"

    def _remedy(self, steps: int) -> str:
        if 2 * steps < SHORTEST_WINDOW:
            return "No window fits: give a longer record."
        return f"The longest that fits is window={2 * steps}."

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

        origins = range(self.history - 1, len(series))
        tasks = [origins[n:][:ORIGINS_PER_TASK] for n in range(0, len(origins), ORIGINS_PER_TASK)]
        label = f"{type(self).__name__} windows"
        rows = parallel_map(lambda task: np.array([*map(at, task)]), tasks, label, threads=True)
        return np.vstack(rows).T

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

    @property
    def names(self) -> list[str]:
        spectrum = [*self._numbered("amplitude"), *self._numbered("frequency")]
        return super().names + ([] if self.mode == "sum" else spectrum)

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
