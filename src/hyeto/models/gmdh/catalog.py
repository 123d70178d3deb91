"""The GMDH family, by name."""

from hyeto.core.registry import Entry
from hyeto.core.space import Choice, Integer, Real, Space

_HERE = "hyeto.models.gmdh"
_SHARED: Space = {
    "criterion": Choice("regularity", "symmetric", "minimum-bias", "stability", "press"),
    "degree": Integer(1, 2),
    "ridge": Real(0.1, 1000, log=True),
}
_LAYERED: Space = {**_SHARED, "keep": Integer(3, 16), "layers": Integer(1, 8)}
_TERMS = Choice("polynomial", "chebyshev", "trigonometric")

GMDH: dict[str, Entry] = {
    "gmdh-combi": Entry(
        f"{_HERE}.combi:Combi",
        "Combinatorial GMDH: one equation, from the best subset of terms.",
        {**_SHARED, "terms": _TERMS, "size": Integer(1, 20)},
    ),
    "gmdh-mia": Entry(
        f"{_HERE}.mia:Mia",
        "Multilayer GMDH: layers of quadratics in two inputs each.",
        {**_LAYERED, "terms": _TERMS},
    ),
    "gmdh-emia": Entry(
        f"{_HERE}.variants:EnhancedMia",
        "Enhanced GMDH: eight types of neuron, three inputs each, some kept at random.",
        {**_LAYERED, "random_share": Real(0, 0.5)},
    ),
    "gmdh-transfer": Entry(
        f"{_HERE}.variants:TransferMia",
        "GMDH whose neurons each choose a transfer function and a ridge.",
        _LAYERED,
    ),
    "gmdh-ukf": Entry(
        f"{_HERE}.variants:KalmanMia",
        "GMDH whose coefficients may drift, tracked by an unscented Kalman filter.",
        {**_LAYERED, "drift": Real(1e-9, 1e-3, log=True), "transfer": Choice("linear", "logistic")},
    ),
    "gmdh-lm": Entry(
        f"{_HERE}.variants:MarquardtMia",
        "GMDH with a nonlinear output on each neuron, fitted by Levenberg-Marquardt.",
        {**_LAYERED, "transfer": Choice("logistic", "arctangent", "exponential")},
    ),
    "gmdh-fuzzy": Entry(
        f"{_HERE}.fuzzy:FuzzyMia",
        "GMDH with fuzzy coefficients, which also gives a band of possible values.",
        {**_LAYERED, "terms": _TERMS},
    ),
    "gmdh-neuro-fuzzy": Entry(
        f"{_HERE}.neuro_fuzzy:NeuroFuzzy",
        "GMDH whose neurons each hold four Gaussian fuzzy rules.",
        {**_LAYERED, "epochs": Integer(1, 100)},
    ),
    "glssvm": Entry(
        f"{_HERE}.glssvm:Glssvm",
        "A least-squares support vector machine on inputs widened by GMDH.",
        {**_LAYERED, "gamma": Real(0.1, 1000, log=True), "width": Real(0.3, 5, log=True)},
    ),
}
