"""Which historical run each future is measured against, and which fields they can all supply."""

from collections.abc import Sequence
from dataclasses import replace
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.records.climate.calendars import Timeline
from hyeto.records.climate.run import MODEL_RAIN, Run, check_units
from hyeto.records.tables.table import distinct, quoted

OBSERVED, TEST = "observed", "test"
_FEWEST_YEARS_SHARED = 10
_FEWEST_YEARS_IN_PERIOD = 5
_FURTHEST_SHIFT = 10  # In standard deviations of the historical run.
_MOST_RESCALED = 8


class Projection(NamedTuple):
    """A climate model's historical run, and its futures."""

    historical: Run
    futures: Sequence[Run]


def paired(historical: Sequence[Run], futures: Sequence[Run]) -> list[Projection]:
    """Give each future its model's historical run, and every run a name of its own."""
    if futures and not historical:
        raise InputError(
            "--future needs --historical, the same model's run over the observed years. Scaled by "
            "itself, a future would lose its change."
        )
    owners = [_owner(historical, futures, at) for at in range(len(futures))]
    past = (f"{run.model} historical" if run.model else run.name for run in historical)
    names = distinct([OBSERVED, TEST, *(run.name for run in futures), *past])[2:]
    runs = [
        replace(run, name=name) for run, name in zip([*futures, *historical], names, strict=True)
    ]
    return [
        Projection(run, [runs[n] for n, owner in enumerate(owners) if owner == at])
        for at, run in enumerate(runs[len(futures) :])
    ]


def _owner(historical: Sequence[Run], futures: Sequence[Run], at: int) -> int:
    future = futures[at]
    same = [n for n, run in enumerate(historical) if run.model == future.model]
    same = same or [n for n, run in enumerate(historical) if not (run.model and future.model)]
    if not same:
        raise InputError(
            f"{future.source} is from {future.model!r}, and the historical runs are from "
            f"{quoted([run.model for run in historical])}. Add that model's with --historical."
        )
    shared = [len(commonprefix([historical[n].name, future.name])) for n in same]  # noqa: RUF071
    if shared.count(max(shared)) == 1:
        return same[shared.index(max(shared))]
    if len(historical) == len(futures) and at in same:
        return at
    raise InputError(
        f"{future.source}: it could follow any of {quoted([historical[n].name for n in same])}. "
        "Start the names of one model's files alike, such as had_past.csv and had_2050.csv."
    )


def in_period(
    projection: Projection, observed: Timeline, period: tuple[int, int] | None, notes: list[str]
) -> Projection:
    """Cut the historical run to the observed years, and the futures to the period."""
    whole = projection.historical
    historical = whole.in_years(observed.year[0], observed.year[-1])
    years = min(len(set(whole.timeline.year)), len(set(observed.year)), _FEWEST_YEARS_SHARED)
    if len(set(historical.timeline.year)) < years:
        raise InputError(
            f"{whole.source} covers {whole.timeline.years}, and the observations {observed.years}. "
            "--historical takes the model's run over the observed years."
        )
    futures = [run.in_years(*period) if period else run for run in projection.futures]
    for cut, run in zip(futures, projection.futures, strict=True):
        if period and not cut.timeline.size:
            raise InputError(
                f"{run.source} covers {run.timeline.years}, which is outside --period "
                f"{period[0]}-{period[1]}. Choose another period, or leave that file out."
            )
        kept, has = (len(set(each.timeline.year)) for each in (cut, run))
        if period and kept < min(has, _FEWEST_YEARS_IN_PERIOD):
            raise InputError(
                f"{run.source} covers {run.timeline.years}, and --period {period[0]}-{period[1]} "
                f"keeps only {kept} of those years. Choose a period with at least "
                f"{_FEWEST_YEARS_IN_PERIOD}, to tell a change from chance."
            )
        if period and cut.timeline.years != f"{period[0]}-{period[1]}":
            notes.append(f"{run.name} covers only {cut.timeline.years} of the period.")
    return Projection(historical, futures)


def shared_fields(
    offered: Run, projections: Sequence[Projection], wanted: Sequence[str], notes: list[str]
) -> list[str]:
    """Return the guidance's fields that the climate models have too, or else those `wanted`."""
    runs = [run for each in projections for run in (each.historical, *each.futures)]
    names = list(wanted or offered.fields)
    for run in [offered, *runs] if wanted else []:
        _check_has(run, names, f"Choose --field from {quoted(list(run.fields), most=40)}.")
    for past, futures in projections:
        own = [n for n in names if any(n in run.fields for run in (past, *futures))]
        if not own:
            raise InputError(
                f"{past.source} has none of the guidance's fields, {quoted(names)}: it has "
                f"{quoted(list(past.fields))}. Name them alike."
            )
        if absent := [name for name in names if name not in own]:
            notes.append(f"Not used, because {past.name} lacks them: {quoted(absent)}.")
        names = own
    for past, futures in projections:
        for run in past, *futures:
            _check_has(run, names, "Add its file, or choose the other fields with --field.")
        for future in futures:
            check_alike(past, future, names)
    return names


def _check_has(run: Run, names: Sequence[str], remedy: str) -> None:
    for name in names:
        if name not in run.fields or np.isnan(run.fields[name]).all():
            raise InputError(f"{run.source}: the predictor {name!r} is missing. {remedy}")


def check_alike(historical: Run, future: Run, names: Sequence[str]) -> None:
    """Refuse a field whose stated units differ, or whose values could not be in the same ones."""
    check_units(historical, future, names)
    for name in names:
        then, later = historical.fields[name], future.fields[name]
        spread, shift = np.nanstd(then), abs(np.nanmean(later) - np.nanmean(then))
        rescaled = not 1 / _MOST_RESCALED < np.nanstd(later) / (spread or np.inf) < _MOST_RESCALED
        if spread and (rescaled or shift > _FURTHEST_SHIFT * spread):
            raise InputError(
                f"{future.source}: {name!r} is {_typical(later)}, against {_typical(then)} in "
                f"{historical.source}. Give both in the same units."
            )


def check_model_rain(projection: Projection, observed_rate: FloatArray) -> None:
    """Refuse runs without rain, or with rain that cannot be in the units read."""
    past = projection.historical
    for run in past, *projection.futures:
        remedy = "Name the rain pr, or give reanalysis with --guidance to downscale from fields."
        _check_has(run, [MODEL_RAIN], remedy)
    model, gauge = float(np.nanmean(past.fields[MODEL_RAIN])), float(np.nanmean(observed_rate))
    if not gauge / 20 <= model <= 20 * max(gauge, 0.5):
        raise InputError(
            f"{past.source}: its rain, {MODEL_RAIN!r}, averages {model:.3g} mm a day, and the "
            f"gauge's {gauge:.3g}. State the right units, as in the header 'pr (kg m-2 s-1)'."
        )
    for future in projection.futures:
        check_alike(past, future, [MODEL_RAIN])


def _typical(values: FloatArray) -> str:
    return f"{np.nanmean(values):.4g} give or take {np.nanstd(values):.2g}"
