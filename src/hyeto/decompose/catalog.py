"""Every decomposition, by name."""

from hyeto.core.registry import Entry, Registry
from hyeto.core.space import Choice, Integer, Space

_WAVELET = Choice("haar", "db4", "sym4", "coif2", "fk8")
_SIFTING: Space = {"window": Choice(64, 128, 256), "imfs": Integer(2, 5)}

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
        "emd": Entry(
            "hyeto.decompose.empirical:EMD",
            "Empirical mode decomposition of a trailing window.",
            _SIFTING,
        ),
        "eemd": Entry(
            "hyeto.decompose.empirical:EEMD",
            "Ensemble EMD: the mean over noisy copies of a trailing window.",
            {**_SIFTING, "noise": Choice(0.1, 0.2, 0.4)},
        ),
        "hht": Entry(
            "hyeto.decompose.empirical:HHT",
            "Hilbert-Huang transform: EMD with each mode's amplitude and frequency.",
            _SIFTING,
        ),
    },
)
