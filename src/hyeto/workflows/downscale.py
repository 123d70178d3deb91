"""`downscale`: local rain for a climate model's future, and a test of the method on the past."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import using
from hyeto.forecasting.downscaling.from_fields import from_fields
from hyeto.forecasting.downscaling.from_rain import from_rain
from hyeto.forecasting.downscaling.guidance import aligned, own_columns
from hyeto.forecasting.downscaling.mapping import QuantileMapping
from hyeto.forecasting.downscaling.methods import downscaler, on_fields
from hyeto.forecasting.downscaling.projections import (
    Projection,
    in_period,
    paired,
    shared_fields,
)
from hyeto.forecasting.downscaling.series import Downscaled, Setup
from hyeto.forecasting.downscaling.summaries import tables_of
from hyeto.forecasting.members import MAX_ROWS, check_members
from hyeto.records.climate.calendars import Timeline
from hyeto.records.climate.reading import files_of, read_reanalysis, read_runs
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.quality.faults import without_long_faults
from hyeto.records.record import Record
from hyeto.records.sources import paths_of
from hyeto.report.downscale_words import downscale_summary, downscale_verdicts
from hyeto.report.page import Page
from hyeto.workflows.arguments import Job, Several, listed_sources
from hyeto.workflows.compare import first_test_step
from hyeto.workflows.result import Result, failure_table

MEMBERS = 20
MAX_STATION_STEPS = 4_000_000
_MAPPING = "quantile-mapping"
_TABLES = ("downscaled", "scores", "climate", "extremes", "change", "outside")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DownscaleResult(Result):
    """The tables of docs/downscaling.md. Dates in `downscaled` are text: 30 February is one."""

    downscaled: pd.DataFrame
    scores: pd.DataFrame
    climate: pd.DataFrame
    extremes: pd.DataFrame
    change: pd.DataFrame
    outside: pd.DataFrame
    record: Record
    fields: Sequence[str]
    test_from: pd.Timestamp
    wet_mm: float
    notes: Sequence[str]

    @property
    def verdict(self) -> str:
        """How the method did on the held-out years: a sentence per station."""
        return "\n".join(downscale_verdicts(self.scores, self.record.step))

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in _TABLES}

    def page(self) -> Page:
        from hyeto.report.downscale import downscale_page

        return downscale_page(self.tables(), self.record, self.test_from, self.wet_mm, self.notes)

    def summary(self) -> str:
        return downscale_summary(self.tables(), self.record.step, self.test_from, self.notes)


def downscale(
    source: Any,
    model: Any = None,
    *,
    guidance: Several = None,
    historical: Several = None,
    future: Several = None,
    field: Several = None,
    period: Any = None,
    members: int | None = None,
    test_from: Any = None,
    wet: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> DownscaleResult:
    """Learn local rain, test it from `test_from` on, and carry it into each `future`.

    `guidance` is reanalysis for the observed dates, and `historical` a climate model's run over
    those years. These and `future` take files, folders, DataFrames or xarray objects. `model` is
    an estimator's spec, "sdsm", "quantile-mapping" or a scikit-learn regressor. The default,
    "auto", learns from the guidance, and without any maps the climate model's own rain. `field`
    names the only fields to use, and `period` the future years, as "2041-2070".
    """
    method, years = downscaler(model), _years(period)
    job = Job.of(source, None if method else model, None, wet=wet, seed=seed, **reading)
    if len(job.models) > 1:
        raise InputError("downscale takes one --model. Run it once for each.")
    whole = without_long_faults(job.record, first_test_step(job, test_from) - 1)
    notes = list(whole.notes)
    reanalysis, past, later = (files_of(listed_sources(x)) for x in (guidance, historical, future))
    projections = paired(
        read_runs(past, "historical", whole, notes), read_runs(later, "future", whole, notes)
    )
    name = model if method else job.models[0].name
    if not (method or reanalysis) and job.models[0].is_auto and _maps_rain(whole, projections):
        method = QuantileMapping()
        notes.append("Without --guidance, the climate model's own rain was quantile-mapped.")

    def setup_on(record: Record, usual_members: int) -> Setup:
        runs = [in_period(each, Timeline.of_record(record), years, notes) for each in projections]
        first = first_test_step(replace(job, record=record), test_from)
        count = _members(members, usual_members, len(record.stations), _steps(record, first, runs))
        if members is None and count < usual_members:
            notes.append(f"There are {count} members: more would pass {MAX_ROWS:,} rows.")
        return Setup(record, runs, first, name, count, job.request.wet, job.models[0].recipe.seed)

    with using(jobs):
        if isinstance(method, QuantileMapping):
            if not projections:
                raise InputError(
                    f"{_MAPPING} corrects a climate model's rain. Give it as --historical."
                )
            if reanalysis:
                notes.append(f"{_MAPPING} does not use --guidance.")
            setup, chosen = setup_on(whole, 1), []
            result = from_rain(method, setup)
        else:
            record, offered = aligned(whole, _guidance(reanalysis, whole, notes), notes)
            setup = setup_on(record, MEMBERS)
            chosen = shared_fields(offered, setup.projections, listed_sources(field), notes)
            notes.append(f"Fields used: {', '.join(chosen)}.")
            fields = replace(offered, fields={each: offered.fields[each] for each in chosen})
            forecaster = on_fields(method or job.models[0], setup.first_test)
            result = from_fields(forecaster, fields, setup)
        failures = _failures(result, whole, name)
        tables: dict[str, Any] = tables_of(result, whole, setup)
    notes += [*result.notes, *(f"{name} failed at {at}: {why}" for at, _, why in failures)]
    return DownscaleResult(
        **tables,
        record=whole,
        fields=chosen,
        test_from=setup.record.dates[setup.first_test],
        wet_mm=setup.wet_mm,
        notes=list(dict.fromkeys(notes)),
        failures=failure_table(whole, name, *failures),
        sources=job.sources + paths_of(reanalysis + past + later),
    )


def _years(period: Any) -> tuple[int, int] | None:
    if period is None:
        return None
    found = re.fullmatch(r"\W*(\d{4})\W+(\d{4})\W*", str(period))
    if not found or found[1] > found[2]:
        raise InputError(f"Cannot read --period {period}. Write it like 2041-2070.")
    return int(found[1]), int(found[2])


def _maps_rain(record: Record, projections: Sequence[Projection]) -> bool:
    """Without rain in the climate model, the record's other columns are the only guidance left."""
    has_rain = any(MODEL_RAIN in each.historical.fields for each in projections)
    return bool(projections) and (has_rain or not record.predictors)


