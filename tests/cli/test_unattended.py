"""Runs that nobody watches: stale feeds, bad gauges and the archive."""

import numpy as np
import pandas as pd
import pytest
from synthetic import weather

import hyeto
from hyeto.workflows import forecast

QUICK = ["--model", "climatology", "--lead", 1, "--no-report"]


def network(count, steps=400, step="day"):
    each = {f"g{at}": weather(steps, step, at).set_index("date")["rain_mm"] for at in range(count)}
    return pd.DataFrame(each)


def test_a_forecast_is_archived_and_scored_in_plain_text(run, tmp_path):
    weather(400).to_csv("feed.csv", index=False)
    issued = run("forecast", "feed.csv", *QUICK, "--issued", "1991-01-01", "--archive", "kept")
    scored = run("score", "kept", "feed.csv", "--out", "out")
    assert (issued.status, scored.status) == (0, 0)
    assert "too few to tell" in scored.out
    assert not issued.err + scored.err
    assert "\x1b" not in issued.out + scored.out
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {"hindcast.csv", "scores.csv", "report.html"}


def test_a_stale_feed_fails_and_leaves_nothing(run, tmp_path):
    rain = weather(400)
    rain["date"] = pd.date_range(end=pd.Timestamp.now().normalize(), periods=400)
    rain.loc[395:, "rain_mm"] = np.nan
    rain.to_csv("feed.csv", index=False)
    stale = run("forecast", "feed.csv", *QUICK, "--max-age", 3, "--archive", "kept", "--out", "out")
    assert stale.status == 2
    assert "feed.csv is stale" in stale.err
    assert [path.name for path in tmp_path.iterdir()] == ["feed.csv"]
    assert run("forecast", "feed.csv", *QUICK, "--max-age", 6).status == 0


def test_a_month_is_as_old_as_its_last_day():
    rain, settings = weather(60, "month"), {"model": "climatology", "issued": "1995-01-10"}
    assert len(hyeto.forecast(rain, max_age=10, **settings).forecast) == 3
    with pytest.raises(hyeto.InputError, match="1994-12-31, 10 days ago"):
        hyeto.forecast(rain, max_age=9, **settings)


@pytest.mark.parametrize(
    ("layout", "bad", "cause"),
    [
        ("long", "broken", "line 402: unreadable value 'broken'"),
        ("long", np.nan, "no rain values"),
        ("files", -np.arange(1, 401) / 7, "g1.csv, line 2: impossible negative"),
        ("wide", np.resize([0, 30000.5], 400), "over the world record"),
    ],
)
def test_a_bad_gauge_is_listed_and_the_rest_finish(run, layout, bad, cause):
    rain = network(3).assign(g1=bad)
    long = rain.melt(ignore_index=False, var_name="station", value_name="rain_mm")
    tables = {
        "wide": {"all": rain},
        "long": {"all": long},
        "files": dict([*long.groupby("station")]),
    }
    for name, table in tables[layout].items():
        table.to_csv(f"{name}.csv")
    done = run("forecast", *(f"{name}.csv" for name in tables[layout]), *QUICK, "--out", "out")
    assert done.status == 3
    assert pd.read_csv("out/forecast.csv")["station"].tolist() == ["g0", "g2"]
    [failure] = pd.read_csv("out/failures.csv").itertuples()
    assert failure.station == "g1"
    assert cause in failure.cause


def test_a_bad_piece_of_one_record_is_still_an_error(run):
    rain = weather(900)[["date", "rain_mm"]]
    rain[:300].to_csv("a.csv", index=False)
    rain[300:600].assign(rain_mm="broken").to_csv("b.csv", index=False)
    rain[600:].to_csv("c.csv", index=False)
    done = run("forecast", "a.csv", "b.csv", "c.csv", *QUICK)
    assert done.status == 2
    assert "b.csv, line 2" in done.err


def test_leaving_hindcasts_behind_changes_no_result(monkeypatch):
    rain, settings = network(3, 120, "month"), {"model": "glm", "members": 5, "units": "mm"}
    whole = hyeto.forecast(rain, **settings)
    monkeypatch.setattr(forecast, "MOST_HINDCASTS", 1)
    lean = hyeto.forecast(rain, **settings)
    assert set(lean.hindcast["station"]) == {"g0"}
    for name, table in whole.tables().items():
        pd.testing.assert_frame_equal(lean.tables()[name], table, check_exact=True)
