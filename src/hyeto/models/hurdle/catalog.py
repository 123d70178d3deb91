"""The hurdle models, by name."""

from hyeto.core.registry import Entry
from hyeto.core.space import Choice, Integer, Real

HURDLES = {
    "glm": Entry(
        "hyeto.models.hurdle.glm:HurdleGLM",
        "Regressions for the chance and the depth of rain, shrunk by the evidence.",
        {"interactions": Choice(True, False)},
    ),
    "committee": Entry(
        "hyeto.models.hurdle.committee:Committee",
        "Small networks for the chance and the depth of rain, averaged.",
        {"units": Integer(8, 64), "epochs": Integer(5, 40), "decay": Real(0.05, 5, log=True)},
    ),
}
