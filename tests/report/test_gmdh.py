import itertools

import numpy as np
import pytest

from hyeto.models.catalog import ESTIMATORS
from hyeto.report.gmdh import gmdh_section
from hyeto.report.html import render
from hyeto.report.page import Page
from hyeto.report.style import styled

NAMES = ["rain_mm[t]", "<script>alert(1)</script>", r"$\frac$", "wind[t-1]", "cloud", "unused"]


def fitted(name):
    X = np.random.default_rng(0).uniform(-1, 1, (600, 6))
    X[:, 5] = 0
    return ESTIMATORS.build(name).fit(X, X[:, 0] * X[:, 1] + X[:, 2] ** 2 + X[:, 3] - X[:, 4])


@pytest.mark.parametrize("name", ["gmdh-combi", "gmdh-emia", "gmdh-neuro-fuzzy", "glssvm"])
@styled()
def test_the_drawing_shows_what_survived_and_no_box_covers_another(name):
    model = fitted(name)
    _, chart, listing = gmdh_section(model, NAMES, "rain", "Day 1").blocks
    assert listing.text.splitlines() == model.equations(NAMES, "rain")
    assert set(chart.data["source"]) & set(NAMES) == set(NAMES[:5])
    figure = chart.draw()
    figure.draw_without_rendering()
    [axes] = figure.axes
    assert len(axes.patches) == len(chart.data)
    assert len(axes.texts) == len(model.network_.neurons)
    boxes = [text.get_bbox_patch().get_window_extent() for text in axes.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_names_stay_text_in_the_page():
    section = gmdh_section(fitted("gmdh-mia"), NAMES, "rain", "Day 1")
    html = render(Page("Report", [], [], [section]))
    assert "&lt;script&gt;alert(1)" in html
    assert "<script>alert" not in html
