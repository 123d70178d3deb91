import io
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from report.made_up import Results, record_of
from scipy import stats

from hyeto.core.errors import InputError
from hyeto.report import figures, words
from hyeto.report.charts import agreement, calibration, record, residuals
from hyeto.report.charts.axes import date_ticks
from hyeto.report.files import figure_files
from hyeto.report.page import Chart, Page, Section
from hyeto.report.style import BLUE, GREY, new_axes, to_bytes

RESULTS = Results(models=("climatology", "auto", "rf"), steps=2000)


def hindcast_of(observed, point, **columns):
    dates = pd.date_range("2020-01-02", periods=len(observed))
    keys = {"station": "Kew", "model": "m", "lead": 1, "date": dates, "issued": dates.shift(-1)}
    return pd.DataFrame(keys | {"observed_mm": observed, "point_mm": point} | columns)


def test_the_fan_chart_draws_the_recent_rain_and_the_forecasts_ranges():
    measured, outer, _ = figures.fan_chart(RESULTS.record, RESULTS.forecast).axes[0].containers
    assert [bar.get_height() for bar in measured] == list(RESULTS.record.values()[-14:])
    assert [bar.get_y() + bar.get_height() for bar in outer] == pytest.approx(
        RESULTS.forecast["q90"]
    )


def test_on_the_taylor_diagram_the_distance_to_the_star_is_the_centred_error():
    rows = RESULTS.hindcast.query("model == 'rf' and lead == 2").dropna()
    marks = [
        line for line in figures.taylor_diagram(rows).axes[0].lines if len(line.get_xdata()) == 1
    ]
    star, model = (line.get_xydata()[0] for line in marks)
    assert np.hypot(*(model - star)) == pytest.approx(
        np.std(rows["point_mm"] - rows["observed_mm"])
    )
    assert np.hypot(*model) == pytest.approx(np.std(rows["point_mm"]))


def test_reliability_counts_a_wet_day_from_the_threshold_up():
    rows = hindcast_of([0, 1, 0.9, 5, np.nan], 1.0, p_wet=[0.21, 0.29, 1, 0.9, 0.5])
    data = calibration.reliability_diagram(rows, wet_mm=1).data
    np.testing.assert_allclose(data, [[0.25, 0.5, 2], [0.95, 0.5, 2]])


def test_a_calibrated_forecast_has_a_flat_pit_histogram():
    data = calibration.pit_histogram(RESULTS.hindcast, model="climatology").data
    assert stats.chisquare(data["n"]).pvalue > 0.01
    assert data["n"].sum() == 499


def test_error_classes_leave_out_dry_days():
    data = agreement.error_classes(hindcast_of([0, 10, 10, 10, 10], [5, 10.5, 8, 0, 30])).data
    assert data.iloc[0, 1:].tolist() == [0.25, 0.25, 0, 0.25, 0.25]


def test_normal_errors_lie_on_the_qq_line():
    errors = stats.norm.ppf((np.arange(500) + 0.5) / 500, 1, 3)
    data = residuals.qq_plot(hindcast_of(np.full(500, 20.0), 20 + errors[::-1])).data
    np.testing.assert_allclose(data["normal_mm"], data["error_mm"], atol=0.02)


def test_a_month_with_a_gap_is_incomplete_and_out_of_the_seasonal_cycle():
    rain = np.ones(365 + 59)
    rain[:7] = np.nan
    calendar = record.completeness_calendar(record_of(rain)).data
    assert calendar["share_present"][:2].tolist() == [24 / 31, 1]
    cycle = record.seasonal_cycle(record_of(rain)).data
    assert cycle[["mean_mm", "years"]][:2].to_numpy().tolist() == [[31, 1], [28, 2]]


def test_a_networks_completeness_tells_a_gap_from_years_out_of_service():
    rain = np.ones((48, 2))
    rain[:12, 0] = rain[24:36, 0] = rain[45:, 1] = np.nan
    chart = record.network_completeness(record_of(rain, ["late", "early"], "month"))
    assert chart.data["share_present"].tolist() == [0, 1, 0, 1, 1, 1, 1, 0.75]
    cells = chart.draw().axes[0].collections[0].get_array()
    assert cells.tolist() == [[None, 1, 0, 1], [1, 1, 1, 0.75]]


