"""Finding out by experiment whether a function's outputs depend on later values.

The data are rewritten from some step on, and any output that then changes at an earlier step has
read ahead. A dependence found is certain, and its reach is the furthest that was seen.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.ma import getmaskarray

from hyeto.core.arrays import BoolArray, FloatArray
from hyeto.core.errors import InputError
from hyeto.core.progress import track

Outputs = dict[str, np.ma.MaskedArray]
"""A value per step for each output, masked at the steps that the function left out."""
Function = Callable[[FloatArray], Outputs]
"""Takes steps by variables, and raises `InputError` on data that it cannot use."""

FEWEST_STEPS = 20
_RANDOM_CUTS = 8
_FOLLOWED = 4
_REPEATS = 4
_MADE_UP_GAPS = (1, 2, 5)


class Reach(NamedTuple):
    """How far an output reads ahead, in steps, and in what circumstances."""

    output: str
    looks_ahead: bool
    steps_ahead: int
    whole_series: bool
    only_at_gaps: bool
    changes_with_length: bool
    random: bool


def look_ahead(function: Function, values: FloatArray, seed: int = 0) -> list[Reach]:
    """Return each output's reach, on `values` and on variants that expose what those may hide.

    In a dry spell, a product or a minimum ignores the values after it, so one variant is wet
    throughout. Filling reads ahead only at gaps, so each is tried with gaps and without.
    """
    rng = np.random.default_rng(seed)
    given = _Experiment(function, values, seed)
    missing, names = np.isnan(values), list(given.outputs)
    filled = np.column_stack([_filled(column, rng) for column in values.T])
    wet = _size(values) * rng.uniform(0.05, 1, values.shape)
    inner_gaps = (missing[:-1] & ~missing[1:]).any()
    gaps = missing if inner_gaps else missing | _made_up_gaps(len(values))[:, None]
    variants = [filled, wet, np.where(gaps, np.nan, values), np.where(gaps, np.nan, wet)]
    found = [
        given.reaches if same else _Experiment(function, variant, seed).reaches_if_usable
        for variant in track(variants, "Rewriting the future", len(variants))
        for same in [np.array_equal(variant, values, equal_nan=True)]
    ]
    rows = []
    for name in names:
        *unbroken, broken, broken_and_wet = (reaches.get(name, 0) for reaches in found)
        anywhere, at_gaps = max(unbroken), max(broken, broken_and_wet)
        # Made-up gaps show that a function can read ahead, but not how far it does in this record.
        steps = max(anywhere, given.reaches[name], at_gaps if inner_gaps else 0) or at_gaps
        rows.append(
            Reach(
                name,
                looks_ahead=steps > 0,
                steps_ahead=steps,
                whole_series=steps > len(values) / 2,
                only_at_gaps=steps > 0 and not anywhere,
                changes_with_length=name in given.changed_by_length,
                random=given.noise[name] > 0,
            )
        )
    return rows


@dataclass(frozen=True)
class _Experiment:
    """Rewrites one series. A cut is the first step that is rewritten."""

    function: Function
    values: FloatArray
    seed: int
    _earliest: dict[int, dict[str, int]] = field(default_factory=dict)

    @cached_property
    def outputs(self) -> Outputs:
        return self.function(self.values)

    @cached_property
    def noise(self) -> dict[str, float]:
        """The most by which each output differs between calls on the same data."""
        noise = dict.fromkeys(self.outputs, 0.0)
        for _ in range(_REPEATS):
            for name, gap in self._differences(self.function(self.values), len(self.values)):
                noise[name] = max(noise[name], float(gap.max()))
            if not any(noise.values()):
                break
        return noise

    @cached_property
    def reaches(self) -> dict[str, int]:
        for cut in self._cuts():
            self._rewrite(cut)
        for name in self.outputs:
            for steps, cut in sorted(self._seen(name), reverse=True)[:_FOLLOWED]:
                self._follow(name, cut - steps, cut)
        return {name: max(self._seen(name), default=(0, 0))[0] for name in self.outputs}

    @property
    def reaches_if_usable(self) -> dict[str, int]:
        """Empty if the function refuses a variant, as many refuse gaps."""
        try:
            return self.reaches
        except InputError:
            return {}

    @cached_property
    def changed_by_length(self) -> set[str]:
        """The outputs whose earlier values differ when the series stops sooner."""
        cut = len(self.values) * 3 // 4
        try:
            return set(self._changes(self.values[:cut], cut))
        except InputError:
            return set()

    def _cuts(self) -> set[int]:
        """Choose both ends, some steps at random, and the ends of the longest gaps and spells."""
        count = len(self.values)
        cuts = {1, 7, count // 2 + 1, count - 1}
        cuts.update(np.random.default_rng(self.seed).integers(1, count, _RANDOM_CUTS).tolist())
        for column in self.values.T:
            cuts.update(_after_longest_run(np.isnan(column)), _after_longest_run(column == 0))
        return cuts

    def _seen(self, name: str) -> list[tuple[int, int]]:
        """Return the steps read ahead at each cut that changed an output, with the cut."""
        return [(cut - rows[name], cut) for cut, rows in self._earliest.items() if name in rows]

    def _follow(self, name: str, row: int, cut: int) -> None:
        """Move the cut later for as long as it changes `row`, to find the last step it reads."""

        def spared(later: int) -> bool:
            return self._rewrite(later).get(name, later) > row

        count, stride = len(self.values), 1
        if cut - row > count / 2:
            return
        while cut + stride < count and not spared(cut + stride):
            cut, stride = cut + stride, 2 * stride
        bisect_left(range(cut + 1, min(cut + stride, count)), True, key=spared)

    def _rewrite(self, cut: int) -> dict[str, int]:
        """Return, for each output that a different future changes, the earliest step changed."""
        if cut not in self._earliest:
            earliest: dict[str, int] = {}
            refusals = []
            for future in self._futures:
                try:
                    changes = self._changes(np.vstack([self.values[:cut], future[cut:]]), cut)
                except InputError as refusal:
                    refusals.append(refusal)
                    continue
                earliest |= {k: min(row, earliest.get(k, row)) for k, row in changes.items()}
            if len(refusals) == len(self._futures):
                raise InputError(f"With later values rewritten: {refusals[0]}") from refusals[0]
            self._earliest[cut] = earliest
        return self._earliest[cut]

    @cached_property
    def _futures(self) -> list[FloatArray]:
        """One below every value, one above, and for a random function one far above its noise."""
        size = _size(self.values)
        low = np.where((self.values < 0).any(axis=0), -2 * size, np.zeros(self.values.shape))
        high = size * np.random.default_rng(self.seed).uniform(1.5, 3, self.values.shape)
        return [low, high, 1e4 * high] if any(self.noise.values()) else [low, high]

    def _changes(self, values: FloatArray, cut: int) -> dict[str, int]:
        differences = self._differences(self.function(values), cut)
        changed = ((name, gap > 5 * self.noise[name]) for name, gap in differences)
        return {name: int(rows.argmax()) for name, rows in changed if rows.any()}

    def _differences(self, other: Outputs, stop: int) -> Iterator[tuple[str, FloatArray]]:
        """Yield how far each output has moved before `stop`: 0 for rounding, infinite for a gap."""
        for name in self.outputs.keys() & other.keys():
            old, new = self.outputs[name].data[:stop], other[name].data[:stop]
            left_out = getmaskarray(self.outputs[name])[:stop] | getmaskarray(other[name])[:stop]
            same = left_out | (old == new) | (np.isnan(old) & np.isnan(new))
            with np.errstate(all="ignore"):
                gap = np.nan_to_num(np.abs(old - new), nan=np.inf, posinf=np.inf)
            yield name, np.where(same | (gap <= self._rounding[name]), 0.0, gap)

    @cached_property
    def _rounding(self) -> dict[str, float]:
        """What a Fourier transform or a reordered sum may do to each output."""
        return {
            name: np.abs(output.data[np.isfinite(output.data)]).max(initial=0)
            * (1e-5 if output.dtype == np.float32 else 1e-10)
            for name, output in self.outputs.items()
        }


def _size(values: FloatArray) -> FloatArray:
    largest = np.abs(np.nan_to_num(values)).max(axis=0)
    return np.where(largest > 0, largest, 10.0)


def _filled(column: FloatArray, rng: np.random.Generator) -> FloatArray:
    known = column[~np.isnan(column)]
    return np.where(np.isnan(column), rng.choice(known, len(column)) if known.size else 0, column)


def _made_up_gaps(count: int) -> BoolArray:
    gaps = np.zeros(count, bool)
    for place, length in enumerate(_MADE_UP_GAPS, 1):
        gaps[place * count // 5 :][:length] = True
    return gaps


def _after_longest_run(flags: BoolArray) -> list[int]:
    """Return the step that ends the longest run of flags, if any ends."""
    edges = np.diff(flags.astype(int), prepend=0)
    ends = np.flatnonzero(edges < 0)
    lengths = ends - np.flatnonzero(edges > 0)[: len(ends)]
    return [int(ends[lengths.argmax()])] if ends.size else []
