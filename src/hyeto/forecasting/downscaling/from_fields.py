"""Downscaling by a model that learns rain from reanalysis, then runs on climate models."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import parallel_map, seed_for
from hyeto.distribution.copula import Copula, correlation, fading
from hyeto.forecasting.downscaling.projections import TEST, Projection
from hyeto.forecasting.downscaling.series import OUTSIDE_COLUMNS, Downscaled, Future, Series, Setup
from hyeto.forecasting.downscaling.station import Learnt, Station, covered
from hyeto.forecasting.forecaster import Forecaster
from hyeto.forecasting.members import between_stations
from hyeto.records.climate.run import Run

_LINKED_STEPS = {"day": 5, "month": 2}
# Processes take seconds to start, which fewer station-days than this would not repay.
_STEPS_FOR_PROCESSES = 100_000


def from_fields(forecaster: Forecaster, guidance: Run, setup: Setup) -> Downscaled:
    """Test on the later years, then learn from them all and run on the climate models.

    `guidance` is on the record's steps, and holds only the fields to learn from.
    """
    names, fields = setup.record.stations, list(guidance.fields)
    small = len(names) * len(setup.record) < _STEPS_FOR_PROCESSES
    tasks = _stations(forecaster, guidance, setup)
    results = parallel_map(_attempt, tasks, "Stations", threads=small, count=len(names))
    outcomes = dict(zip(names, results, strict=True))
    failures = {name: each for name, each in outcomes.items() if isinstance(each, Exception)}
    done = {name: each for name, each in outcomes.items() if isinstance(each, Learnt)}
    if not done:
        return Downscaled([], [], pd.DataFrame(), failures=failures)
    copula = Copula(
        [_persistence(each.errors, _LINKED_STEPS[setup.record.step]) for each in done.values()],
        between_stations({name: each.errors for name, each in done.items()}),
    )

    def sampled(run: Run) -> Series:
        margins = [each.margins[run.name] for each in done.values()]
        # Runs over the same dates share their draws, so only their fields set them apart.
        drawn = copula.sample(margins, setup.members, seed_for(setup.seed, run.timeline))
        known = dict(zip(names, covered(run, fields).T[:, :, None], strict=True))
        depths = {
            name: np.where(known[name], x, np.nan) for name, x in zip(done, drawn, strict=True)
        }
        return Series(run.name, run.timeline, depths)

    futures = []
    for past, runs in setup.projections:
        baseline = sampled(past)
        futures += [Future(sampled(run), baseline, run.scenario) for run in runs]
    return Downscaled(
        [sampled(replace(guidance[setup.first_test :], name=TEST))],
        futures,
        pd.DataFrame([row for x in done.values() for row in x.outside], columns=OUTSIDE_COLUMNS),
        scores=pd.DataFrame([row for each in done.values() for row in each.scores]),
        failures=failures,
        notes=[note for each in done.values() for note in each.notes],
    )


def _stations(forecaster: Forecaster, guidance: Run, setup: Setup) -> Iterator[Station]:
    """Yield a task per station, which holds that station's columns alone."""

    def own(run: Run, at: int) -> Run:
        return replace(run, fields={name: run.fields[name][:, [at]] for name in guidance.fields})

    for at, name in enumerate(setup.record.stations):
        projections = [
            Projection(own(past, at), [own(run, at) for run in futures])
            for past, futures in setup.projections
        ]
        alone = setup._replace(record=setup.record.select(name), projections=projections)
        yield Station(forecaster, own(guidance, at), alone)


def _attempt(station: Station) -> Learnt | Exception:
    try:
        return station.learn()
    except (InputError, FitError) as error:
        return error


def _persistence(errors: pd.DataFrame, steps: int) -> FloatArray:
    level, depth, p_dry = (
        sliding_window_view(errors[name].to_numpy(), steps)
        for name in ("pit", "observed_mm", "p_dry")
    )
    return correlation(level, depth == 0, p_dry, fading(steps, 0))
