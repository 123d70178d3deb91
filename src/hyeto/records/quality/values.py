"""Values that are too large, or too alike, to be believed."""

from collections.abc import Iterator

import numpy as np

from hyeto.records.quality.gauge import Flag, Gauge, runs

# A suspect value is so many times the rain that is reached once a year, and at least so many mm.
_SUSPECT = {"day": (4.5, 100.0), "month": (4.0, 300.0)}
_FEWEST_PEAKS = 5
_REPEATS_BY_CHANCE = 1e-5
_FEWEST_AMOUNTS = 5


def suspect_values(gauge: Gauge) -> Iterator[Flag]:
    """Flag amounts far beyond the rest of the record, such as a slipped decimal point makes."""
    wet = gauge.rain[gauge.rain > 0]
    years = np.isfinite(gauge.rain).sum() / (365.25 if gauge.step == "day" else 12)
    rank = max(_FEWEST_PEAKS, round(years))
    if len(wet) < 2 * rank:
        return
    peak = np.partition(wet, -rank)[-rank]
    factor, floor_mm = _SUSPECT[gauge.step]
    for at in np.flatnonzero(gauge.rain > max(factor * peak, floor_mm)).tolist():
        depth = gauge.rain[at]
        text = f"{depth:g} mm is {depth / peak:.0f} times what a very wet {gauge.step} brings here"
        yield Flag(at, at, f"suspect value: {text}")


def repeats(gauge: Gauge) -> Iterator[Flag]:
    """Flag one amount many times running: a stuck gauge, or a total shared among its days."""
    rain = gauge.rain
    wet = np.sort(rain[rain > 0])
    for start, last in runs((rain[1:] == rain[:-1]) & (rain[1:] > 0), at_least=2):
        depth, length = rain[start], last - start + 1
        # Common amounts, such as a gauge's smallest, repeat by chance.
        alike = np.searchsorted(wet, depth, "right") - np.searchsorted(wet, depth)
        share = (alike - length + 3) / (len(wet) - length + 6)
        if alike * share ** (length - 1) < _REPEATS_BY_CHANCE:
            yield Flag(
                start, last, f"repeated value: {depth:g} mm for {gauge.span(length)} running"
            )


def copies(gauge: Gauge) -> Iterator[Flag]:
    """Flag a month of days, or a year of months, that is the same as an earlier one."""
    daily = gauge.step == "day"
    block = gauge.month if daily else gauge.month // 12
    seen: dict[bytes, int] = {}
    starts = np.flatnonzero(np.diff(block, prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(block)], strict=True):
        # Only the days that every month has, so that months of unequal length can match.
        values = gauge.rain[start : min(stop, start + 28)]
        earlier = seen.setdefault(values.tobytes(), start)
        if earlier != start and len(np.unique(values[values > 0])) >= _FEWEST_AMOUNTS:
            year, month = divmod(gauge.month[earlier], 12)
            source = f"{gauge.first_year + year}" + f"-{month + 1:02}" * daily
            yield Flag(start, stop - 1, f"repeated values: a copy of {source}")
