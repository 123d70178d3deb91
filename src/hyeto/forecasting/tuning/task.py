"""What can vary in a model, and how good each candidate is."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from hyeto.core.errors import InputError
from hyeto.core.space import Space
from hyeto.core.spec import parse
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.features.inputs import ALWAYS_KEPT, COMPONENTS, Inputs, Style, input_of
from hyeto.features.table import Table
from hyeto.forecasting.catalog import MODELS
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe
from hyeto.forecasting.tuning.folds import Folds, Strand
from hyeto.models.scale import Scale
from hyeto.models.shallow.screening import strongest_inputs
from hyeto.optimize.trials import Candidate
from hyeto.records.record import RAIN

_LUCK = 0.2
_MOST_SUGGESTED = 4


@dataclass(frozen=True)
class Task:
    """A model to tune on some folds.

    `space` names each setting with its method, as `elm.units`, and leaves out those that the spec
    fixes. `default` has all the inputs that can be chosen, and stands for the untuned `recipe`.
    Each input chosen adds `input_cost` to the fitness.
    """

    recipe: Recipe
    folds: Folds
    space: Space
    default: Candidate
    input_cost: float

    @classmethod
    def of(cls, recipe: Recipe, folds: Folds) -> Self:
        if not Model(recipe.model, recipe).has_inputs:
            raise InputError(
                f"{recipe.parts()[1].name} has no inputs or settings to tune. "
                "Choose another --model, such as auto."
            )
        space: dict[str, Any] = {}
        defaults = {}
        parts = filter(None, recipe.parts())
        for part, typed in zip(parts, parse(recipe.model), strict=True):
            registry = DECOMPOSITIONS if part.name in DECOMPOSITIONS else MODELS
            method = registry.build(part.name, **part.settings)
            for name, setting in registry[part.name].space.items():
                if name not in typed.settings:
                    space[f"{part.name}.{name}"] = setting
                    defaults[f"{part.name}.{name}"] = getattr(method, name)
        offered = (name for strand in folds.strands for name in _offered(recipe, strand))
        # What luck can give a useless input shrinks with the number of values scored.
        first = folds.strands[0]
        scored = np.count_nonzero(first.history.is_known(first.ends[-2] - 1)[first.ends[1] :])
        default = Candidate(defaults, tuple(dict.fromkeys(offered)))
        return cls(recipe, folds, space, default, _LUCK / scored)

    @property
    def variables(self) -> set[str]:
        """The inputs that are other columns of the record."""
        columns = {name for station in self.folds.stations for name in station.record.predictors}
        return columns.intersection(self.default.inputs)

    def recipe_of(self, candidate: Candidate) -> Recipe:
        tables: dict[str, dict[str, Any]] = {"decomposition": {}, "estimator": {}}
        for name, value in candidate.settings.items():
            method, _, setting = name.partition(".")
            tables["decomposition" if method in DECOMPOSITIONS else "estimator"][setting] = value
        inputs = None
        if candidate.inputs != self.default.inputs:
            inputs = (COMPONENTS,) * _inputs(self.recipe).is_summed + candidate.inputs
        return replace(self.recipe, inputs=inputs, **tables)

    def fitness(self, candidate: Candidate) -> float:
        """Return 1 - skill on the search folds, plus the cost of the inputs. Lower is better."""
        loss = np.nanmean(self.folds.losses(self.recipe_of(candidate)))
        return float(loss) + self.input_cost * len(candidate.inputs)

    def skill(self, candidate: Candidate, fitness: float) -> float:
        return 1 - fitness + self.input_cost * len(candidate.inputs)

    def suggestions(self) -> list[Candidate]:
        """Return the default settings with the few inputs that a forward regression takes first.

        From a random mask of dozens of inputs, a search is slow to find so small a set.
        """
        strand = self.folds.strands[0]
        history, until = strand.history, strand.ends[-2]
        table, origins = _table(self.recipe, strand), np.arange(until)
        rain = history.normals(until).score(history.rain[1 : until + 1], origins + 1, origins)
        names = [input_of(column) for column in table.columns]
        offered, known = np.isin(names, self.default.inputs), ~np.isnan(rain)
        X, y = table.values[origins[known]][:, offered], rain[known]
        if not X.size:
            return []
        columns, _ = strongest_inputs(Scale.of(X).apply(X), y - y.mean(), X.shape[1])
        names = list(compress(names, offered))
        ranked = list(dict.fromkeys(names[column] for column in columns))
        sets = (ranked[:count] for count in range(len(ranked), 0, -1)[:_MOST_SUGGESTED])
        return [
            Candidate(self.default.settings, tuple(n for n in self.default.inputs if n in chosen))
            for chosen in sets
        ]


def _offered(recipe: Recipe, strand: Strand) -> Iterator[str]:
    """Yield the inputs that the model reads. Those of a sum of components read no other rain."""
    table = _table(recipe, strand)
    fixed = {*ALWAYS_KEPT, RAIN} if _inputs(recipe).is_summed else ALWAYS_KEPT
    for column, used in zip(table.columns, np.count_nonzero(table.values, axis=0), strict=True):
        if used and column.variable not in fixed:
            yield input_of(column)


def _table(recipe: Recipe, strand: Strand) -> Table:
    """Return every feature of the default model at the end of the search folds, unscreened."""
    inputs, estimator = _inputs(recipe), recipe.parts()[1]
    style: Style = "window" if hasattr(MODELS[estimator.name].load(), "window") else "standard"
    where = strand.history, strand.target, strand.ends[-2], style
    screened = inputs.table(*where)
    everything = (*map(input_of, screened.columns), *strand.history.record.predictors)
    return Inputs(inputs.lags, inputs.decomposition, everything).table(*where)


def _inputs(recipe: Recipe) -> Inputs:
    return Model(recipe.model, recipe).inputs
