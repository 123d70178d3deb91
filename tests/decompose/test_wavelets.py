import subprocess
import sys

import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose

from hyeto.core.errors import InputError
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.decompose.filters import FEJER_KOROVKIN, filter_bank

RAIN = np.random.default_rng(0).gamma(0.5, 8, 1024)
WAVELETS = ["haar", "db4", "sym4", "coif2", "fk8"]

pytestmark = pytest.mark.filterwarnings("ignore:Level value", "ignore:norm=True")


def table(parts):
    return np.array(list(parts.values()))


def build(name, wavelet, level, **settings):
    return DECOMPOSITIONS.build(name, wavelet=wavelet, level=level, **settings)


def packets(series, wavelet, level):
    """PyWavelets' nodes, each rebuilt alone, the fastest first."""
    bank, bands = filter_bank(wavelet), []
    for node in pywt.WaveletPacket(series, bank, "symmetric", level).get_level(level, "freq"):
        tree = pywt.WaveletPacket(series, bank, "symmetric", level)
        for other in tree.get_level(level):
            other.data = other.data * (other.path == node.path)
        bands.append(tree.reconstruct()[: len(series)])
    return np.array(bands[::-1])


def details(series, wavelet, level):
    return np.array(pywt.mra(series, filter_bank(wavelet), level, -1, "dwt", "symmetric")[::-1])


@pytest.mark.parametrize("name", FEJER_KOROVKIN)
def test_fejer_korovkin_filters_are_orthonormal(name):
    low = np.array(filter_bank(name).rec_lo)
    even_shifts = np.correlate(low, low, "full")[len(low) - 1 :: 2]
    assert len(low) == int(name[2:])
    assert low.sum() == pytest.approx(np.sqrt(2), abs=1e-13)
    assert_allclose(even_shifts, np.eye(len(even_shifts))[0], atol=1e-8)


@pytest.mark.parametrize("wavelet", WAVELETS)
@pytest.mark.parametrize(
    ("name", "oracle", "level"),
    [("dwt", details, 1), ("dwt", details, 3), ("dwt", details, 6), ("wpt", packets, 3)],
)
def test_decimated_transforms_match_pywavelets(name, oracle, level, wavelet):
    method, window = build(name, wavelet, level), 128 if level < 6 else 896
    causal = table(method.causal(RAIN))
    for origin in (window - 1, 1000, 1001):
        expected = oracle(RAIN[origin + 1 - window : origin + 1], wavelet, level)[:, -1]
        assert_allclose(causal[:, origin], expected, atol=1e-6)
    whole = table(method.whole_series(RAIN[:777]))
    assert_allclose(whole, oracle(RAIN[:777], wavelet, level), atol=1e-6)


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_modwt_coefficients_follow_the_pyramid_algorithm(wavelet):
    bank, smooth, expected = filter_bank(wavelet), RAIN, []
    for depth in range(4):
        lagged = np.array([np.roll(smooth, lag * 2**depth) for lag in range(bank.dec_len)])
        detail, smooth = np.array([bank.rec_hi, bank.rec_lo]) @ lagged / np.sqrt(2)
        expected.append(detail)
    boundary = 15 * (bank.dec_len - 1)
    found = table(build("modwt", wavelet, 4).causal(RAIN))
    assert np.isnan(found[:, :boundary]).all()
    assert_allclose(found[:, boundary:], np.array([*expected, smooth])[:, boundary:], atol=1e-12)


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_modwt_analyses_match_pywavelets(wavelet):
    def analysis(series):
        return np.array(pywt.mra(series, filter_bank(wavelet), 3, transform="swt")[::-1])

    method = build("modwt", wavelet, 3, mode="sum")
    assert_allclose(table(method.whole_series(RAIN)), analysis(RAIN), atol=1e-6)
    mirrored = analysis(np.r_[RAIN[:500], RAIN[:500][::-1]])
    assert_allclose(table(method.causal(RAIN))[:, 499], mirrored[:, 499], atol=1e-6)


def test_packets_are_in_order_of_frequency():
    for band, frequency in enumerate(np.arange(7.5, 0, -1) / 16):
        wave = np.sin(2 * np.pi * frequency * np.arange(512))
        assert table(build("wpt", "db8", 3).whole_series(wave)).var(axis=1).argmax() == band


@pytest.mark.parametrize("name", ["dwt", "modwt", "wpt"])
@pytest.mark.parametrize("wavelet", [*WAVELETS, *FEJER_KOROVKIN, "db20"])
def test_bands_add_up_for_every_wavelet(name, wavelet):
    method = build(name, wavelet, 4, mode="sum")
    start = method.history - 1
    assert_allclose(sum(method.causal(RAIN).values())[start:], RAIN[start:], atol=1e-11)


def test_a_level_too_deep_names_the_deepest_that_fits():
    with pytest.raises(InputError, match=r"needs 442 steps.*360.*deepest that fits is level=5"):
        build("modwt", "sym4", 6).check_length(360)
    build("modwt", "sym4", 5).check_length(218)
    with pytest.raises(InputError, match="No level fits"):
        build("modwt", "sym4", 1).check_length(7)


@pytest.mark.parametrize("wavelet", ["bior2.2", "morl", "db99", "fk18"])
def test_an_unknown_wavelet_is_answered_with_the_known_ones(wavelet):
    with pytest.raises(InputError, match=r"haar, db1 to db38.*fk8"):
        build("dwt", wavelet, 2)


def test_wavelets_do_not_load_numba():
    script = "import sys, hyeto.decompose.wavelets; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
