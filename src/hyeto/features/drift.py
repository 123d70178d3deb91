"""Following slow change: how much wetter or drier than usual the recent years have been."""

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.features.lags import fading_mean
from hyeto.features.season import Seasons, months_apart

# Years of memory, and the share of the departure that is expected to last. One record is too
# short to learn these from; they suit the earlier years of some fifty records taken together.
_WHOLE_YEAR = (5, 0.3)
_SAME_SEASON = (20, 0.8)
_SEASON_MONTHS = 0.75
_STEADY = 0.5  # The spread of annual totals, as a share of their mean, that only deserts pass.


def month_of(slot: IntArray, slots: int) -> IntArray:
    return (2 * slot + 1) * 6 // slots


def drift(
    totals: FloatArray, length: int, usual_mm: FloatArray, seasons: Seasons, until: int
) -> FloatArray:
    """Return a factor on the usual depth, as origins by calendar months, from 0.5 to 2.

    `usual_mm` has a value per slot. A total counts from the step on which it ends.
    """
    slot = seasons.slot[: len(totals)]
    excess = np.concatenate([np.zeros(length - 1), totals - usual_mm[slot]])[: len(totals)]
    month = np.roll(month_of(slot, seasons.slots), length - 1)
    steps_per_year = 12 if seasons.slots == 12 else 365.25

    years, trust = _WHOLE_YEAR
    whole_year = trust * fading_mean(excess, years * steps_per_year) / usual_mm.mean()
    years, trust = _SAME_SEASON
    nearness = np.exp(-((months_apart(12) / _SEASON_MONTHS) ** 2) / 2)
    # The added share keeps one storm in a dry season from counting as a trend.
    scale = usual_mm + 0.3 * usual_mm.mean()
    scale = nearness[:, month_of(np.arange(seasons.slots), seasons.slots)] @ scale / seasons.slots
    same_season = [fading_mean(excess * near[month], years * steps_per_year) for near in nearness]
    departure = whole_year + trust * (same_season / scale[:, None])
    steadiness = _steadiness(excess[: until + 1] / usual_mm.mean(), int(steps_per_year))
    return np.clip(1 + steadiness * departure, 0.5, 2).T


def _steadiness(excess: FloatArray, year: int) -> float:
    """Return 1, or less where whole years differ so much that a few of them show no trend."""
    years = np.nan_to_num(excess[len(excess) % year :]).reshape(-1, year).mean(axis=1)
    variance = years @ years / max(len(years), 1)
    return _STEADY**2 / max(float(variance), _STEADY**2)
