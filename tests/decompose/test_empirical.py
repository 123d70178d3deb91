import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicSpline
from scipy.signal import find_peaks

from hyeto.core.errors import InputError
from hyeto.core.parallel import using
from hyeto.decompose.catalog import DECOMPOSITIONS

build = DECOMPOSITIONS.build
STEPS = np.arange(600)
NOISE = np.random.default_rng(0).normal(size=600)
RAIN = np.maximum(NOISE, 0) * 8


def envelope(series):
    """SciPy's spline through SciPy's peaks, which are the middles of flat runs too."""
    peaks, last = find_peaks(series)[0], len(series) - 1
    knots = {peak: series[peak] for peak in peaks}
    knots |= {-peak: series[peak] for peak in peaks[:2]}
    knots |= {2 * last - peak: series[peak] for peak in peaks[-2:]}
    ends = [(0, peaks[0]), (last, peaks[-1])]
    knots |= {end: max(series[end], series[peak]) for end, peak in ends}
    spline = CubicSpline(*zip(*sorted(knots.items()), strict=True), bc_type="natural")
    return spline(np.arange(len(series)))


@pytest.mark.parametrize("size", [12, 40, 41, 300])
@pytest.mark.parametrize("series", [NOISE, RAIN], ids=["noise", "rain"])
def test_one_sift_removes_the_mean_of_the_envelopes(series, size):
    series = series[:size]
    expected = series - (envelope(series) - envelope(-series)) / 2
    assert_allclose(build("emd", imfs=1, sifts=1).whole_series(series)["imf1"], expected, atol=1e-9)


@pytest.mark.filterwarnings("ignore:'where' used without 'out'")
def test_away_from_the_ends_imfs_match_the_emd_package():
    import emd

    series = np.random.default_rng(1).normal(size=3000)
    theirs = emd.sift.sift(series, max_imfs=3, imf_opts={"stop_method": "fixed", "max_iters": 10})
    ours = np.array(list(build("emd", imfs=3).whole_series(series).values())).T
    assert_allclose(ours[1000:2000], theirs[1000:2000], atol=1e-6)


def test_two_tones_and_a_trend_come_apart():
    fast, slow = np.sin(2 * np.pi * STEPS / 11.3), 2 * np.sin(2 * np.pi * STEPS / 70)
    parts = build("emd", imfs=2).whole_series(fast + slow + STEPS / 200)
    for found, expected in zip(parts.values(), [fast, slow, STEPS / 200], strict=True):
        assert_allclose(found[150:450], expected[150:450], atol=0.12)


def test_eemd_is_the_mean_of_noisy_copies_in_opposite_pairs():
    draws = np.random.default_rng(7).normal(0, 0.3 * RAIN.std(), (3, len(RAIN)))[:, ::-1]
    copies = [build("emd").whole_series(RAIN + noise)["imf2"] for noise in [*draws, *-draws]]
    found = build("eemd", copies=6, noise=0.3, random_state=7).whole_series(RAIN)["imf2"]
    assert_allclose(found, np.mean(copies, axis=0), atol=1e-8)


@pytest.mark.parametrize(("name", "settings"), [("emd", {}), ("eemd", {"copies": 4})])
def test_a_causal_value_is_the_last_of_its_window(name, settings):
    method = build(name, window=64, **settings)
    causal = method.causal(RAIN)
    for origin in (63, 158, 159, 599):
        for key, part in method.whole_series(RAIN[origin - 63 : origin + 1]).items():
            assert causal[key][origin] == pytest.approx(part[-1], abs=1e-10)


def test_eemd_depends_on_the_seed_and_not_on_the_cores():
    def imf(jobs, seed):
        with using(jobs):
            return build("eemd", copies=4, random_state=seed).causal(RAIN)["imf1"][63:]

    assert_array_equal(imf(1, 0), imf(3, 0))
    assert not np.allclose(imf(1, 0), imf(1, 1))


@pytest.mark.parametrize("form", ["causal", "whole_series"])
def test_hht_finds_the_amplitude_and_frequency_of_a_tone(form):
    parts = getattr(build("hht"), form)(5 + 3 * np.sin(2 * np.pi * STEPS / 12.3))
    assert_allclose(parts["amplitude1"][150:450], 3, rtol=0.04)
    assert_allclose(parts["frequency1"][150:450], 1 / 12.3, rtol=0.04)


def test_modes_stay_near_the_size_of_the_rain_through_a_dry_season():
    rain = np.r_[RAIN[:200], np.zeros(100)]
    assert np.nanmax(np.abs(list(build("emd").causal(rain).values()))) < rain.max()


def test_a_dry_record_has_no_modes():
    for part in build("hht").causal(np.zeros(100)).values():
        assert_array_equal(part[63:], 0)


def test_a_window_too_long_names_the_longest_that_fits():
    with pytest.raises(InputError, match="window=100"):
        build("emd").check_length(50)
    build("emd", window=100).check_length(50)
