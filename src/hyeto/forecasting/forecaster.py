"""What every model is to the backtest, and the forward-chaining folds that fit it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.progress import track
from hyeto.distribution import Distribution
from hyeto.features.history import History, Target

FOLD_STARTS = (0.4, 0.6, 0.8)
"""The shares of the known values that each fold's model is trained on."""
_NEAR_ENOUGH = 0.15  # As a share of the known values.


@dataclass(frozen=True)
class Prediction:
    """Forecasts for one lead. `extra` holds any further columns that the model gives."""

    distribution: Distribution
    point_mm: FloatArray
    extra: Mapping[str, np.ndarray] = field(default_factory=dict)


class Fitted(Protocol):
    """Something that forecasts."""

    @property
    def until(self) -> int:
        """The last step that it has seen; -1 before any fit."""

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        """Yield the forecasts issued at `origins`, lead by lead."""


class Forecaster(Fitted, Protocol):
    """A model of rain. It never changes: fitting gives a new one."""

    def fit(self, history: History, target: Target, until: int) -> Self:
        """Return the model trained on the steps up to `until`.

        One that was fitted to an earlier step first forecasts the steps between, and passes on
        what that shows about its calibration.
        """


def fold_ends(counts: np.ndarray, until: int, starts: Sequence[float] = FOLD_STARTS) -> list[int]:
    """Return the last step of each fit, given how many values each step has."""
    seen = np.cumsum(counts[: until + 1])
    ends = np.searchsorted(seen, np.multiply(starts, seen[-1]), side="right")
    return sorted({*np.minimum(ends, until).tolist(), until})


def station_ends(history: History, until: int, starts: Sequence[float] = FOLD_STARTS) -> list[int]:
    """Return the last step of each fit at one station.

    The network's own folds are taken where they suit it, so that it uses the freshest pooled fit.
    """
    known = history.is_known(until)
    ends = fold_ends(known, until, starts)
    shared = sorted(history.surroundings.learnt) if history.surroundings else []
    if len(shared) != len(ends) or shared[-1] != until:
        return ends
    own_shares, shared_shares = np.cumsum(known)[[ends, shared]] / known.sum()
    return shared if np.abs(own_shares - shared_shares).max() < _NEAR_ENOUGH else ends


def fit_forward(model: Forecaster, history: History, target: Target, until: int) -> list[Fitted]:
    """Return the model fitted on ever more of the past, and last on all of it up to `until`."""
    ends = station_ends(history, until)
    stages: list[Fitted] = []
    for end in track(ends, "Fitting", len(ends)):
        model = model.fit(history, target, end)
        stages.append(model)
    return stages
