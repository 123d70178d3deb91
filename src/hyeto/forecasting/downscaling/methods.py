"""From a spec to a method of downscaling."""

import math
from typing import Any

from hyeto.core.errors import InputError
from hyeto.core.registry import Registry
from hyeto.core.spec import parse
from hyeto.forecasting.blending import Blend
from hyeto.forecasting.catalog import MODELS
from hyeto.forecasting.downscaling.balance import Balanced
from hyeto.forecasting.downscaling.catalog import DOWNSCALERS
from hyeto.forecasting.downscaling.mapping import QuantileMapping
from hyeto.forecasting.downscaling.scene import FieldInputs
from hyeto.forecasting.downscaling.sdsm import SDSM, SDSMForecaster
from hyeto.forecasting.forecaster import Forecaster
from hyeto.forecasting.learner import Learner
from hyeto.forecasting.models import Model

# Fields say far more than a gauge's past does, so the committee may learn longer and more freely.
_COMMITTEE = {"members": 8, "decay": 0.2}
_EPOCHS = 30
# A longer record gets as many updates as one of this many steps, in fewer epochs.
_MOST_STEPS_AN_EPOCH = 15_000


class _FieldModel(Model):
    @property
    def inputs(self) -> FieldInputs:
        return FieldInputs()


def downscaler(model: Any) -> SDSM | QuantileMapping | None:
    """Return the method, if it is one that only downscales."""
    if not isinstance(model, str):
        return None
    *before, part = parse(model)
    Registry("model", MODELS | DOWNSCALERS)[part.name]  # A wrong name is answered with them all.
    if before or part.name in ("climatology", "persistence"):
        raise InputError(
            f"Cannot downscale with {model!r}: it reads the gauge's own rain, which a future does "
            "not have. Use auto, sdsm, quantile-mapping or an estimator on its own."
        )
    return DOWNSCALERS.build(part.name, **part.settings) if part.name in DOWNSCALERS else None


def on_fields(model: Model | SDSM, training_steps: int) -> Forecaster:
    """Return the forecaster, not yet fitted, whose inputs are the fields alone."""
    if isinstance(model, SDSM):
        return Balanced(SDSMForecaster(model)) if model.correct_bias else SDSMForecaster(model)
    if model.is_auto:
        epochs = math.ceil(_EPOCHS * min(_MOST_STEPS_AN_EPOCH / training_steps, 1))
        seed = model.recipe.seed
        committee = MODELS.build("committee", **_COMMITTEE, epochs=epochs, random_state=seed)
        estimators = MODELS.build("glm"), committee
        return Balanced(Blend(tuple(Learner(each, FieldInputs()) for each in estimators)))
    return _FieldModel(model.name, model.recipe, model.regressor).forecaster()
