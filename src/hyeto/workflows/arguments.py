"""Turning a command's arguments into a record, models and a request."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
import pandas as pd

from hyeto.core.cluster import connected
from hyeto.core.errors import InputError
from hyeto.core.settings import in_words
from hyeto.features.history import MAX_LEAD
from hyeto.features.inputs import ALWAYS_KEPT
from hyeto.features.lags import parse_lags
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe, Request
from hyeto.records.age import check_age
from hyeto.records.beyond.guidance_reading import read_guidance
from hyeto.records.options import ReadOptions, iso_date
from hyeto.records.reader import read
from hyeto.records.record import Record
from hyeto.records.sources import each_source

if TYPE_CHECKING:
    from hyeto.spatial.areal import Basins

Several = Any
"""One value, or a list of them."""


@dataclass(frozen=True)
class Job:
    """The record, what to forecast, and with which models. `sources` includes recipe files.

    Given a boundary, the record's stations are the `basins`.
    """

    record: Record
    models: Sequence[Model]
    request: Request
    sources: tuple[Path, ...]
    scheduler: str | None = None
    basins: "Basins | None" = None

    @classmethod
    def of(
        cls,
        source: Any,
        model: Several,
        recipe: Several,
        *,
        issued: Any = None,
        guidance: Several = None,
        stations: Any = None,
        predictors: Any = None,
        boundary: Any = None,
        min_coverage: float | None = None,
        lags: Any = None,
        seed: int | None = None,
        lead: int | None = None,
        wet: float | None = None,
        exceed: Several = None,
        scheduler: str | None = None,
        max_age: int | None = None,
        **reading: Any,
    ) -> "Job":
        """Settle each setting: the argument, or else the first recipe's, or else the default."""
        recipes = _with_names(recipe)
        models = [*starmap(_from_recipe, recipes), *_from_specs(model)] or _from_specs("auto")
        first = models[0].recipe
        request = _changed(first.forecast, lead=lead, wet=wet, exceed=listed(exceed) or None)
        options = _changed(first.reader, **msgspec.to_builtins(ReadOptions.of(**reading)))
        files = {
            "guidance": guidance,
            "predictors": predictors,
            "stations": stations,
            "boundary": boundary,
        }
        given = tuple(name for name, value in files.items() if listed(value))
        lags = None if lags is None else parse_lags(lags)
        shared = {"given": given, "forecast": request, "reader": options, "seed": seed}
        models = [
            replace(each, recipe=_changed(each.recipe, lags=lags, **shared)) for each in models
        ]
        # A bad spec, or a scheduler that cannot be reached, is reported before a long read.
        for each in models:
            each.forecaster()
        if scheduler is not None:
            with connected(scheduler):
                pass

        issued = None if issued is None else iso_date(issued, "--issued")
        reading = msgspec.to_builtins(options)
        record = read(source, issued=issued, stations=stations, predictors=predictors, **reading)
        check_age(record, max_age, issued)
        if basins := _basins(record, boundary, min_coverage):
            record = basins.record_with_predictors()
        record = _with_guidance(record, guidance, reading)
        if request.lead > MAX_LEAD[record.step]:
            raise InputError(
                f"Cannot use --lead {request.lead}: forecasts go at most {MAX_LEAD[record.step]} "
                f"{record.step}s ahead."
            )
        record = replace(record, notes=(*_lacking(first, given, record), *record.notes))
        paths = tuple(Path(each) for _, each in recipes if not isinstance(each, Recipe))
        return cls(record, _named_apart(models), request, record.sources + paths, scheduler, basins)


def _basins(gauges: Record, boundary: Any, min_coverage: float | None) -> "Basins | None":
    if boundary is None:
        if min_coverage is not None:
            raise InputError("--min-coverage is about basins. Add --boundary FILE.")
        return None
    from hyeto.spatial.areal import Basins

    return Basins.of(gauges, boundary, min_coverage)


def _with_guidance(record: Record, guidance: Several, reading: Mapping[str, Any]) -> Record:
    sources = [x.to_frame() if isinstance(x, pd.Series) else x for x in listed(guidance)]
    if not sources:
        return record
    known = read_guidance(sources, record, **reading)
    return replace(record, guidance=known, sources=record.sources + known.sources)


def _lacking(recipe: Recipe, given: Sequence[str], record: Record) -> Iterator[str]:
    """Say which of the files and variables that a recipe was made with are absent from this run."""
    absent = [f"--{name}" for name in recipe.given if name not in given]
    known = ("rain", "wet_", *record.predictors, *ALWAYS_KEPT)
    absent += [name for name in recipe.inputs or () if not name.startswith(known)]
    if absent:
        yield f"The recipe was made with {' and '.join(absent)}, which this run lacks."


def listed_sources(given: Several) -> list[Any]:
    """Return the files or objects of an option that may have been left out."""
    return [] if given is None else each_source(given)


def listed(value: Several) -> list[Any]:
    single = (
        isinstance(value, str)
        or hasattr(value, "fit")
        or hasattr(value, "to_xarray")
        or not isinstance(value, Iterable)
    )
    return [] if value is None else [value] if single else list(value)


def _changed(settings: Any, **changes: Any) -> Any:
    """Return a struct with the changes that are not None, checked against its limits."""
    given = {name: value for name, value in changes.items() if value is not None}
    plain = msgspec.to_builtins(msgspec.structs.asdict(settings) | given, enc_hook=_plain)
    try:
        return msgspec.convert(plain, type(settings))
    except msgspec.ValidationError as cause:
        limit, _, where = str(cause).replace("`", "").partition(" - at $.")
        name = where.partition("[")[0]
        value = ", ".join(map(str, listed(given.get(name))))
        raise InputError(f"Cannot use --{name} {value}. {in_words(limit)}.") from None


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else str(value)


def _with_names(given: Several) -> list[tuple[str | None, Any]]:
    """Pair each model or recipe with the name that a dict gives it."""
    return list(given.items()) if isinstance(given, Mapping) else [(None, x) for x in listed(given)]


def _from_recipe(name: str | None, recipe: Recipe | str | PathLike[str]) -> Model:
    if isinstance(recipe, Recipe):
        return Model(name or recipe.model, recipe)
    return Model(name or Path(recipe).stem, Recipe.load(Path(recipe)))


def _from_specs(model: Several) -> list[Model]:
    models = []
    for name, each in _with_names(model):
        if isinstance(each, str):
            models.append(Model(name or each, Recipe(model=each)))
        elif all(hasattr(each, method) for method in ("fit", "predict", "get_params")):
            each = each() if isinstance(each, type) else each
            models.append(Model(name or type(each).__name__, Recipe(), each))
        else:
            raise InputError(
                f"Cannot use {each!r} as a model. "
                "Give a spec such as 'rf', or a scikit-learn regressor."
            )
    return models


def _named_apart(models: Sequence[Model]) -> list[Model]:
    """Drop repeats, and number different models that share a name."""
    kept: dict[str, Model] = {}
    for model in models:
        name, number = model.name, 1
        while name in kept and kept[name] != Model(name, model.recipe, model.regressor):
            number += 1
            name = f"{model.name} ({number})"
        kept[name] = Model(name, model.recipe, model.regressor)
    return list(kept.values())
