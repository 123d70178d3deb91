"""Lasting changes of level: another unit, or a step in the mean."""

from collections.abc import Iterator

import numpy as np

from hyeto.core.arrays import BoolArray, FloatArray
from hyeto.records.quality.gauge import Flag, Gauge

_MIX_UPS = {
    1 / 25.4: "inches",
    0.1: "cm",
    10: "tenths of a mm",
    25.4: "mm taken for inches",
    100: "hundredths of a mm",
}
_LEAST_UNIT_FACTOR = 6.0
_LEAST_UNIT_SCORE = 7.5
_FEWEST_MONTHS = 3

_LEAST_STEP = 1.25
_LEAST_STEP_DEVIANCE = 15.0
_FEWEST_YEARS_A_SIDE = 4


def unit_changes(gauge: Gauge) -> Iterator[Flag]:
    """Flag stretches whose amounts are many times larger or smaller than the rest."""
    level, weight = _monthly_levels(gauge)
    while len(months := np.flatnonzero(weight)) >= 4 * _FEWEST_MONTHS:
        y, w = level[months], weight[months]
        found = [_shifted(y, w, sign * np.log(4)) for sign in (1, -1)]
        score, shift, inside = max(found, key=lambda candidate: candidate[0])
        if score < _LEAST_UNIT_SCORE:
            return
        factor = np.exp(shift)
        like = min(_MIX_UPS, key=lambda mix_up: abs(np.log(mix_up) - shift))
        size = f"{factor:.0f} times" if factor > 1 else f"1/{1 / factor:.0f} of"
        text = f"amounts are about {size} those in the rest of the record"
        if abs(np.log(like) - shift) < 0.35:
            text += f", as if in {_MIX_UPS[like]}"
        yield Flag(*gauge.steps_of(*months[inside][[0, -1]]), f"step change in the unit: {text}")
        weight[months[inside]] = 0


def _monthly_levels(gauge: Gauge) -> tuple[FloatArray, FloatArray]:
    """Return the log of each month's rain per wet step, less its season's, and 1 / variance."""
    wet = gauge.rain > 0
    steps = gauge.by_month(wet)
    known = steps > 0
    level = np.log(np.where(known, gauge.by_month(np.where(wet, gauge.rain, 0)), 1))
    level -= np.log(np.maximum(steps, 1))
    weight = np.zeros_like(level)
    if len(level) < 2 * _FEWEST_YEARS_A_SIDE:
        # Too few years to learn the seasons from: only days give enough to go on.
        return level.ravel(), ((steps >= 3) * (gauge.step == "day") / 0.6**2).ravel()
    for month in range(12):
        values = level[known[:, month], month]
        if len(values) >= _FEWEST_YEARS_A_SIDE:
            level[:, month] -= values.mean()
            # From one year to the next, so that a lasting change hardly counts as spread.
            spread = 0.886 * np.abs(np.diff(values)).mean()
            weight[:, month] = known[:, month] / max(spread, 0.3) ** 2
    return level.ravel(), weight.ravel()


def _shifted(y: FloatArray, w: FloatArray, shift: float) -> tuple[float, float, BoolArray]:
    """Return the z-score, size and place of the stretch most like `shift` above the rest."""
    base = np.median(y)
    for _ in range(2):
        gain = np.r_[0, np.cumsum(w * shift * (y - base - shift / 2))]
        stop = np.argmax(gain - np.minimum.accumulate(gain))
        inside = np.zeros(len(y), bool)
        inside[np.argmin(gain[: stop + 1]) : stop] = True
        if not _FEWEST_MONTHS <= inside.sum() <= len(y) - _FEWEST_MONTHS:
            return 0, shift, inside
        base = np.average(y[~inside], weights=w[~inside])
        shift = float(np.average(y[inside], weights=w[inside]) - base)
    # A drought is as dry as a wrong unit, but far less evenly so.
    scatter = np.mean(w[inside] * (y[inside] - base - shift) ** 2)
    error = np.sqrt(max(scatter, 1) * (1 / w[inside].sum() + 1 / w[~inside].sum()))
    score = abs(shift) / error if abs(shift) > np.log(_LEAST_UNIT_FACTOR) else 0
    if inside.mean() > 0.5 and inside[0] != inside[-1]:
        return score, -shift, ~inside
    return score, shift, inside


def mean_step(gauge: Gauge) -> Iterator[Flag]:
    """Flag the year that best splits the record into a wetter and a drier part, if it is clear."""
    known = gauge.by_month(np.isfinite(gauge.rain))
    rain = gauge.by_month(np.nan_to_num(gauge.rain))
    usual = rain.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    # Each year is set against the usual rain of just those steps that it has.
    expected, rain = known @ usual, rain.sum(axis=1)
    years = np.flatnonzero((expected > 0.8 * gauge.lengths[:12] @ usual) & (rain > 0))
    n = len(years)
    if n < 3 * _FEWEST_YEARS_A_SIDE:
        return
    y = np.log(rain[years] / expected[years])
    y -= y.mean()
    before = np.arange(_FEWEST_YEARS_A_SIDE, n - _FEWEST_YEARS_A_SIDE + 1)
    explained = np.cumsum(y)[before - 1] ** 2 * n / (before * (n - before))
    split = before[explained.argmax()]
    change = y[split:].mean() - y[:split].mean()
    clear = explained.max() > (y @ y) * (1 - np.exp(-_LEAST_STEP_DEVIANCE / n))
    if clear and abs(change) > np.log(_LEAST_STEP):
        text = (
            f"{abs(np.expm1(change)):.0%} {'wetter' if change > 0 else 'drier'} from about "
            f"{gauge.first_year + years[split]}, through a change of gauge, site or climate"
        )
        first, last = gauge.steps_of(12 * years[split], 12 * years[-1] + 11)
        yield Flag(first, last, f"step change in the mean: {text}")
