import re

import numpy as np
import pandas as pd
import pytest
from report.made_up import Results

import hyeto
from hyeto.report import terminal, words
from hyeto.report.html import render
from hyeto.report.page import Chart, Listing, Page, Section, Table

pytestmark = pytest.mark.filterwarnings("error")


def blocks_of(page, kind):
    return [b for section in page.sections for b in section.blocks if isinstance(b, kind)]


def test_the_forecast_page_is_small_offline_and_the_same_each_time():
    results = Results(steps=14_600)
    html = render(results.forecast_page())
    assert html == render(results.forecast_page())
    assert len(html) < 250_000
    assert html.count("<img") == 5
    assert set(re.findall(r'(?:src|srcset|href)="(\w*)', html)) == {"data"}


def test_the_forecast_table_gives_each_lead_and_threshold():
    results = Results(leads=2)
    numbers = {"p_wet": [0.314, 0.999], "q10": 0.0, "q50": [0.04, 12.4], "q90": [5.26, 40.0]}
    results.forecast = results.forecast.assign(**numbers, mean_mm=2.0, **{"p_over_2.5mm": 0.001})
    table = blocks_of(results.forecast_page(), Table)[0].data
    assert table.columns[-1] == "Chance of over 2.5 mm"
    assert table.to_numpy().tolist() == [
        ["Tue 5 Feb", "31%", "0", "2.0", "0 to 5.3", "<1%"],
        ["Wed 6 Feb", ">99%", "12", "2.0", "0 to 40", "<1%"],
    ]


def test_a_record_too_short_to_test_says_so():
    results = Results(steps=8)
    results.hindcast, results.importance = results.hindcast[:0], pd.DataFrame()
    results.scores[["skill", "skill_low", "skill_high"]] = np.nan
    assert "too short to test" in render(results.forecast_page())
    assert "no readings to score" in render(results.compare_page())


def test_all_dry_test_years_and_missing_scores_can_be_drawn():
    results = Results(models=("rf", "climatology"), leads=1)
    results.hindcast[["observed_mm", "point_mm", "p_wet", "q10", "q90"]] = 0.0
    results.scores.iloc[:, 3:] = np.nan
    assert ">nan<" not in render(results.compare_page())


def test_a_network_lists_every_station_and_charts_the_first_few():
    page = Results([f"S{n}" for n in range(40)], step="month", steps=120).forecast_page()
    assert len(blocks_of(page, Table)[0].data) == 40
    assert {chart.name.rpartition("-")[2] for chart in blocks_of(page, Chart)} == {"S0", "S1", "S2"}
    assert any("first 3 of 40 stations" in text for text in blocks_of(page, str))


def test_the_leader_is_set_against_each_model_whichever_way_the_pair_was_tested():
    page = Results(models=("auto", "rf", "climatology")).compare_page()
    leaderboard, differences = (table.data for table in blocks_of(page, Table)[:2])
    assert list(leaderboard["Model"]) == ["auto", "rf", "climatology"]
    assert list(differences["The leader is"]) == ["Better", "Better"]


def test_a_gain_that_is_only_smoothing_is_explained_under_the_leaderboard():
    results = Results(models=("auto", "climatology"))
    assert "smoothing" not in blocks_of(results.compare_page(), Table)[0].caption
    results.scores = results.scores.assign(
        skill_low=0.01, skill_beyond_smoothing=0.01, skill_beyond_smoothing_low=-0.01
    )
    table = blocks_of(results.compare_page(), Table)[0]
    assert table.data["Beats climatology?"][0] == "No"
    assert "smoothing" in table.caption


def test_the_check_of_a_large_network_charts_it_whole_and_one_station():
    page = hyeto.check(Results(list("ABCD"), step="month", steps=36).record).page()
    network, *own = (chart.name for chart in blocks_of(page, Chart))
    assert network == "network-completeness"
    assert {name.rpartition("-")[2] for name in own} == {"A"}


def test_dates_sort_by_time_and_blanks_last():
    dates = ["1 Feb 2020", "10 Jan 2020", "2 Jan 2020", "31 Dec 2019"]
    data = pd.DataFrame({"First": dates, "Total": ["1,000", words.MISSING, words.number(-2), "5"]})
    html = render(Page("", [], [], [Section("", [Table("", data, sortable=True)])]))
    places = re.findall(r'<tr style="--by1:(\d);--by2:(\d)', html)
    assert places == [("4", "1"), ("3", "4"), ("2", "3"), ("1", "2")]


def test_a_long_list_of_stations_says_that_it_is_cut_short():
    lines = terminal.station_table({"Station": range(63)}).splitlines()
    assert [line.strip() for line in lines[-2:]] == ["59", "... and 3 more."]


def test_a_networks_report_opens_with_the_verdict_on_all_its_stations():
    results = Results(list("ABC"), ("auto", "climatology"), leads=1)
    auto = results.scores["model"] == "auto"
    results.scores.loc[auto, ["skill", "skill_low"]] = [[0.1, 0.05], [0.06, 0.01], [-0.01, -0.1]]
    for page in results.forecast_page(), results.compare_page():
        assert page.verdicts[0] == (
            "auto is clearly better than climatology at 2 of 3 stations, 1 day ahead. "
            "Its mean skill is 5.0%."
        )


def test_every_kind_of_text_is_escaped():
    text = '"><script>x</script>'
    blocks = [
        text,
        Table(text, pd.DataFrame({n * text: [text] for n in (1, 2, 3)})),
        Listing(text, text),
    ]
    html = render(Page(text, [text] * 9, [text], [Section(text, blocks)], text))
    assert "<script" not in html
    assert "&lt;script&gt;x" in html
