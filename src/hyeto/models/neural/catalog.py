"""Networks trained in JAX, by name."""

from hyeto.core.registry import Entry
from hyeto.core.space import Choice, Integer, Real, Space

_HERE = "hyeto.models.neural"

# Each combination of sizes is compiled once, so sizes are few; the real numbers cost nothing.
_TRAINING: Space = {
    "rate": Real(1e-4, 1e-2, log=True),
    "dropout": Real(0, 0.3),
    "penalty": Real(1, 300, log=True),
}
_TCN: Space = {
    **_TRAINING,
    "channels": Choice(8, 16, 32),
    "kernel": Integer(2, 3),
    "blocks": Integer(1, 3),
}
_HYBRID: Space = {**_TCN, "leaf": Integer(1, 40), "feature_share": Real(0.1, 1)}

NETWORKS: dict[str, Entry] = {
    "mlp": Entry(
        f"{_HERE}.estimators:MLP",
        "Multilayer perceptron.",
        {
            **_TRAINING,
            "units": Choice(8, 32, 128),
            "layers": Integer(1, 2),
            "activation": Choice("relu", "sigmoid", "tanh"),
        },
    ),
    "lstm": Entry(
        f"{_HERE}.estimators:LSTM",
        "Long short-term memory network.",
        {**_TRAINING, "units": Choice(8, 16, 32, 64), "activation": Choice("relu", "tanh")},
    ),
    "tcn": Entry(f"{_HERE}.estimators:TCN", "Temporal convolutional network.", _TCN),
    "drsn-tcn": Entry(
        f"{_HERE}.estimators:DRSNTCN", "A TCN that shrinks weak signals to zero.", _TCN
    ),
    "tcn-rf": Entry(f"{_HERE}.hybrids:TCNForest", "A random forest on a TCN's features.", _HYBRID),
    "drsn-tcn-rf": Entry(
        f"{_HERE}.hybrids:DRSNTCNForest", "A random forest on a DRSN-TCN's features.", _HYBRID
    ),
}
