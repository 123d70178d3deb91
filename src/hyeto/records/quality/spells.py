"""Stretches with no rain: gaps, and zeros that probably stand for gaps."""

import math
from collections.abc import Iterator

import numpy as np

from hyeto.core.arrays import BoolArray
from hyeto.records.quality.gauge import Flag, Gauge, runs

_SHORTEST_DAYS = 20
_SETTLED_DAYS = 3
_DAYS_BY_CHANCE = 1e-5
# Droughts join seasons together far more often than a chain of days would suggest.
_SEASON_DAYS, _SEASONS_BY_CHANCE = 100, 1e-7
_MONTHS_BY_CHANCE = 5e-6
_FEWEST_YEARS = 4


def gaps(gauge: Gauge) -> Iterator[Flag]:
    for start, stop in runs(np.isnan(gauge.rain)):
        yield Flag(start, stop - 1, f"gap: {gauge.span(stop - start)} missing")


def false_zeros(gauge: Gauge) -> Iterator[Flag]:
    """Flag dry spells that this gauge's other years, at the same season, make very unlikely."""
    daily = gauge.step == "day"
    spells = runs(gauge.rain == 0, _SHORTEST_DAYS if daily else 1)
    if not spells:
        return
    unlikely = _unlikely_months(gauge)[gauge.month]
    if daily:
        unlikely |= _unlikely_days(gauge, spells)
    for start, stop in spells:
        if unlikely[start:stop].any():
            text = f"{gauge.span(stop - start)} with no rain at a time of year that usually has it"
            yield Flag(start, stop - 1, f"run of zeros, probably missing: {text}")


def _unlikely_days(gauge: Gauge, spells: list[tuple[int, int]]) -> BoolArray:
    """Multiply the chances, by calendar month, that a settled dry spell lasts another day."""
    season, dry = gauge.month % 12, gauge.rain == 0
    settled = np.isfinite(gauge.rain)
    for lag in range(1, _SETTLED_DAYS + 1):
        settled &= np.roll(dry, lag)
    trials = np.bincount(season[settled], minlength=12)
    breaks = np.bincount(season[settled & ~dry], minlength=12)
    unlikely = np.zeros(len(dry), bool)
    for start, stop in sorted(spells, key=lambda spell: spell[0] - spell[1]):
        own = np.bincount(season[start:stop][settled[start:stop]], minlength=12)
        # Each month's chance is itself uncertain, so it is updated as the spell goes on.
        chance = sum(
            _log_lasting(days, lasted + 1, broke + 0.5)
            for days, lasted, broke in zip(own, trials - own - breaks, breaks, strict=True)
            if days
        )
        if chance < math.log(
            _DAYS_BY_CHANCE if stop - start < _SEASON_DAYS else _SEASONS_BY_CHANCE
        ):
            unlikely[start:stop] = True
            trials -= own
    return unlikely


def _log_lasting(days: int, lasted: float, broke: float) -> float:
    """Return log E[p^days], where p has the distribution Beta(lasted, broke)."""
    log_gamma = math.lgamma
    both = lasted + broke
    return log_gamma(lasted + days) - log_gamma(lasted) + log_gamma(both) - log_gamma(both + days)


def _unlikely_months(gauge: Gauge) -> BoolArray:
    """Multiply the chances of a month with no rain at all, over each run of such months."""
    totals = gauge.totals
    zero = totals == 0
    rarest = np.ones(12)
    for month, column in enumerate(totals.T):
        # The cube root of monthly rain is near normal; what lies below zero is a dry month.
        roots = np.cbrt(column[column > 0])
        if (years := len(roots)) >= _FEWEST_YEARS:
            # As with Student's t, the fewer the years, the less the tail can be ruled out.
            t = roots.mean() / (roots.std(ddof=1) + 1e-9)
            z_squared = (years - 1.5) * math.log1p(t**2 / years)
            rarest[month] = math.erfc(math.sqrt(z_squared / 2)) / 2
    zeros, known = zero.sum(axis=0), np.isfinite(totals).sum(axis=0)
    unlikely = np.zeros(zero.size, bool)
    for start, stop in sorted(runs(zero.ravel()), key=lambda run: run[0] - run[1]):
        own = np.bincount(np.arange(start, stop) % 12, minlength=12)
        chances = np.maximum(rarest, (zeros - own) / np.maximum(known - own, 1))
        if np.prod(chances**own) < _MONTHS_BY_CHANCE:
            unlikely[start:stop] = True
            zeros, known = zeros - own, known - own
    return unlikely
