"""Calibrated rain forecasts from a gauge's record, with a verdict on how far to trust them.

>>> import hyeto
>>> result = hyeto.forecast(hyeto.example("seattle"))
>>> result.write("out")
"""

import pkgutil
from collections.abc import Iterable
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that `import hyeto` loads no heavy library.
_PUBLIC = {
    "Distribution": "hyeto.distribution:Distribution",
    "FitError": "hyeto.core.errors:FitError",
    "InputError": "hyeto.core.errors:InputError",
    "Recipe": "hyeto.forecasting.recipe:Recipe",
    "Record": "hyeto.records.record:Record",
    "audit": "hyeto.workflows.audit:audit",
    "basin": "hyeto.workflows.basin:basin",
    "check": "hyeto.workflows.check:check",
    "compare": "hyeto.workflows.compare:compare",
    "components": "hyeto.workflows.components:components",
    "downscale": "hyeto.workflows.downscale:downscale",
    "estimator": "hyeto.workflows.methods:estimator",
    "example": "hyeto.workflows.methods:example",
    "figures": "hyeto.report.figures",
    "forecast": "hyeto.workflows.forecast:forecast",
    "list": "hyeto.workflows.methods:listing",
    "minimize": "hyeto.optimize.minimize:minimize",
    "outlook": "hyeto.workflows.outlook:outlook",
    "read": "hyeto.records.reader:read",
    "score": "hyeto.workflows.score:score",
    "study": "hyeto.workflows.study:study",
    "tune": "hyeto.workflows.tune:tune",
}
__all__ = [name for name in _PUBLIC if name != "list"]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'hyeto' has no attribute {name!r}")
    return pkgutil.resolve_name(_PUBLIC[name])


def __dir__() -> Iterable[str]:
    return [*_PUBLIC, "__version__"]
