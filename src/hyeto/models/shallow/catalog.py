"""Trees, kernels, rules and small networks, by name."""

from hyeto.core.registry import Entry
from hyeto.core.space import Choice, Integer, Real, Space

_HERE = "hyeto.models.shallow"
_INPUTS = Integer(2, 20)
_NETWORK: Space = {"units": Integer(2, 35), "decay": Real(0.01, 100, log=True), "inputs": _INPUTS}

SHALLOW: dict[str, Entry] = {
    "linear": Entry(
        f"{_HERE}.linear:Linear",
        "Multiple linear regression, with a ridge.",
        {"ridge": Real(0.01, 1e5, log=True)},
    ),
    "tree": Entry(
        f"{_HERE}.trees:Tree",
        "One pruned regression tree.",
        {"depth": Integer(2, 20), "leaf": Integer(1, 200), "prune": Real(0.1, 30, log=True)},
    ),
    "rf": Entry(
        f"{_HERE}.trees:Forest",
        "Random forest.",
        {"trees": Integer(100, 500), "leaf": Integer(1, 50), "feature_share": Real(0.1, 1.0)},
    ),
    "xgboost": Entry(
        f"{_HERE}.trees:Boosted",
        "Gradient-boosted trees, by XGBoost.",
        {
            "trees": Integer(1, 200),
            "depth": Integer(1, 30),
            "rate": Real(0.01, 0.95, log=True),
            "leaf": Integer(1, 200),
        },
    ),
    "knn": Entry(
        f"{_HERE}.knn:Neighbours",
        "The mean outcome of the most similar past days or months.",
        {
            "k": Integer(1, 200),
            "metric": Choice("euclidean", "manhattan", "minkowski"),
            "weights": Choice("uniform", "distance"),
            "inputs": Integer(2, 10),
        },
    ),
    "elm": Entry(
        f"{_HERE}.elm:ExtremeLearningMachine",
        "Extreme learning machine: a random hidden layer and a least-squares output.",
        {
            "units": Integer(20, 200),
            "activation": Choice("sigmoid", "tanh", "sine", "radial"),
            "ridge": Real(1e-3, 1e4, log=True),
            "inputs": _INPUTS,
        },
    ),
    "anfis": Entry(
        f"{_HERE}.anfis:Anfis",
        "Adaptive neuro-fuzzy inference: Takagi-Sugeno rules learnt from the data.",
        {
            "sets": Choice(2, 3, 5),
            "membership": Choice("gaussian", "triangular", "trapezoidal"),
            "training": Choice("hybrid", "least-squares", "gradient"),
            "premises": Integer(1, 4),
            "inputs": _INPUTS,
        },
    ),
    "lssvm": Entry(
        f"{_HERE}.lssvm:LSSVM",
        "Least-squares support vector machine with a Gaussian kernel.",
        {"gamma": Real(0.01, 1000, log=True), "width": Real(0.3, 5, log=True), "inputs": _INPUTS},
    ),
    "bat-nn": Entry(
        f"{_HERE}.bat_nn:BatNetwork",
        "One hidden layer, its weights found by the bat algorithm or another optimizer.",
        {**_NETWORK, "population": Integer(5, 40), "iterations": Integer(100, 1000)},
    ),
    "bp-nn": Entry(
        f"{_HERE}.networks:BackpropNetwork",
        "One hidden layer, trained by backpropagation with momentum.",
        {**_NETWORK, "rate": Real(0.003, 0.2, log=True), "momentum": Real(0.5, 0.95)},
    ),
    "scg-nn": Entry(
        f"{_HERE}.networks:ConjugateGradientNetwork",
        "One hidden layer, trained by scaled conjugate gradient.",
        _NETWORK,
    ),
    "lm-nn": Entry(
        f"{_HERE}.networks:MarquardtNetwork",
        "One hidden layer, trained by Levenberg-Marquardt.",
        _NETWORK,
    ),
}
