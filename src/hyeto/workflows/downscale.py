"""`downscale`: local rain for a climate model's future, and a test of the method on the past."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.errors import FitError, InputError
from hyeto.core.parallel import using
from hyeto.forecasting.downscaling import summaries
from hyeto.forecasting.downscaling.from_fields import FromFields
from hyeto.forecasting.downscaling.from_rain import from_rain
from hyeto.forecasting.downscaling.guidance import aligned, own_columns
from hyeto.forecasting.downscaling.mapping import QuantileMapping
from hyeto.forecasting.downscaling.methods import downscaler, on_fields
from hyeto.forecasting.downscaling.projections import (
    OBSERVED,
    Projection,
    in_period,
    paired,
    shared_fields,
)
from hyeto.forecasting.downscaling.series import Downscaled, Series
from hyeto.forecasting.members import check_members
from hyeto.records.climate.calendars import Timeline
from hyeto.records.climate.reading import files_of, read_reanalysis, read_runs
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.record import RAIN, Record
from hyeto.report.downscale_words import downscale_summary, downscale_verdicts
from hyeto.report.page import Page
from hyeto.workflows.arguments import Job, Several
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
    record, seed, wet = job.record, job.models[0].recipe.seed, job.request.wet
    name, notes = model if method else job.models[0].name, list(record.notes)
    reanalysis, past, later = (files_of(_listed(each)) for each in (guidance, historical, future))
    runs = read_runs(past, "historical", record, notes), read_runs(later, "future", record, notes)
    projections = paired(*runs)
    if not (method or reanalysis) and job.models[0].is_auto and _maps_rain(record, projections):
        method, name = QuantileMapping(), model or "auto"
        notes.append("Without --guidance, the climate model's own rain was quantile-mapped.")

    whole, chosen = record, []
    if isinstance(method, QuantileMapping):
        if not projections:
            raise InputError(
                f"{_MAPPING} corrects a climate model's rain. Give it as --historical."
            )
        notes += [f"{_MAPPING} does not use --guidance."] * bool(reanalysis)
    else:
        record, fields = aligned(record, _guidance(reanalysis, record, notes), notes)
    projections = [in_period(p, Timeline.of_record(record), years, notes) for p in projections]
    first = first_test_step(Job(record, [], job.request, ()), test_from)
    count = (1 if isinstance(method, QuantileMapping) else MEMBERS) if members is None else members
    _check_size(count, record, first, projections)
    with using(jobs):
        if isinstance(method, QuantileMapping):
            result = from_rain(method, record, projections, first, count, seed)
        else:
            chosen = shared_fields(fields, projections, _listed(field), notes)
            notes.append(f"Fields used: {', '.join(chosen)}.")
            forecaster = on_fields(method or job.models[0])
            learning = record, fields, chosen, projections, first, wet, seed
            result = FromFields(name, forecaster, *learning).downscale(count, notes)
        failures = _failures(result, record, name)
        tables = _summarised(result, whole, record.dates[first], name, wet, seed)
    return DownscaleResult(
        **tables,
        record=whole,
        fields=chosen,
        test_from=record.dates[first],
        wet_mm=wet,
        notes=[*dict.fromkeys(notes), *(f"{m} failed at {s}: {why}" for s, m, why in failures)],
        failures=failure_table(whole, name, *failures),
        sources=(*job.sources, *(f for f in reanalysis + past + later if isinstance(f, Path))),
    )


def _listed(value: Several) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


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


def _check_size(
    members: int, record: Record, first: int, projections: Sequence[Projection]
) -> None:
    runs = (run for each in projections for run in (each.historical, *each.futures))
    steps, stations = len(record) - first + sum(r.timeline.size for r in runs), len(record.stations)
    check_members(members, stations, steps)
    if stations * steps > MAX_STATION_STEPS:
        raise InputError(
            f"Stations and dates multiply to {stations * steps:,}, and the limit is "
            f"{MAX_STATION_STEPS:,}. Choose some with --station, or a shorter --period."
        )


def _failures(result: Downscaled, record: Record, name: str) -> list[tuple[str, str, str]]:
    if len(result.failures) == len(record.stations):
        station, error = next(iter(result.failures.items()))
        raise (
            error
            if isinstance(error, InputError)
            else FitError(f"{name} failed at {station}: {error}.")
        )
    return [(station, name, str(error)) for station, error in result.failures.items()]


def _summarised(
    result: Downscaled, record: Record, test_from: pd.Timestamp, name: str, wet: float, seed: int
) -> dict[str, Any]:
    depths = dict(zip(record.stations, record.data[RAIN].data.T[:, :, None], strict=True))
    observed, first = (
        Series(OBSERVED, Timeline.of_record(record), depths),
        record.step_at(test_from),
    )
    scores = summaries.climate_scores(observed[first:], observed[:first], result, name, wet)
    if len(result.scores):
        scores = result.scores.merge(scores)
    else:
        unpaired = dict.fromkeys(["skill", "skill_low", "skill_high"], np.nan)
        scores = scores.iloc[:, :3].assign(lead=0, **unpaired).join(scores.iloc[:, 3:])
    return {
        "downscaled": result.table(),
        "scores": scores,
        "climate": summaries.climate_table(observed[first:], result, wet),
        "extremes": summaries.extremes_table(observed, result, seed),
        "change": summaries.change_table(result.futures),
        "outside": result.outside,
    }
