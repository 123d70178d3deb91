import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.linear_model import Ridge

import hyeto
from hyeto.cli import main
from hyeto.records.climate.calendars import Timeline
from hyeto.report.charts.downscaling import design_storms


def world(first=1970, years=12, calendar="standard", seed=0, moister=0.0, bias=0.0):
    """Return fields, and the rain that their humidity brings. `bias` is the model's own error."""
    timeline = Timeline(
        calendar, (first - 1970) * 360, years * (360 if calendar == "360_day" else 365)
    )
    rng = np.random.default_rng(seed)
    humidity, wind, luck = lfilter([0.87], [1, -0.5], rng.standard_normal((3, timeline.size)))
    humidity += moister
    rain = 6 * np.maximum(0.8 * humidity + 0.6 * luck, 0) ** 1.5
    fields = {"humidity": 60 + bias + (10 + bias) * humidity, "wind": wind}
    return pd.DataFrame({"date": timeline.labels, "rain_mm": rain.round(1), **fields})


def climate_model(first=1970, **settings):
    return world(first, calendar="360_day", bias=5, **settings).drop(columns="rain_mm")


OBSERVED = world()
PAST, FUTURE = climate_model(seed=1), climate_model(2070, seed=1, moister=0.3)
RUNS = {"historical": PAST, "future": FUTURE}


def downscale(model="glm", source=OBSERVED, **options):
    options = {"guidance": OBSERVED, "test_from": 1979, "members": 4} | options
    return hyeto.downscale(source, model, **options)


@pytest.mark.parametrize("model", [None, "sdsm(period=year)", "linear", Ridge()])
def test_any_model_gives_real_weather_and_the_true_change(model):
    result = downscale(model, **RUNS)
    truth = [world(calendar="360_day", seed=1, moister=x)["rain_mm"].mean() for x in (0.3, 0)]
    climate = result.climate.set_index("statistic").loc[["mean_mm", "wet_share", "dry_spell_days"]]
    assert result.scores["skill_low"][0] > 0.2
    np.testing.assert_allclose(climate["downscaled"], climate["observed"], rtol=0.15)
    assert result.change["change"][0] == pytest.approx(truth[0] / truth[1] - 1, abs=0.15)
    assert "being the observed rain: 'rain_mm'" in " ".join(result.notes)


def test_the_test_years_rain_does_not_reach_their_series():
    other = OBSERVED.assign(rain_mm=OBSERVED["rain_mm"].mask(OBSERVED["date"] >= "1979", 0.0))
    fields = OBSERVED.drop(columns="rain_mm")
    first, second = (downscale(None, each, guidance=fields) for each in (OBSERVED, other))
    pd.testing.assert_frame_equal(first.downscaled, second.downscaled)


def test_a_future_like_the_past_has_no_change():
    result = downscale(historical=PAST, future=PAST)
    assert result.change["change"].abs().max() == 0
    assert result.extremes["change_factor"].dropna().eq(1).all()


def test_stations_share_their_weather_and_a_short_one_fails_alone():
    rain = OBSERVED.set_index("date")["rain_mm"]
    network = pd.DataFrame({"a": rain, "b": (rain * 1.5).round(1), "new": rain[-1200:]})
    result = downscale(source=network, guidance=OBSERVED.drop(columns="rain_mm"))
    series = result.downscaled.pivot(index=["date", "member"], columns="station", values="rain_mm")
    assert series["a"].corr(series["b"]) > 0.95
    assert result.failures["station"].tolist() == ["new"]


