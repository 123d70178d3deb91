"""Trees, kernels, rules and small networks, by name."""

from hyeto.core.registry import Entry
from hyeto.core.space import Integer, Real

_HERE = "hyeto.models.shallow"

SHALLOW: dict[str, Entry] = {
    "linear": Entry(
        f"{_HERE}.linear:Linear",
        "Multiple linear regression, with a ridge.",
        {"ridge": Real(0.01, 1e5, log=True)},
    ),
    "rf": Entry(
        f"{_HERE}.trees:Forest",
        "Random forest.",
        {"trees": Integer(100, 500), "leaf": Integer(1, 50), "feature_share": Real(0.1, 1.0)},
    ),
}
