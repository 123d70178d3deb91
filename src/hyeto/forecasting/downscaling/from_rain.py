"""Downscaling a climate model's own rain. Its days are never paired with observed ones."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.parallel import seed_for
from hyeto.forecasting.downscaling.mapping import QuantileMapping, Rain
from hyeto.forecasting.downscaling.projections import TEST, Projection, check_model_rain
from hyeto.forecasting.downscaling.series import (
    OUTSIDE_COLUMNS,
    Downscaled,
    Future,
    Series,
    Setup,
    outside_range,
)
from hyeto.records.climate.calendars import Timeline
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.record import RAIN


def from_rain(method: QuantileMapping, setup: Setup) -> Downscaled:
    """Test on the historical run's later years, then learn from them all and map the futures."""
    stations, timeline = setup.record.stations, Timeline.of_record(setup.record)
    rate = setup.record.data[RAIN].data / timeline.days[:, None]
    gauge = Run("The record", "", timeline, {MODEL_RAIN: rate}, {})
    failures: dict[str, Exception] = {}

    def mapped(name: str, observed: Run, baseline: Run, run: Run) -> Series:
        depths = {}
        for at, station in enumerate(stations):
            known = ~np.isnan(run.fields[MODEL_RAIN][:, at])
            try:
                seen, then, now = (_rain(each, at, station) for each in (observed, baseline, run))
                rates = method.members(
                    seen, then, now, setup.members, seed_for(setup.seed, station)
                )
            except InputError as error:
                failures.setdefault(station, error)
                continue
            depths[station] = np.full((run.timeline.size, setup.members), np.nan)
            depths[station][known] = rates * run.timeline.days[known, None]
        return Series(name, run.timeline, depths)

    tests, raw, futures = [], [], []
    for projection in setup.projections:
        check_model_rain(projection, rate)
        past = projection.historical
        earlier, later = _split(past, timeline[setup.first_test :])
        name = f"{TEST} {past.model or past.name}" if len(setup.projections) > 1 else TEST
        tests.append(mapped(name, gauge[: setup.first_test], earlier, later))
        own = later.fields[MODEL_RAIN] * later.timeline.days[:, None]
        raw.append(Series.of_columns(name, later.timeline, stations, own))
        baseline = mapped(past.name, gauge, past, past)
        for run in projection.futures:
            futures.append(Future(mapped(run.name, gauge, past, run), baseline, run.scenario))
    for series in [*tests, *raw, *(f.series for f in futures), *(f.baseline for f in futures)]:
        for station in failures:
            series.depths.pop(station, None)
    outside = [
        (station, *row)
        for at, station in enumerate(stations)
        if station not in failures
        for projection in setup.projections
        for row in _outside(projection, at)
    ]
    return Downscaled(
        tests, futures, pd.DataFrame(outside, columns=OUTSIDE_COLUMNS), raw, failures=failures
    )


def _rain(run: Run, at: int, station: str) -> Rain:
    rain = Rain.of(run.fields[MODEL_RAIN][:, at], run.timeline)
    if not len(rain.rate):
        raise InputError(
            f"{run.source} has no rain for {station} in {run.timeline.years}. Give files that "
            "cover it, another --test-from, or other stations with --station."
        )
    return rain


def _split(past: Run, test: Timeline) -> tuple[Run, Run]:
    """Return the run before the test's first date, and from then on."""
    year, month, day = (int(part[0]) for part in test.parts)
    split = past.timeline.rows_between((year, month, day), (9999, 12, 31)).start
    if not 0 < split < past.timeline.size:
        raise InputError(
            f"{past.source} covers {past.timeline.years}, and the test starts in {year}. "
            "Give a --test-from that leaves it years on both sides."
        )
    return past[:split], past[split:]


def _outside(projection: Projection, at: int) -> Iterator[tuple[str, str, float]]:
    # Less rain than ever is no extrapolation: it stops at zero.
    seen = {MODEL_RAIN: np.append(projection.historical.fields[MODEL_RAIN][:, at], 0)}
    for run in projection.futures:
        shares = outside_range(seen, {MODEL_RAIN: run.fields[MODEL_RAIN][:, at]})
        yield from ((run.name, field, share) for field, share in shares.items())
