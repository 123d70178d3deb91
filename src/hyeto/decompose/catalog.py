"""Every decomposition, by name."""

from hyeto.core.registry import Entry, Registry
from hyeto.core.space import Choice, Integer

_WAVELET = Choice("haar", "db4", "sym4", "coif2", "fk8")

DECOMPOSITIONS = Registry(
    "decomposition",
    {
        "dwt": Entry(
            "hyeto.decompose.wavelets:DWT",
            "Discrete wavelet transform of a trailing window: details and an approximation.",
            {"wavelet": _WAVELET, "level": Integer(1, 6)},
        ),
        "modwt": Entry(
            "hyeto.decompose.wavelets:MODWT",
            "Maximal overlap wavelet transform, with one-sided filters.",
            {"wavelet": _WAVELET, "level": Integer(1, 6)},
        ),
        "wpt": Entry(
            "hyeto.decompose.wavelets:WPT",
            "Wavelet packets of a trailing window: frequency bands of equal width.",
            {"wavelet": _WAVELET, "level": Integer(1, 4)},
        ),
    },
)
