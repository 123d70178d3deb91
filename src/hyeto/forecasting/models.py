"""From a recipe to a forecaster."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from hyeto.core.errors import InputError
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.features.inputs import Inputs
from hyeto.forecasting.blending import Blend
from hyeto.forecasting.calibration import Calibrated
from hyeto.forecasting.catalog import MODELS
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.forecaster import Forecaster
from hyeto.forecasting.learner import Learner
from hyeto.forecasting.points import ComponentSum, Persistence
from hyeto.forecasting.recipe import Recipe


@dataclass
class Composite(ABC):
    """A model that is not one estimator."""

    @abstractmethod
    def forecaster(self, inputs: Inputs, seed: int) -> Forecaster: ...


class Auto(Composite):
    def forecaster(self, inputs: Inputs, seed: int) -> Forecaster:
        return _of_estimators([MODELS.build("glm"), MODELS.build("committee")], inputs, seed)


class Reference(Composite):
    def forecaster(self, inputs: Inputs, seed: int) -> Forecaster:
        return Climatology()


class Latest(Composite):
    def forecaster(self, inputs: Inputs, seed: int) -> Forecaster:
        return Calibrated(Persistence())


@dataclass(frozen=True)
class Model:
    """What to run and what to call it. A user's own `regressor` stands in for the recipe's."""

    name: str
    recipe: Recipe
    regressor: Any = None

    @property
    def inputs(self) -> Inputs:
        part = self.recipe.parts()[0]
        decomposition = DECOMPOSITIONS.build(part.name, **part.settings) if part else None
        return Inputs(self.recipe.lags, decomposition, self.recipe.inputs)

    @property
    def is_reference(self) -> bool:
        return self.regressor is None and self.recipe.parts()[1].name == "climatology"

    @property
    def has_inputs(self) -> bool:
        names = "climatology", "persistence"
        return self.regressor is not None or self.recipe.parts()[1].name not in names

    @property
    def is_auto(self) -> bool:
        return self.regressor is None and self.recipe.parts()[1].name == "auto"

    def forecaster(self) -> Forecaster:
        """Return the model, not yet fitted."""
        part = self.recipe.parts()[1]
        method = (
            MODELS.build(part.name, **part.settings) if self.regressor is None else self.regressor
        )
        if isinstance(method, Composite):
            if self.inputs.decomposition and not self.has_inputs:
                raise InputError(f"{part.name} has no inputs to decompose. Use it on its own.")
            return method.forecaster(self.inputs, self.recipe.seed)
        return _of_estimators([method], self.inputs, self.recipe.seed)


def _of_estimators(estimators: list[Any], inputs: Inputs, seed: int) -> Forecaster:
    learners = tuple(Learner(_seeded(estimator, seed), inputs) for estimator in estimators)
    summed = inputs.decomposition is not None and inputs.decomposition.mode == "sum"
    if not learners[0].gives_distribution:
        return Calibrated(ComponentSum(learners[0]) if summed else learners[0])
    if summed:
        raise InputError(
            "mode=sum adds point forecasts, and this model gives a distribution. "
            "Leave mode out, or use a point model such as linear or elm."
        )
    return Blend(learners)


def _seeded(estimator: Any, seed: int) -> Any:
    """Return a copy in which every `random_state` left unset is the run's seed."""
    settings = estimator.get_params()
    unset = [k for k, value in settings.items() if k.endswith("random_state") and value is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))
