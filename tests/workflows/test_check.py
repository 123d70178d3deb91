import numpy as np
import pandas as pd
import pytest

import hyeto
from hyeto.cli import main


def test_the_command_writes_the_record_the_findings_and_the_report(tmp_path, capsys):
    source, out = tmp_path / "farm.csv", tmp_path / "out"
    source.write_text(
        "date,rain_mm,tmax_c\n2020-01-01,1.5,7\n2020-01-02,-999,8\n2020-01-05,0,9\n2020-01-05,0,9\n"
    )
    with pytest.raises(SystemExit) as exit:
        main(["check", str(source), "--out", str(out)])
    assert exit.value.code == 0
    record, findings = pd.read_csv(out / "record.csv"), pd.read_csv(out / "findings.csv")
    assert list(record) == ["station", "date", "rain_mm", "tmax_c"]
    np.testing.assert_array_equal(record["rain_mm"], [1.5, np.nan, np.nan, np.nan, 0])
    assert list(findings) == ["station", "first", "last", "finding", "action"]
    assert findings["finding"].str.contains("-999").any()
    assert findings["finding"].str.contains("duplicate").any()
    gap = findings[findings["finding"].str.startswith("gap")]
    assert gap[["first", "last"]].to_numpy().tolist() == [["2020-01-02", "2020-01-04"]]
    assert "3 of 5 values missing" in capsys.readouterr().out
    assert "3 of 5 values missing" in (out / "report.html").read_text(encoding="utf-8")


def test_only_complete_years_have_totals_and_enter_the_trend():
    dates = pd.date_range("1990-07-01", "2010-12-01", freq="MS")
    rain = pd.Series(50.0 + dates.month + (dates.year - 1990), dates, name="rain_mm")
    rain["2000-03-01"] = np.nan
    result = hyeto.check(rain)
    annual = result.annual.iloc[:, 0]
    assert list(annual.index[annual.isna()]) == [1990, 2000]
    assert annual[1991] == 12 * 51 + 78
    assert result.trends.loc[0, ["n", "slope"]].tolist() == [19, 12]
    assert "rising by about 120 mm a decade" in str(result)


def test_an_extreme_is_reported_and_kept():
    record = hyeto.read(hyeto.example("seattle")).to_frame()
    record.loc[500, "rain_mm"] = 640.0
    result = hyeto.check(record)
    assert result.record["rain_mm"].max() == 640
    assert "needs your attention: suspect value" in result.verdicts[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rain", [[0.0] * 800, [0, 2.5, 1], [3.0, np.nan, 0] * 300])
def test_records_with_little_in_them_still_get_a_report(rain):
    dates = pd.date_range("2020-03-05", periods=len(rain))
    assert "Which months are there" in hyeto.check(pd.Series(rain, dates, name="rain_mm")).html()


def test_a_network_is_listed_in_full_and_charted_in_part():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [list("ABCDE"), pd.date_range("2000", periods=144, freq="MS")], names=["station", "date"]
    )
    result = hyeto.check(pd.DataFrame({"rain_mm": rng.gamma(3, 20, len(rows))}, rows).reset_index())
    titles = [section.title for section in result.page().sections]
    assert [title[0] for title in titles if "in pictures" in title] == ["A"]
    assert list(result.trends["station"]) == list("ABCDE")
