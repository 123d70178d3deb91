"""The archive, and scoring what is in it."""

import json
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from synthetic import weather

import hyeto
from hyeto.distribution import LEVELS, QUANTILES
from hyeto.forecasting.archive import store as archive
from hyeto.forecasting.archive.store import add, files_of, load

# Format 1 as it was released. Every later version must still read this text.
FORMAT_1 = """{"kind": "forecast", "format": 1, "hyeto": "0.1.0", "written": "2020-03-01T07:00:00Z",
"step": "day", "wet_mm": 1.0, "rows": [{"station": "Åre", "model": "auto", "issued": "2020-03-01",
"lead": 1, "date": "2020-03-02", "mean_mm": 4.0, "point_mm": 4.0, "p_wet": 1.0,
"p_over_mm": {"25": 0.0}, "quantiles_mm": [4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4], "p_dry": 0.0,
"wet_quantiles_mm": [4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,
4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4,4], "tail_excess_mm": 0.0,
"climatology_quantiles_mm": [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1], "climatology_mm": 1.0,
"persistence_mm": 0.0}]}"""

OUTLOOK_1 = """{"kind": "outlook", "format": 1, "hyeto": "0.1.0", "written": "2020-02-20T07:00:00Z",
"rows": [{"station": "Åre", "issued": "2020-02-01", "season": "MA", "year": 2020, "lead": 1,
"base": "1991-2020", "masked": "", "p_below": 0.2, "p_normal": 0.3, "p_above": 0.5,
"lower_mm": 100, "upper_mm": 200, "figures": {"spi": 0.4, "q10": 90, "q90": 400}}]}"""


def gauge(name="Åre", days=5):
    dates = pd.date_range("2020-03-01", periods=days)
    return pd.DataFrame({"station": name, "date": dates, "rain_mm": 5.0})


def stored(folder, days=1, **changes):
    """Write the sample run as issued on each of some days."""
    folder.mkdir(exist_ok=True)
    for day in pd.date_range("2020-03-01", periods=days):
        run = json.loads(FORMAT_1) | {"written": f"{day:%F}T07:00:00Z"}
        run["rows"][0] |= {"issued": f"{day:%F}", "date": f"{day + pd.Timedelta(days=1):%F}"}
        for name, value in changes.items():
            (run if name in run else run["rows"][0])[name] = value
        name = f"forecast-{day:%F}-{len(list(folder.iterdir()))}.json"
        (folder / name).write_text(json.dumps(run))
    return folder


def test_format_1_scores_as_worked_by_hand(tmp_path):
    (tmp_path / "forecast-2020-03-01-a.json").write_text(FORMAT_1, encoding="utf-8")
    result = hyeto.score(tmp_path, gauge())
    row = result.scores.iloc[0]
    # A sure 4 mm misses 5 mm by 1, and a sure climatology of 1 mm misses it by 4.
    expected = {"n": 1, "pinball": 0.5, "crps": 1, "skill": 0.75, "ss_persistence": 1 - 1 / 25}
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert np.isnan(row["skill_low"])
    assert "too few to tell" in result.verdict
    first = ["station", "model", "issued", "lead", "date", "mean_mm", "point_mm", "p_wet"]
    assert list(result.hindcast) == [*first, "p_over_25mm", *QUANTILES, "observed_mm"]
    assert not result.notes


def test_what_was_issued_is_scored_against_the_climatology_of_its_day(tmp_path):
    rain = weather(900).assign(station="A")
    issued = rain["date"][850]
    made = hyeto.forecast(rain, issued=issued, exceed=5, archive=tmp_path).forecast
    rain.loc[851:, "rain_mm"] += 30
    result = hyeto.score(tmp_path, rain)
    pd.testing.assert_frame_equal(result.hindcast[list(made)], made, atol=1e-6, check_dtype=False)
    fell = rain["rain_mm"][851]
    assert result.hindcast["observed_mm"].tolist() == rain["rain_mm"][851:854].tolist()
    near = (rain["date"].dt.day_of_year - rain["date"][851].day_of_year).abs() <= 15
    error = fell - np.quantile(rain["rain_mm"][near & (rain["date"] <= issued)], LEVELS)
    loss = np.maximum(LEVELS * error, (LEVELS - 1) * error).mean()
    assert result.forecasts.hindcast["climatology_pinball_mm"][0] == pytest.approx(loss, abs=1e-5)
    assert "after the rain had fallen" in result.summary()