def test_annual_bars_reach_the_totals_from_zero():
    rain = np.repeat([10.0, np.nan, 30.0], 12)
    [axes] = figures.annual_totals(record_of(rain, step="month")).axes
    boxes = [path.get_extents() for path in axes.collections[0].get_paths()]
    drawn = [(box.intervalx.mean(), box.y0, box.y1) for box in boxes]
    np.testing.assert_allclose(drawn, [(1990, 0, 120), (1992, 0, 360)])
    assert axes.get_ylim()[1] > 360


def test_the_leaderboard_is_blue_only_where_the_verdict_claims_skill():
    scores = RESULTS.scores.query("model != 'climatology' and lead == 1").assign(
        skill=[0.2, 0.1],
        skill_low=0.05,
        skill_beyond_smoothing=0.05,
        skill_beyond_smoothing_low=[0.01, -0.01],
    )
    dots = figures.leaderboard(scores).axes[0].collections[-1]
    assert list(map(to_hex, dots.get_facecolor())) == [BLUE, GREY]


def test_an_input_of_no_consequence_has_no_long_bar():
    row = {"station": "Kew", "model": "rf", "input": "rain_mm", "importance": 2e-5}
    assert figures.input_importance(pd.DataFrame([row])).axes[0].get_xlim()[1] >= 0.01


@pytest.mark.parametrize(
    ("days", "first"), [(1, "3\nOct"), (90, "15\nOct"), (400, "Nov\n2016"), (9000, "2020")]
)
def test_every_date_tick_can_be_read_alone(days, first):
    _, axes = new_axes()
    date_ticks(axes, pd.date_range("2016-10-03", periods=days))
    assert axes.get_xticklabels()[0].get_text() == first


def test_the_default_model_is_not_climatology_and_a_wrong_one_lists_the_choices():
    default = residuals.heat_scatter(RESULTS.hindcast).data
    assert default.equals(residuals.heat_scatter(RESULTS.hindcast, model="auto", lead=1).data)
    with pytest.raises(InputError, match="climatology, auto, rf"):
        figures.heat_scatter(RESULTS.hindcast, model="xgb")


@pytest.mark.filterwarnings("error")
def test_names_stay_text_in_figures():
    names = ["$\\frac{1}$", "_hidden", "<b>&", "雨量"]
    results = Results(models=names)
    for figure in figures.skill_by_lead(results.scores), figures.leaderboard(results.scores):
        svg = to_bytes(figure, "svg").decode()
        assert all(name in svg for name in ["$\\frac{1}$", "_hidden", "&lt;b&gt;&amp;", "雨量"])
    # The user's own savefig runs outside hyeto's style.
    figures.leaderboard(results.scores[:9]).savefig(io.BytesIO())


@given(st.text())
def test_any_name_fits_its_label(name):
    lines = words.label(name).split("\n")
    assert len(lines) <= 3
    assert max(map(len, lines)) <= 22


@pytest.mark.parametrize(("format", "mark"), [("pdf", b"%PDF"), ("svg", b"<svg"), ("png", b"PNG")])
def test_files_are_the_same_whatever_the_users_style_which_is_left_alone(format, mark):
    page = Page("", [], [], [Section("", [residuals.heat_scatter(RESULTS.hindcast)])])
    files = figure_files(page, format)
    with mpl.rc_context({"font.size": 20, "savefig.bbox": "tight", "text.usetex": True}):
        before = dict.copy(mpl.rcParams)
        assert figure_files(page, format) == files
        assert dict.copy(mpl.rcParams) == before
    assert mark in files[f"figures/heat-scatter.{format}"][:300]
    assert files["figures/heat-scatter.csv"].startswith(b"date,observed_mm,point_mm")


def test_file_names_are_safe_and_distinct():
    names = ["../../etc", "a/b", "A\\b", "a b-2", "CON", "", "雨" * 200, "雨" * 201]
    charts = [Chart(name, "", Figure, pd.DataFrame({"x": [1]})) for name in names]
    files = figure_files(Page("", [], [], [Section("", charts)]), "svg")
    stems = [name.removeprefix("figures/")[:-4] for name in files if name.endswith(".svg")]
    assert stems == [
        "etc",
        "a-b",
        "a-b-2",
        "a-b-2-2",
        "figure-con",
        "figure",
        "雨" * 40,
        "雨" * 40 + "-2",
    ]


def test_drawing_never_loads_pyplot():
    code = (
        "import sys, hyeto; record = hyeto.read(hyeto.example('wichita'));"
        "assert hyeto.figures.seasonal_cycle(record)._repr_png_();"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
