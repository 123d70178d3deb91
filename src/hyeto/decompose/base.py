"""The contract that every decomposition keeps, and the handling of gaps that all share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError

Components = dict[str, FloatArray]


@dataclass(frozen=True, kw_only=True)
class Decomposition(ABC):
    """Splits a series into named components of the same length. Fields are settings.

    `mode` says how a forecaster uses them: as `inputs` to one model, or with a model each, whose
    forecasts it adds (`sum`). With `sum` the components add up to the series.
    """

    mode: Literal["inputs", "sum"] = "inputs"

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The components' names, the fastest first."""

    @property
    @abstractmethod
    def history(self) -> int:
        """The steps that the first value needs, its own included."""

    def causal(self, series: FloatArray) -> Components:
        """Return components whose every value depends on that step and earlier ones alone.

        They are NaN at gaps, and at the start until there is enough history.
        """
        return self._across_gaps(self._once_there_is_history, series)

    def whole_series(self, series: FloatArray) -> Components:
        """Return components as the papers make them. They read the future: for audits only."""
        return self._across_gaps(self._whole, series)

    def check_length(self, steps: int) -> None:
        """Refuse settings that need more history than `steps`, naming those that would fit."""
        if self.history > steps:
            raise InputError(
                f"{self._title} needs {self.history} steps of history, but the record can give "
                f"{steps}. {self._remedy(steps)}"
            )

    @abstractmethod
    def _trailing(self, series: FloatArray) -> FloatArray:
        """Return (component, step) from the `history`-th step on, each from the past alone.

        The series has no gaps, and at least that many steps.
        """

    @abstractmethod
    def _whole(self, series: FloatArray) -> FloatArray:
        """Return (component, step) for the whole of a series with no gaps."""

    @property
    def _title(self) -> str:
        return type(self).__name__

    def _remedy(self, steps: int) -> str:
        return "Give a longer record."

    def _once_there_is_history(self, series: FloatArray) -> FloatArray:
        parts = np.full((len(self.names), len(series)), np.nan)
        if len(series) >= self.history:
            parts[:, self.history - 1 :] = self._trailing(series)
        return parts

    def _across_gaps(
        self, split: Callable[[FloatArray], FloatArray], series: FloatArray
    ) -> Components:
        """Apply `split` to a series with gaps, which are gaps again in what comes out.

        The series starts at its first known value. A later gap is bridged with the mean of the
        values before it, which needs no later data and does not pass for a dry spell.
        """
        series = np.asarray(series, dtype=np.float64)
        known = np.isfinite(series)
        parts = np.full((len(self.names), len(series)), np.nan)
        if known.any():
            first = known.argmax()
            values, seen = series[first:], known[first:]
            mean_so_far = np.cumsum(np.where(seen, values, 0.0)) / np.cumsum(seen)
            parts[:, first:] = split(np.where(seen, values, mean_so_far))
            parts[:, ~known] = np.nan
        return dict(zip(self.names, parts, strict=True))
