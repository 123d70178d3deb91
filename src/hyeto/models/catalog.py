"""Every estimator, by name."""

from hyeto.core.registry import Registry
from hyeto.models.gmdh.catalog import GMDH
from hyeto.models.neural.catalog import NETWORKS
from hyeto.models.shallow.catalog import SHALLOW

ESTIMATORS = Registry("estimator", {**SHALLOW, **NETWORKS, **GMDH})
