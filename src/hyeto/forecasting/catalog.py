"""Every model, by name: the forecasters that stand alone, then the estimators."""

from hyeto.core.registry import Entry, Registry
from hyeto.models.catalog import ESTIMATORS
from hyeto.models.hurdle.catalog import HURDLES

_HERE = "hyeto.forecasting.models"

MODELS = Registry(
    "model",
    {
        "auto": Entry(
            f"{_HERE}:Auto", "The default: glm, committee and climatology, blended out of fold."
        ),
        "climatology": Entry(
            f"{_HERE}:Reference", "Past rain at the same time of year: the forecast to beat."
        ),
        "persistence": Entry(f"{_HERE}:Latest", "The latest value again."),
        **HURDLES,
        **ESTIMATORS,
    },
)
