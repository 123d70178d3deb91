"""What a series of rain is like, apart from which step is which. Depths are steps by members."""

import numpy as np

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.distribution import LEVELS
from hyeto.verify.extremes import annual_maxima


def statistics(
    depths: FloatArray, year: IntArray, wet_mm: float, daily: bool
) -> dict[str, FloatArray]:
    """Return each statistic per member, because the members' mean would rain nearly every day.

    Quantiles are of all steps, wet or dry. Spells are in steps, and a gap ends one.
    """
    known = depths[~np.isnan(depths[:, 0])]
    if not len(known):
        return {}
    found = {"mean_mm": known.mean(axis=0), "sd_mm": known.std(axis=0)}
    found["wet_share"] = np.mean(known >= wet_mm, axis=0)
    levels = (50, 90, 95, 99) if daily else (10, 50, 90)
    found |= zip((f"q{n}_mm" for n in levels), np.percentile(known, levels, axis=0), strict=True)
    if daily:
        found["dry_spell_days"] = _mean_spell(depths < wet_mm)
        found["wet_spell_days"] = _mean_spell(depths >= wet_mm)
        if len(maxima := annual_maxima(depths, year, 1)):
            found["annual_maximum_mm"] = maxima.mean(axis=0)
    return found


def monthly_means(depths: FloatArray, month: IntArray) -> FloatArray:
    """Return the mean in each calendar month, as 12 by members; NaN for a month with no value."""
    weights = (month == np.arange(1, 13)[:, None]) & ~np.isnan(depths[:, 0])
    counts = weights.sum(axis=1, keepdims=True)
    return weights @ np.nan_to_num(depths) / np.where(counts, counts, np.nan)


def wet_quantiles(depths: FloatArray, wet_mm: float) -> FloatArray:
    """Return the quantiles of the wet steps of all members together, at the 19 reported levels."""
    wet = depths[depths >= wet_mm]
    return np.quantile(wet, LEVELS) if wet.size else np.full(len(LEVELS), np.nan)


def mean_and_noise(depths: FloatArray, year: IntArray) -> tuple[float, float]:
    """Return the mean, and the standard error that one member's would have from its few years."""
    known = ~np.isnan(depths[:, 0])
    _, starts, counts = np.unique(year[known], return_index=True, return_counts=True)
    if len(starts) < 2:
        return float(depths[known].mean()) if known.any() else np.nan, np.nan
    yearly = np.add.reduceat(depths[known], starts) / counts[:, None]
    return float(depths[known].mean()), float(np.sqrt(yearly.var(0, ddof=1).mean() / len(starts)))


def _mean_spell(inside: BoolArray) -> FloatArray:
    starts = inside[0] + (inside[1:] & ~inside[:-1]).sum(axis=0)
    return inside.sum(axis=0) / np.maximum(starts, 1)