@pytest.mark.parametrize("model", ["glm", "quantile-mapping"])
def test_a_monthly_record_gives_monthly_totals(model):
    runs = {
        "historical": world(seed=1, calendar="360_day"),
        "future": world(2070, calendar="360_day"),
    }
    fields = ["humidity"]
    result = downscale(model, step="month", field=fields, **runs)
    future = result.downscaled.query("run == 'future'")
    assert future["date"].iloc[-1] == "2081-12-01"
    assert future["rain_mm"].mean() == pytest.approx(30.4 * OBSERVED["rain_mm"].mean(), rel=0.2)
    assert result.extremes.empty


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"future": FUTURE}, "--future needs --historical"),
        (RUNS | {"future": FUTURE.drop(columns="wind")}, "'wind' is missing"),
        (RUNS | {"future": FUTURE.assign(humidity=FUTURE["humidity"] / 100)}, "'humidity'.*units"),
        (RUNS | {"period": "2020-2050"}, "outside --period"),
        (RUNS | {"period": "2041-2070"}, r"covers 2070-20\d\d, .* only 1 of those years"),
        ({"field": "wnd"}, "Choose --field from 'humidity', 'wind'"),
        (RUNS | {"period": "soon"}, "2041-2070"),
        ({"historical": FUTURE}, "over the observed years"),
        ({"guidance": PAST}, "free-running"),
        ({"guidance": world(2000)}, "for the observed dates"),
        ({"members": 9000}, "limit"),
        ({"model": "modwt+elm"}, "gauge's own rain"),
        ({"model": "sdms"}, "Did you mean sdsm"),
        ({"model": "quantile-mapping", "historical": PAST}, "'pr' is missing"),
        ({"model": "quantile-mapping", "historical": PAST.assign(pr=2e-5)}, "right units"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(hyeto.InputError, match=cause):
        downscale(**RUNS | options if "members" in options else options)


def test_the_command_maps_several_models_and_shows_their_spread(tmp_path, capsys):
    OBSERVED.to_csv(tmp_path / "gauge.csv", index=False)
    arguments = ["downscale", tmp_path / "gauge.csv", "--out", tmp_path / "out"]
    for name, factor in ("dry", 0.9), ("wet", 1.3):
        past = world(calendar="360_day", seed=len(arguments))
        future = past.assign(date=FUTURE["date"], rain_mm=past["rain_mm"] * factor)
        for role, run in ("historical", past), ("future", future):
            run.to_csv(tmp_path / f"{name}_{role}.csv", index=False)
            arguments += [f"--{role}", tmp_path / f"{name}_{role}.csv"]
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, arguments)))
    assert "shorter than a day" in capsys.readouterr().out
    series, change, extremes = (
        pd.read_csv(tmp_path / "out" / f"{name}.csv")
        for name in ("downscaled", "change", "extremes")
    )
    assert list(series) == ["station", "run", "date", "member", "rain_mm"]
    assert "2070-02-30" in set(series["date"])
    year = change.query("month == 0")
    np.testing.assert_allclose(year["change"], [-0.1, 0.3], atol=0.01)
    np.testing.assert_allclose(year["model_spread"], np.std([-0.1, 0.3], ddof=1), atol=0.01)
    np.testing.assert_allclose(
        extremes.query("run == 'wet_future'")["change_factor"], 1.3, atol=0.03
    )
    assert "Spread of models" in (tmp_path / "out" / "report.html").read_text()


def test_blogsville_reaches_its_skill_with_real_spells(shared_data):
    folder = shared_data / "downscaling"
    past = folder / "blogsville_gcm_1961_1990_360day.csv"
    result = hyeto.downscale(
        folder / "blogsville_obs_ncep_1961_1990.csv", historical=past, test_from=1981
    )
    climate = result.climate.set_index("statistic").loc[["mean_mm", "q99_mm", "dry_spell_days"]]
    assert 0.17 < result.scores["skill"][0] < 0.25
    np.testing.assert_allclose(climate["downscaled"], climate["observed"], rtol=0.1)


def test_the_monthly_mean_of_the_observed_rain_is_no_guidance():
    guidance = OBSERVED.assign(copy=OBSERVED["rain_mm"] * 2)
    result = downscale(guidance=guidance, step="month")
    assert "being the observed rain: 'rain_mm', 'copy'" in " ".join(result.notes)
    assert "Fields used: humidity, wind." in result.notes


def test_smoothing_a_short_climatology_is_not_called_skill():
    rain, noise = world(years=40)[["date", "rain_mm"]], world(years=40, seed=5)[["date", "wind"]]
    result = downscale(source=rain, guidance=noise, step="month", test_from=1977)
    assert result.scores["skill_low"][0] > 0
    assert result.verdict.startswith("No better") and "smoothing" in result.verdict


def test_a_future_like_the_past_is_drawn_on_the_observed_storms():
    extremes = downscale(historical=PAST, future=PAST).extremes
    drawn = design_storms(extremes).data.groupby("run")["drawn_mm"].agg(list)
    np.testing.assert_allclose(drawn["future"], drawn["observed"])
    assert set(drawn.index) == {"observed", "future"}


def test_a_record_too_short_for_design_storms_still_has_its_report():
    short = OBSERVED[OBSERVED["date"] < "1975"]
    result = downscale(source=short, test_from=1974, **RUNS)
    assert set(result.extremes["run"]) == {"future"}
    assert "There are no design storms" in result.html()


def test_the_default_members_give_way_to_the_limit_on_rows(monkeypatch):
    monkeypatch.setattr("hyeto.workflows.downscale.MAX_ROWS", 7000)
    result = downscale(members=None)
    assert result.downscaled["member"].max() == 7000 // result.downscaled["date"].nunique() == 6


def test_a_station_without_model_rain_fails_alone_and_one_without_a_test_says_so():
    rain = OBSERVED.set_index("date")["rain_mm"]
    network = pd.DataFrame({"a": rain, "closed": rain[:3000], "sea": rain})
    model = world(calendar="360_day", seed=1).set_index("date")["rain_mm"]
    past = pd.DataFrame({"a": model, "closed": model, "sea": np.nan}).reset_index()
    result = hyeto.downscale(network, historical=past, test_from=1979)
    assert result.failures["station"].tolist() == ["sea"]
    assert "closed: The held-out years have no wet day on record" in result.html()


def test_a_short_test_gives_no_verdict():
    assert downscale(test_from="1981-12-01").verdict.startswith("Too few days")
