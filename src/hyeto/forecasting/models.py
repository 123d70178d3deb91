"""From a recipe to a forecaster."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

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
from hyeto.forecasting.pooling import Pooled
from hyeto.forecasting.recipe import Recipe
from hyeto.models.hurdle.censored import CensoredRegression
from hyeto.models.method import settings_of, unfitted


class Support(NamedTuple):
    """What a station can learn from: its own values, its network's pooled fit, and guidance."""

    own: bool = True
    pooled: bool = False
    guidance: bool = False


ALONE = Support()


@dataclass
class Composite(ABC):
    """A model that is not one estimator."""

    @abstractmethod
    def forecaster(self, inputs: Inputs, seed: int, support: Support) -> Forecaster: ...


class Auto(Composite):
    """A regression beside small networks: the network's pooled ones, or else the station's own."""

    def forecaster(self, inputs: Inputs, seed: int, support: Support) -> Forecaster:
        blend = _blend([MODELS.build("glm"), MODELS.build("committee")], inputs, seed)
        if support.pooled:
            blend = Blend(blend.learners[:1] if support.own else ()).led_by(Pooled(), leaning=6)
        if support.guidance:
            blend = blend.led_by(Learner(CensoredRegression(), Inputs()), leaning=30)
        return blend


class Reference(Composite):
    def forecaster(self, inputs: Inputs, seed: int, support: Support) -> Forecaster:
        return Climatology()


class Latest(Composite):
    def forecaster(self, inputs: Inputs, seed: int, support: Support) -> Forecaster:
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

    def forecaster(self, support: Support = ALONE) -> Forecaster:
        """Return the model, not yet fitted."""
        part = self.recipe.parts()[1]
        method = (
            MODELS.build(part.name, **part.settings) if self.regressor is None else self.regressor
        )
        if isinstance(method, Composite):
            if self.inputs.decomposition and not self.has_inputs:
                raise InputError(f"{part.name} has no inputs to decompose. Use it on its own.")
            return method.forecaster(self.inputs, self.recipe.seed, support)
        learner = Learner(_seeded(method, self.recipe.seed), self.inputs)
        if learner.gives_distribution:
            return _blend([method], self.inputs, self.recipe.seed)
        return Calibrated(ComponentSum(learner) if self.inputs.is_summed else learner)


def _blend(estimators: list[Any], inputs: Inputs, seed: int) -> Blend:
    if inputs.is_summed:
        raise InputError(
            "mode=sum adds point forecasts, and this model gives a distribution. "
            "Leave mode out, or use a point model such as linear or elm."
        )
    return Blend(tuple(Learner(_seeded(estimator, seed), inputs) for estimator in estimators))


def _seeded(estimator: Any, seed: int) -> Any:
    """Return a copy in which every `random_state` left unset is the run's seed."""
    settings = settings_of(estimator)
    unset = [k for k, value in settings.items() if k.endswith("random_state") and value is None]
    return unfitted(estimator, **dict.fromkeys(unset, seed))
