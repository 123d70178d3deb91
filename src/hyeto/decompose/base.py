"""The contract that every decomposition keeps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from hyeto.core.arrays import FloatArray

Components = dict[str, FloatArray]


@dataclass(frozen=True, kw_only=True)
class Decomposition(ABC):
    """Splits a series into named components of the same length. Fields are settings.

    `mode` says how a forecaster uses them: as `inputs` to one model, or with a model each, whose
    forecasts it adds (`sum`). With `sum` the components add up to the series.
    """

    mode: Literal["inputs", "sum"] = "inputs"

    @abstractmethod
    def causal(self, series: FloatArray) -> Components:
        """Return components whose every value depends on that step and earlier ones alone.

        They are NaN at gaps, and at the start until there is enough history.
        """

    @abstractmethod
    def whole_series(self, series: FloatArray) -> Components:
        """Return components as the papers make them. They read the future: for audits only."""

    @abstractmethod
    def check_length(self, steps: int) -> None:
        """Refuse settings that need more history than `steps`, naming those that would fit."""