@pytest.mark.parametrize(("days", "said"), [(59, "too few to tell"), (60, "Better than clim")])
def test_a_verdict_waits_for_enough_forecasts(tmp_path, days, said):
    result = hyeto.score(stored(tmp_path, days), gauge(days=70))
    assert said in result.verdict
    assert said in result.html()


def test_rain_that_has_not_fallen_is_not_scored(tmp_path):
    rain = gauge(days=4)
    rain.loc[2, "rain_mm"] = np.nan
    result = hyeto.score(stored(tmp_path, 5), rain)
    assert result.hindcast["observed_mm"].notna().tolist() == [True, False, True, False, False]
    assert result.scores["n"].tolist() == [2]
    nothing = hyeto.score(tmp_path, gauge().assign(date=pd.date_range("2019-01-01", periods=5)))
    assert nothing.scores["n"].tolist() == [0]
    assert "too few to tell" in nothing.html()


def test_a_second_issue_cannot_replace_the_first(tmp_path):
    stored(tmp_path, written="2020-03-05T00:00:00Z", point_mm=5.0)
    result = hyeto.score(stored(tmp_path), gauge())
    assert result.hindcast["point_mm"].tolist() == [4.0]
    assert "Only the first issue" in result.notes[0]


def test_runs_at_the_same_instant_lose_nothing_and_change_nothing(tmp_path):
    run = msgspec.json.decode(FORMAT_1, type=archive.ForecastRun)
    first = add(tmp_path / "new", run)
    before = first.stat().st_ino, first.stat().st_mtime_ns
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, [tmp_path / "new"] * 24, [run] * 24))
    assert [load(path) for path in files_of(tmp_path)] == [run] * 25
    assert len(list(first.parent.iterdir())) == 25
    assert (first.stat().st_ino, first.stat().st_mtime_ns) == before


def test_a_damaged_file_is_listed_and_a_newer_format_refused(tmp_path):
    (stored(tmp_path, 2) / "forecast-cut.json").write_text(FORMAT_1[:200])
    result = hyeto.score(tmp_path, gauge())
    assert result.scores["n"].tolist() == [2]
    assert "forecast-cut.json cannot be read" in result.failures["cause"].item()
    with pytest.raises(hyeto.InputError, match=r"format 2.*Upgrade"):
        hyeto.score(stored(tmp_path, format=2), gauge())


def test_stations_are_matched_by_name_and_a_lone_one_by_itself(tmp_path):
    renamed = hyeto.score(stored(tmp_path), gauge("export"))
    assert renamed.scores[["station", "n"]].to_numpy().tolist() == [["Åre", 1]]
    assert "taken to be 'Åre'" in renamed.notes[0]
    stored(tmp_path, station="Bro")
    assert "not scored: 'Bro'" in hyeto.score(tmp_path, gauge()).notes[0]
    both = hyeto.score(tmp_path, pd.concat([gauge(), gauge("Bro")]))
    assert "Bro: The rain is known for 1 forecast" in both.html()
    with pytest.raises(hyeto.InputError, match="but the record has 'export'"):
        hyeto.score(tmp_path, gauge("export"))


def test_monthly_forecasts_are_scored_on_whole_months_of_daily_rain(tmp_path):
    stored(tmp_path, step="month", date="2020-04-01")
    assert hyeto.score(tmp_path, gauge(days=61)).hindcast["observed_mm"].item() == 150
    assert hyeto.score(tmp_path, gauge(days=60)).scores["n"].item() == 0
    assert "--step month" in hyeto.score(stored(tmp_path), gauge(days=61)).notes[0]
    assert hyeto.score(tmp_path, gauge(days=61), step="month").scores["n"].item() == 1


