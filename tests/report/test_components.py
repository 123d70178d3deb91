import numpy as np
import pandas as pd
import pytest

from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.report.components import PERIODS, components_section
from hyeto.report.style import styled, to_bytes

WAVE = 50 + 30 * np.sin(2 * np.pi * np.arange(400) / 12.3)


def section(name, freq="D", series=WAVE, **settings):
    dates = pd.date_range("1990", periods=len(series), freq=freq)
    parts = DECOMPOSITIONS.build(name, **settings).causal(series)
    return components_section(dates, series, parts, "Components")


def panels(chart):
    with styled():
        return chart.draw().axes


def test_the_recent_past_is_stacked_under_the_rain():
    (chart,) = section("modwt", series=np.r_[WAVE, [np.nan] * 300]).blocks
    assert [axes.get_ylabel() for axes in panels(chart)] == ["Rain", "d1", "d2", "d3", "a3"]
    np.testing.assert_array_equal(chart.data["rain_mm"], WAVE[-180:])


def test_the_spectrum_of_a_wave_is_a_band_at_its_period():
    stacked, spectrum = section("hht", "MS").blocks
    assert list(stacked.data)[2:] == ["imf1", "imf2", "imf3", "imf4", "residual"]
    axes = panels(spectrum)[0]
    rows = axes.collections[0].get_array().argmax(axis=0)
    assert np.sqrt(PERIODS[rows] * PERIODS[rows + 1]) == pytest.approx([12.3] * 120, rel=0.1)
    assert b"Period (months)" in to_bytes(axes.figure, "svg")


def test_many_bands_are_cut_to_those_that_vary_most():
    (chart,) = section("wpt", level=4).blocks
    assert len(panels(chart)) == 13
    assert "12 of 16" in chart.caption


def test_a_record_too_short_says_so():
    assert "too short" in section("modwt", series=WAVE[:20]).blocks[0]
