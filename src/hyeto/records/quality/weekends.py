"""A gauge that was not read at weekends, so that their rain is booked to a later day."""

from collections.abc import Iterator

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.records.quality.gauge import Flag, Gauge

_LEAST_DEVIANCE = 24
_LARGEST_RATIO = 0.7
_MIDWEEK = [1, 2, 3]
_WEEKEND = {5: "Saturdays", 6: "Sundays"}


def weekend_accumulations(gauge: Gauge) -> Iterator[Flag]:
    """Flag the spans in which Saturdays or Sundays are wet far less often than midweek days."""
    if gauge.step != "day":
        return
    quarters = len(gauge.lengths) // 3
    cell = gauge.month // 3 * 7 + (gauge.first_weekday + np.arange(len(gauge.rain))) % 7
    wet = np.bincount(cell, gauge.rain > 0, 7 * quarters).astype(float).reshape(quarters, 7)
    for start, stop, day in _shortfalls(wet, 0, quarters):
        counts = wet[start:stop].sum(axis=0)
        text = (
            f"rain is recorded on {counts[day]:,.0f} {_WEEKEND[day]}, against "
            f"{counts[_MIDWEEK].mean():,.0f} for a midweek day, so a weekend's rain may be in "
            "Monday's reading"
        )
        yield Flag(*gauge.steps_of(3 * start, 3 * stop - 1), f"weekend accumulations: {text}")


def _shortfalls(wet: FloatArray, start: int, stop: int) -> Iterator[tuple[int, int, int]]:
    """Yield the span of quarters with the clearest shortfall, and those before and after it."""
    sums = np.cumsum(np.vstack([np.zeros(7), wet[start:stop]]), axis=0)
    first, last = np.triu_indices(len(sums), 1)
    midweek = sums[:, _MIDWEEK].sum(axis=1)
    midweek, weekend = (midweek[last] - midweek[first])[:, None], sums[last, 5:] - sums[first, 5:]
    # The binomial deviance from an even share of the wet days among four days of the week.
    even = np.maximum(midweek + weekend, 1) / 4
    deviance = 2 * weekend * np.log(np.maximum(weekend, 1) / even)
    deviance += 2 * midweek * np.log(np.maximum(midweek, 1) / (3 * even))
    deviance[weekend >= _LARGEST_RATIO * midweek / 3] = 0
    if deviance.max(initial=0) > _LEAST_DEVIANCE:
        best, day = divmod(int(deviance.argmax()), 2)
        yield from _shortfalls(wet, start, start + first[best])
        yield start + first[best], start + last[best], 5 + day
        yield from _shortfalls(wet, start + last[best], stop)
