"""Orthogonal wavelet filters by name: PyWavelets' families, and Fejer-Korovkin."""

from functools import cache

import pywt

from hyeto.core.errors import InputError

FAMILIES = ("haar", "db", "sym", "coif")

# Scaling filters of Nielsen (2001), as tabulated in the R package waveslim.
# fmt: off
FEJER_KOROVKIN = {
    "fk4": (0.6539275555697651, 0.7532724928394872, 0.05317922877905981, -0.04616571481521770),
    "fk6": (
        0.4279150324223103, 0.8129196431369074, 0.3563695110701871, -0.1464386812725773,
        -0.07717775740697006, 0.04062581442323794,
    ),
    "fk8": (
        0.3492381118637999, 0.7826836203840648, 0.4752651350794712, -0.09968332845057319,
        -0.1599780974340301, 0.04310666810651625, 0.04258163167758178, -0.01900017885373592,
    ),
    "fk14": (
        0.2603717692913964, 0.6868914772395985, 0.6115546539595115, 0.05142165414211914,
        -0.2456139281621916, -0.04857533908585527, 0.1242825609215128, 0.02222673962246313,
        -0.06399737303914167, -0.005074372549972850, 0.02977971159037902, -0.003297479152708717,
        -0.009270613374448239, 0.003514100970435962,
    ),
    "fk22": (
        0.1938961077599566, 0.5894521909294277, 0.6700849629420265, 0.2156298491347700,
        -0.2280288557715772, -0.1644657152688429, 0.1115491437220700, 0.1101552649340661,
        -0.06608451679377920, -0.07184168192312605, 0.04354236762555708, 0.04477521218440976,
        -0.02974288074927414, -0.02597087308902119, 0.02028448606667798, 0.01296424941108978,
        -0.01288599056244363, -0.004838432636440189, 0.007173803165271690, 0.0003612855622194901,
        -0.002676991638581043, 0.0008805773686384639,
    ),
}
# fmt: on


@cache
def filter_bank(name: str) -> pywt.Wavelet:
    """Return the named wavelet. Its `rec_lo` is the scaling filter g, and `rec_hi` is h."""
    if name in FEJER_KOROVKIN:
        low = FEJER_KOROVKIN[name]
        high = pywt.qmf(low)
        return pywt.Wavelet(name, filter_bank=(low[::-1], high[::-1], low, high))
    families = [pywt.wavelist(family) for family in FAMILIES]
    if any(name in family for family in families):
        return pywt.Wavelet(name)
    ranges = [f"{family[0]} to {family[-1]}" for family in families[1:]]
    offer = ", ".join(["haar", *ranges, *FEJER_KOROVKIN])
    raise InputError(f"There is no wavelet {name!r}. Choose from {offer}.")