def test_one_threshold_of_rain_serves_every_run(tmp_path):
    stored(stored(tmp_path), issued="2020-03-01", model="other", wet_mm=4.5, p_wet=0.0)
    result = hyeto.score(tmp_path, gauge())
    assert result.hindcast["p_wet"].tolist() == [0, 0]
    assert result.verdicts[1].startswith("other: ")


def test_an_empty_or_unwritable_archive_is_refused(tmp_path):
    with pytest.raises(hyeto.InputError, match="holds no forecasts"):
        hyeto.score(tmp_path, gauge())
    (tmp_path / "file").touch()
    with pytest.raises(hyeto.InputError, match="another --archive"):
        hyeto.forecast("never read.csv", archive=tmp_path / "file")


def test_an_outlook_of_format_1_scores_as_worked_by_hand(tmp_path):
    (tmp_path / "outlook-2020-02-01-a.json").write_text(OUTLOOK_1, encoding="utf-8")
    result = hyeto.score(tmp_path, gauge(days=61))
    assert result.hindcast["observed_mm"].item() == 305
    assert result.scores["rpss"].item() == pytest.approx(1 - (0.2**2 + 0.5**2) / (5 / 9))
    assert "too few to tell" in result.summary()
    assert hyeto.score(tmp_path, gauge(days=60)).scores["n"].item() == 0
    both = hyeto.score(stored(tmp_path), gauge(days=61))
    assert list(both.tables()) == ["hindcast", "scores", "outlook_hindcast", "outlook_scores"]
    assert "Seasonal outlooks" in both.html()
    both.write(tmp_path / "out", report=False)
    result.write(tmp_path / "out", report=False)
    assert not (tmp_path / "out" / "outlook_scores.csv").exists()


def test_ten_years_of_outlooks_get_a_verdict(tmp_path):
    rain = weather(300, "month")[["date", "rain_mm"]]
    made = [
        hyeto.outlook(rain, "OND", issued=f"{year}-09-30", archive=tmp_path).outlook
        for year in range(2005, 2015)
    ]
    made, result = pd.concat(made, ignore_index=True), hyeto.score(tmp_path, rain)
    pd.testing.assert_frame_equal(result.hindcast[list(made)], made, atol=1e-6, check_dtype=False)
    autumn = rain[rain["date"].dt.month >= 10].groupby(rain["date"].dt.year)["rain_mm"].sum()
    np.testing.assert_allclose(result.hindcast["observed_mm"], autumn.loc[2005:])
    assert "No better than climatology" in result.html()
    with pytest.raises(hyeto.InputError, match="is stale"):
        hyeto.outlook(rain, max_age=45)


def test_smoothing_a_short_climatology_is_not_called_skill(tmp_path):
    rain = weather(400, "month", signal=0)[["date", "rain_mm"]]
    hyeto.forecast(rain[:96], lead=12, archive=tmp_path / "once")
    run = load(files_of(tmp_path / "once")[0])
    # Eight years give the same forecast and references for each month of the next 25.
    for years in range(25):
        rows = [
            replace(row, issued=later(row.issued, years, row.lead - 1), date=later(row.date, years))
            for row in run.rows
        ]
        add(tmp_path / "all", replace(run, rows=[replace(row, lead=1) for row in rows]))
    result = hyeto.score(tmp_path / "all", rain)
    assert result.scores["skill_low"].item() > 0
    assert result.verdict.startswith("No better") and "smoothing" in result.verdict


def later(date, years, months=0):
    return (date + pd.DateOffset(years=years, months=months)).date()


def test_runs_give_the_same_tables_in_any_batches(tmp_path, monkeypatch):
    stored(stored(tmp_path, 5), 2, model="other", wet_mm=4.5, p_wet=0.0, p_over_mm={"5": 0.5})
    together = hyeto.score(tmp_path, gauge())
    monkeypatch.setattr("hyeto.forecasting.archive.reading._ROWS_AT_ONCE", 1)
    apart = hyeto.score(tmp_path, gauge())
    pd.testing.assert_frame_equal(apart.hindcast, together.hindcast)
    assert together.hindcast["p_wet"].eq(1).all()
