"""Downscaling a climate model's own rain. Its days are never paired with observed ones."""

from collections.abc import Sequence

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
    outside_range,
)
from hyeto.records.climate.calendars import Timeline
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.record import RAIN, Record


def from_rain(
    method: QuantileMapping,
    record: Record,
    projections: Sequence[Projection],
    first_test: int,
    members: int,
    seed: int,
) -> Downscaled:
    """Test on the historical run's later years, then learn from them all and map the futures."""
    timeline = Timeline.of_record(record)
    rate = record.data[RAIN].data / timeline.days[:, None]
    gauge = Run("", "", timeline, {MODEL_RAIN: rate}, {})
    year, month, day = (int(part[first_test]) for part in timeline.parts)
    failures: dict[str, Exception] = {}

    def mapped(name: str, observed: Run, baseline: Run, run: Run) -> Series:
        depths = {}
        for at, station in enumerate(record.stations):
            rates = [each.fields[MODEL_RAIN][:, at] for each in (observed, baseline, run)]
            seen, then, now = map(Rain.of, rates, (r.timeline for r in (observed, baseline, run)))
            depths[station] = np.full((run.timeline.size, members), np.nan)
            try:
                rain = method.members(seen, then, now, members, seed_for(seed, station))
            except InputError as error:
                failures[station] = error
                continue
            depths[station][~np.isnan(rates[-1])] = rain
            depths[station] *= run.timeline.days[:, None]
        return Series(name, run.timeline, depths)

    tests, raw, futures, outside = [], [], [], []
    for projection in projections:
        check_model_rain(projection, rate)
        past = projection.historical
        split = past.timeline.rows_between((year, month, day), (9999, 12, 31)).start
        if not 0 < split < past.timeline.size:
            raise InputError(
                f"{past.source} covers {past.timeline.years}, and the test starts in {year}. "
                "Give a --test-from that leaves it years on both sides."
            )
        name, later = (
            f"{TEST} {past.model or past.name}" if len(projections) > 1 else TEST,
            past[split:],
        )
        tests.append(mapped(name, gauge[:first_test], past[:split], later))
        own = later.fields[MODEL_RAIN].T[:, :, None] * later.timeline.days[:, None]
        raw.append(Series(name, later.timeline, dict(zip(record.stations, own, strict=True))))
        baseline = mapped(past.name, gauge, past, past)
        for run in projection.futures:
            futures.append(Future(mapped(run.name, gauge, past, run), baseline, run.scenario))
            for at, station in enumerate(record.stations):
                # Less rain than ever is no extrapolation: it stops at zero.
                seen = {MODEL_RAIN: np.append(past.fields[MODEL_RAIN][:, at], 0)}
                shares = outside_range(seen, {MODEL_RAIN: run.fields[MODEL_RAIN][:, at]})
                outside += [(station, run.name, *share) for share in shares.items()]
    for series in [*tests, *raw, *(each for future in futures for each in future[:2])]:
        for station in failures:
            series.depths.pop(station, None)
    table = pd.DataFrame(outside, columns=OUTSIDE_COLUMNS)
    return Downscaled(tests, futures, table, raw, failures=failures)