def _guidance(sources: Sequence[Any], record: Record, notes: list[str]) -> Run:
    if sources:
        return read_reanalysis(sources, record, notes)
    if not record.predictors:
        raise InputError(
            "There is nothing to downscale from. Give reanalysis fields with --guidance, or a "
            f"climate model's rain with --historical for auto or {_MAPPING}."
        )
    notes.append("Without --guidance, the record's other columns were taken as the reanalysis.")
    return own_columns(record)


def _steps(record: Record, first_test: int, projections: Sequence[Projection]) -> int:
    runs = (run for each in projections for run in (each.historical, *each.futures))
    return len(record) - first_test + sum(run.timeline.size for run in runs)


def _members(asked: int | None, usual: int, stations: int, steps: int) -> int:
    """Return the members asked for, or else as many of the usual ones as the limits allow."""
    if stations * steps > MAX_STATION_STEPS:
        raise InputError(
            f"Stations and dates multiply to {stations * steps:,}, and the limit is "
            f"{MAX_STATION_STEPS:,}. Choose some with --station, or a shorter --period."
        )
    members = min(usual, MAX_ROWS // (stations * steps)) if asked is None else asked
    check_members(members, stations, steps)
    return members


def _failures(result: Downscaled, record: Record, name: str) -> list[tuple[str, str, str]]:
    if len(result.failures) == len(record.stations):
        station, error = next(iter(result.failures.items()))
        if isinstance(error, InputError):
            raise error
        raise FitError(f"{name} failed at {station}: {error}.")
    return [(station, name, str(error)) for station, error in result.failures.items()]
