"""One station's past as arrays, with everything derived from it computed once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.decompose.base import Components, Decomposition
from hyeto.features.normals import Normals
from hyeto.features.season import Seasons
from hyeto.records.record import Record

T = TypeVar("T")

MAX_LEAD = {"day": 120, "month": 60}


class Target(NamedTuple):
    """What is forecast: for each lead, the total over `length` steps that starts then."""

    leads: tuple[int, ...]
    length: int = 1


NO_TARGET = Target(())
"""That of a model not yet fitted."""


@dataclass(frozen=True, eq=False)
class History:
    """A one-station record, indexed by step. All the models and folds of a run share one.

    `shuffled` names a variable whose features are put out of order, to see what they are worth.
    """

    record: Record
    shuffled: str | None = None
    _kept: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.rain)

    @cached_property
    def rain(self) -> FloatArray:
        return self.record.values()

    @property
    def daily(self) -> bool:
        return self.record.step == "day"

    @property
    def seasons(self) -> Seasons:
        return self.keep("seasons", lambda: Seasons.of(self.record, MAX_LEAD[self.record.step]))

    def keep(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return what `compute` gave when it was first asked for under this key."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    def forget(self, kind: type) -> None:
        """Drop what is kept of one type, to free its memory."""
        for key in [key for key, kept in self._kept.items() if isinstance(kept, kind)]:
            del self._kept[key]

    def shuffling(self, variable: str | None) -> Self:
        return replace(self, shuffled=variable)

    def totals(self, length: int) -> FloatArray:
        """Return the rain over `length` steps from each step on; NaN if any is missing."""
        padded = np.concatenate([self.rain, np.full(length - 1, np.nan)])
        return sliding_window_view(padded, length).sum(axis=1)

    def observed(self, steps: IntArray, length: int, until: int | None = None) -> FloatArray:
        """Return the totals that start at `steps`, NaN unless they had ended by `until`."""
        last = len(self) - 1 if until is None else until
        return known_at(self.totals(length), steps, last + 1 - length)

    def normals(self, until: int, length: int = 1) -> Normals:
        return self.keep(
            ("normals", until, length),
            lambda: Normals.fit(self.totals(length), length, self.seasons, until),
        )

    def components(self, decomposition: Decomposition) -> Components:
        return self.keep(decomposition, lambda: decomposition.causal(self.rain))


def known_at(series: FloatArray, steps: IntArray, until: int) -> FloatArray:
    """Return the series at `steps`, with NaN for those after `until`."""
    return np.where(steps <= until, series.take(steps, mode="clip"), np.nan)
