"""What every decomposition promises."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from hyeto.decompose.catalog import DECOMPOSITIONS

every_name = pytest.mark.parametrize("name", DECOMPOSITIONS)


def build(name, **settings):
    return DECOMPOSITIONS.build(name, **settings, **({"copies": 4} if name == "eemd" else {}))


def rain(seed, steps=220, missing=0.0):
    rng = np.random.default_rng(seed)
    values = rng.gamma(0.7, 8, steps) * (rng.random(steps) < 0.4)
    return np.where(rng.random(steps) < missing, np.nan, values)


def table(parts):
    return np.array(list(parts.values()))


@every_name
@given(
    seed=st.integers(0, 999),
    seen=st.integers(0, 220),
    missing=st.sampled_from([0, 0.05, 0.7]),
    mode=st.sampled_from(["inputs", "sum"]),
)
def test_later_data_change_no_bit(name, seed, seen, missing, mode):
    method, series = build(name, mode=mode), rain(seed, missing=missing)
    expected = table(method.causal(series[:seen]))
    for later in (series[seen : seen + 1], 100 * rain(seed + 1, 77, 0.2)):
        assert_array_equal(table(method.causal(np.r_[series[:seen], later]))[:, :seen], expected)


@every_name
def test_the_whole_series_form_reads_the_future_under_the_same_names(name):
    method, series = build(name), rain(0)
    before, after = method.whole_series(series), method.whole_series(np.r_[series[:149], 90.0])
    assert list(before) == list(method.causal(series))
    assert not np.allclose(table(before)[:, 148], table(after)[:, 148])


@every_name
@given(seed=st.integers(0, 999), steps=st.integers(0, 150), missing=st.sampled_from([0, 0.2, 1]))
def test_components_add_up_at_any_length(name, seed, steps, missing):
    method, series = build(name, mode="sum"), rain(seed, steps, missing)
    assert_allclose(sum(method.whole_series(series).values()), series, atol=1e-9)
    start = np.isnan(series).cumprod().sum() + method.history - 1
    assert_allclose(sum(method.causal(series).values())[start:], series[start:], atol=1e-9)


@every_name
def test_a_gap_costs_its_own_rows_and_is_not_a_dry_spell(name):
    method, series = build(name), rain(0)
    series[[0, 1, 100, 150, 151, 152]] = np.nan
    parts = table(method.causal(series))
    lost = np.isnan(series) | (np.arange(220) < 2 + method.history - 1)
    assert_array_equal(np.isnan(parts), np.tile(lost, (len(parts), 1)))
    series[100] = 0
    assert not np.allclose(table(method.causal(series))[:, 101], parts[:, 101])


@every_name
def test_defaults_leave_most_of_a_thirty_year_monthly_record(name):
    method = build(name)
    method.check_length(360 // 4)
    assert np.isfinite(table(method.causal(rain(0, 360)))).all(axis=0).mean() > 0.8


@every_name
@pytest.mark.parametrize("share", [0, 1])
def test_the_corners_of_the_search_space_are_valid_and_hashable(name, share):
    settings = {key: values.at(share) for key, values in DECOMPOSITIONS[name].space.items()}
    assert len({build(name, **settings), build(name, **settings)}) == 1
