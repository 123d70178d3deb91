"""One station's past as arrays, with everything derived from it computed once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.decompose.base import Components, Decomposition
from hyeto.features.guidance import Fields, fields_at
from hyeto.features.normals import Normals
from hyeto.features.season import Seasons
from hyeto.features.surroundings import Surroundings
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

    With `guided_lead` set, that lead's guidance is among the features, and steps without any count
    as unobserved. `shuffled` names a variable whose features are put out of order, to see what
    they are worth.
    """

    record: Record
    surroundings: Surroundings | None = None
    guided_lead: int | None = None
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

    def is_known(self, until: int) -> BoolArray:
        """Say which of the steps up to `until` can be learnt from."""
        return ~np.isnan(self.known_at(self.rain, np.arange(until + 1), until))

    def count(self, until: int) -> int:
        return int(np.count_nonzero(self.is_known(until)))

    def shares_known(self, steps: IntArray) -> dict[str, float]:
        """Return the share of these steps at which each of the other variables has a value."""
        values = self.record.values
        return {x: float(np.mean(~np.isnan(values(x)[steps]))) for x in self.record.predictors}

    def keep(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return what `compute` gave when it was first asked for under this key."""
        kept = self._kept.get(key)  # Looked up once, since another thread may forget it.
        if kept is None:
            kept = self._kept[key] = compute()
        return cast(T, kept)

    def forget(self, kind: type) -> None:
        """Drop what is kept of one type, to free its memory."""
        for key in [key for key, kept in self._kept.copy().items() if isinstance(kept, kind)]:
            self._kept.pop(key, None)

    def shuffling(self, variable: str | None) -> Self:
        return replace(self, shuffled=variable)

    def guided(self, lead: int | None) -> Self:
        return replace(self, guided_lead=lead)

    def guidance(self, lead: int) -> Fields:
        return self.keep(("guidance", lead), lambda: fields_at(self.record, lead))

    def has_guidance(self, lead: int) -> BoolArray:
        """Say at which origins there is any guidance for this lead."""
        each = (~np.isnan(field[:, 0]) for field in self.guidance(lead).values())
        return np.any([np.zeros(len(self), bool), *each], axis=0)

    def totals(self, length: int) -> FloatArray:
        """Return the rain over `length` steps from each step on; NaN if any is missing."""
        padded = np.concatenate([self.rain, np.full(length - 1, np.nan)])
        return sliding_window_view(padded, length).sum(axis=1)

    def observed(self, steps: IntArray, length: int, until: int | None = None) -> FloatArray:
        """Return the totals that start at `steps`, NaN unless they had ended by `until`."""
        last = len(self) - 1 if until is None else until
        return self.known_at(self.totals(length), steps, last + 1 - length)

    def known_at(self, series: FloatArray, steps: IntArray, until: int) -> FloatArray:
        """Return a series at `steps`, with NaN for those after `until`."""
        known = steps <= until
        if lead := self.guided_lead:
            known &= (steps >= lead) & self.has_guidance(lead).take(steps - lead, mode="clip")
        return np.where(known, series.take(steps, mode="clip"), np.nan)

    def standard(self, origins: IntArray, lead: int, length: int, until: int) -> FloatArray:
        """Return what fell `lead` steps after each origin, by `until`, on the standard scale."""
        observed = self.observed(origins + lead, length, until)
        return self.normals(until, length).to_standard(observed, origins + lead, origins)

    def normals(self, until: int, length: int = 1) -> Normals:
        return self.keep(
            ("normals", until, length),
            lambda: Normals.fit(self.totals(length), length, self.seasons, until),
        )

    def components(self, decomposition: Decomposition) -> Components:
        return self.keep(decomposition, lambda: decomposition.causal(self.rain))
