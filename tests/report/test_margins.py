"""Whatever a figure holds stays on it, as matplotlib's own measure of the drawn figure has it."""

import io

import numpy as np
import pandas as pd
import pytest
import shapely
from report.made_up import Results

import hyeto
from hyeto.report.page import Chart
from hyeto.report.style import COLUMN, narrow, new_axes, styled


def assert_fits(figure, name=""):
    figure.draw_without_rendering()
    panels, page = [axes.get_tightbbox() for axes in figure.axes], figure.bbox.padded(1)
    keys = [key.get_window_extent() for key in (*figure.legends, *figure.texts)]
    for box in *panels, *keys:
        assert page.contains(*box.p0), name
        assert page.contains(*box.p1), name
    assert not any(key.overlaps(panel) for key in keys for panel in panels), name


@styled()
def test_every_chart_of_a_comparison_fits_at_both_widths():
    results = Results(["Kew"], ["modwt(wavelet=sym4,level=3)+elm(units=35)", "climatology"])
    blocks = [block for section in results.compare_page().sections for block in section.blocks]
    charts = [block for block in blocks if isinstance(block, Chart)]
    assert len(charts) > 12
    for chart in charts:
        assert_fits(figure := chart.draw(), chart.name)
        if figure.get_figwidth() > COLUMN:
            narrow(figure)
            assert_fits(figure, chart.name)


@pytest.mark.parametrize("height", np.arange(1.2, 2.7, 0.1).round(1))
@styled()
def test_ticks_that_change_with_the_margins_are_measured_again(height):
    figure, axes = new_axes(ylabel="mm", height=height)
    axes.set_ylim(0, 17)  # A short axis counts in fives, and a taller one by 2.5.
    assert_fits(figure)


def test_a_users_titles_get_room():
    figure = hyeto.figures.seasonal_cycle(Results().record)
    figure.axes[0].set_title("Kew\nGardens")
    figure.suptitle("Figure 1")
    figure.savefig(io.BytesIO())
    assert_fits(figure)


@styled()
def test_a_map_on_a_phone_leaves_no_blank_band():
    record = Results(["A", "B"], steps=100).record
    places = {"station": ["A", "B"], "lat": [0, 0.1], "lon": [10.2, 11.5]}
    result = hyeto.basin(record, stations=pd.DataFrame(places), boundary=shapely.box(10, 0, 12, 1))
    figure = result.page().sections[0].blocks[0].draw()
    figure.draw_without_rendering()
    narrow(figure)
    assert_fits(figure)
    assert figure.get_tightbbox().height > figure.get_figheight() - 0.3
