from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from synthetic import weather

import hyeto
from hyeto.cli import main
from hyeto.core import progress
from hyeto.core.errors import InputError
from hyeto.features.history import History
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe
from hyeto.forecasting.shuffling import dealt, fold_hindcast, folds_of, rmse_on
from hyeto.forecasting.tuning.task import Task
from hyeto.optimize.bat import Bat
from hyeto.report.charts.studies import protocol_bars, rmse_map
from hyeto.report.page import Chart
from hyeto.report.study_words import estimate
from hyeto.workflows import study as workflow
from hyeto.workflows.studies import bat, leaks
from hyeto.workflows.studies import orca as orca_study
from hyeto.workflows.studies.records import end_to_end

SMALL = {"budget": 5, "repeats": 2, "jobs": 1}


def score(result, metric="nse", **wanted):
    rows = result.scores[result.scores["lead"] == result.scores["lead"].min()]
    for column, value in wanted.items():
        rows = rows[rows[column] == value]
    return rows[metric].iloc[0]


def verdict(result, claim):
    return result.claims.set_index("claim").loc[claim, "verdict"]


def network(steps, step, count=3):
    frames = [weather(steps, step, seed=n).assign(station=f"g{n}") for n in range(count)]
    return pd.concat(frames, ignore_index=True)


def charts_of(result):
    blocks = [block for section in result.page().sections for block in section.blocks]
    return {block.name: block for block in blocks if isinstance(block, Chart)}


@pytest.fixture(scope="module")
def orca():
    return hyeto.study("orca", weather(200, "month"), ["elm", "linear"], optimizer="opa", **SMALL)


def test_the_honest_rows_are_those_of_compare(orca):
    alone = hyeto.compare(weather(200, "month")[["date", "rain_mm"]], "elm", lags=12, jobs=1)
    assert score(orca, model="elm", protocol="causal") == pytest.approx(alone.scores["nse"][0])
    shuffled = {"shuffled-folds", "picked-on-folds"}
    assert set(orca.scores["protocol"]) == {"causal", "climatology", "reported", *shuffled}
    assert verdict(orca, "elm reaches an NSE of 0.96") == "contradicted"
    assert "opa beats random" in set(orca.claims["claim"])


def test_orca_splits_the_uncertainty_and_issues_nothing(orca, tmp_path):
    assert orca.tables()["anova"]["share_of_forecasts"].sum() == pytest.approx(1)
    replace(orca, others={"settings": orca.claims}).write(tmp_path, report=False)
    orca.write(tmp_path, report=False)
    written = {path.stem for path in tmp_path.iterdir()}
    assert written == {"scores", "claims", "anova", "folds", "trials", "cost"}
    assert (orca.tables()["cost"]["fit_s"] > 0).all()
    assert "shuffled-folds (leaky)" in orca.summary()


def test_the_report_draws_its_own_figures(orca):
    charts = charts_of(orca)
    for chart in charts["protocols"], charts["anova"]:
        assert len(chart.draw().axes[0].patches) == len(chart.data)
    assert [len(axes.lines) for axes in charts["score-by-folds"].draw().axes] == [3, 3]


def test_the_search_on_folds_gains_there_and_never_sees_the_test_years(orca):
    rain = weather(200, "month")
    rain.loc[150:, "rain_mm"] = rain["rain_mm"][:149:-1].to_numpy()
    other = hyeto.study("orca", rain, "elm", optimizer="opa", budget=5, repeats=1, jobs=1)
    before, after = (
        each.others["folds"].set_index(["scored_on", "model", "folds"])["rmse"]
        for each in (orca, other)
    )
    leaky = before["shuffled folds"]
    assert (leaky["elm, picked on folds"] <= leaky["elm"]).all()
    assert list(leaky["elm"].index) == [2, 5, 10]
    pd.testing.assert_series_equal(leaky, after["shuffled folds"])
    assert (before["test years"] != after["test years"]).all()
    assert "no claim on opa, which ran once" in other.summary()
    assert "There is no ANOVA" in other.summary()


def test_a_bar_that_is_cut_off_is_marked():
    protocols = ["causal", "whole-series-run-causally"]
    means = pd.DataFrame({"model": "m", "protocol": protocols, "score": [0.2, -3], "stations": 1})
    chart = protocol_bars(means, "NSE")
    axes = chart.draw().axes[0]
    assert axes.lines[0].get_xydata().tolist() == [[-0.5, 1]]
    assert axes.get_xlim()[1] == 1
    assert "arrow" in chart.caption
    assert "Light blue" in chart.caption


def test_a_basin_is_mapped_by_its_gauges_cells(tmp_path):
    basin = tmp_path / "basin.geojson"
    basin.write_text(shapely.to_geojson(shapely.box(0, 40, 1, 41)))
    places = {"station": ["g0", "g1", "g2"], "longitude": [0.2, 0.8, 3], "latitude": 40.5}
    rain, given = network(120, "month"), {"stations": pd.DataFrame(places), "boundary": basin}
    small = {"optimizer": "opa", "budget": 1, "repeats": 2, "jobs": 1}
    result = hyeto.study("orca", rain, "linear", **given, **small)
    assert result.record.stations == ["basin"]
    assert "Thiessen" in result.summary()
    assert "predictors" not in result.summary()
    assert result.mapped.outlines["g0"].area == pytest.approx(0.5, abs=0.01)

    charts = charts_of(result)
    drawn = charts["map-rmse-by-optimizer"].data.set_index("station")
    assert set(drawn.index) == {"g0", "g1"}
    assert list(drawn.columns[2:]) == ["opa", "random"]
    alone = hyeto.compare(result.mapped, "linear", lags=12, lead=1, jobs=1).hindcast
    alone = alone.query("station == 'g1' and model == 'linear'").dropna()
    expected = np.sqrt(np.mean((alone["point_mm"] - alone["observed_mm"]) ** 2))
    assert drawn.loc["g1", "opa"] == pytest.approx(expected)
    wild = result.others["places"].assign(rmse=40.0)
    wild.loc[0, "rmse"] = 900
    assert "darkest colour is 120 mm or more" in rmse_map(result.mapped, wild).caption
    assert charts["map-nse-by-lead"].data.columns[-1] == "7 months ahead"
    assert len(charts["map-nse-by-lead"].draw().axes[3].collections[0].get_paths()) == 2


def test_a_stopped_study_resumes_its_searches(tmp_path, monkeypatch):
    def run():
        small = {"optimizer": "opa", "budget": 3, "repeats": 1, "jobs": 1}
        return hyeto.study("orca", weather(120, "month"), "linear", checkpoint=tmp_path, **small)

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(orca_study, "_map_the_winners", stop)
        run()
    monkeypatch.setattr(Task, "fitness", stop)
    monkeypatch.setattr(leaks, "rmse_on", stop)
    result = run()
    assert result.others["trials"]["fitness"].notna().sum() == 3
    result.write(tmp_path, report=False)
    assert not list(tmp_path.glob("unfinished-*"))


def test_whale_finds_the_input_that_matters():
    rain = weather(1100, signal=0.9)
    result = hyeto.study("whale", rain, "linear", optimizer="woa", **SMALL)
    assert "pressure" in result.parts["Choice of inputs"].decision.best.inputs
    assert verdict(result, "linear beats climatology") == "held"
    known = result.parts["Models"].hindcast.query("model == 'linear'").dropna()
    wet = known["observed_mm"] >= 1
    expected = 1 - ((known["p_wet"] - wet) ** 2).mean() / wet.var(ddof=0)
    assert score(result, "wet_nse", part="Models", protocol="causal") == pytest.approx(expected)
    assert score(result, "n", protocol="shuffled-rows") == 220
    by_date = score(result, "wet_nse", protocol="rows-by-date")
    assert by_date == pytest.approx(expected, abs=0.03)
    assert "one table" not in result.summary().lower()


def test_whale_on_months_scores_amounts_and_leaves_the_papers_score_out():
    rain, bars = network(150, "month", count=2)[["station", "date", "rain_mm"]], []
    with progress.showing(lambda items, description, _: bars.append(description) or items):
        small = {"optimizer": ["woa", "pso"], "budget": 2, "repeats": 1, "jobs": 1}
        result = hyeto.study("whale", rain, "linear", **small)
    assert any(bar.startswith("Testing: ") for bar in bars)
    assert "reported" not in set(result.scores["protocol"])
    assert not result.claims["claim"].str.contains("reaches").any()
    errors = result.parts["Models"].scores.groupby("model")["mse"].sum()
    saved = result.claims.set_index("claim").loc["linear beats climatology", "estimate"]
    assert saved == pytest.approx(1 - errors["linear"] / errors["climatology"])
    said = "paper scored days", "record has none", "ran at g0 alone", "Of 2 claims tested"
    for text in *said, "4 more could not be tested", "raise --repeats", "only one run":
        assert text in result.summary()


def test_stations_laid_end_to_end_keep_their_rows_and_seasons():
    record = hyeto.read(network(800, "day"))
    table, rows = end_to_end(record)
    np.testing.assert_array_equal(table.values("tmax")[rows], record.data["tmax"].T)
    assert table.data["rain_mm"].count() == 2400
    shift = table.dates[rows[2]].day_of_year - record.dates.day_of_year
    assert np.median(np.abs(shift)) <= 1


def test_wavelets_foretell_noise_only_by_leaking():
    result = hyeto.study("wavelet", weather(1800, signal=0), "linear", budget=2, jobs=1)
    hybrid = "modwt(mode=sum)+linear"
    assert score(result, model=hybrid, protocol="whole-series") > 0.7
    assert score(result, model=hybrid, protocol="causal") < 0.1
    assert score(result, protocol="whole-series-picked-on-test") > 0.7
    assert verdict(result, f"{hybrid} beats linear") != "held"
    assert result.test_from == pd.Timestamp("1990-01-01") + pd.Timedelta(days=990)
    assert "whole-series-run-causally (control)" in result.summary()
    charts = charts_of(result)
    spreads = [charts[f"taylor-lead-{lead}"].data["sd_mm"][1] for lead in (1, 3)]
    assert spreads[0] != spreads[1]


def test_bat_picks_its_honest_settings_without_the_test_years(monkeypatch):
    monkeypatch.setattr(bat, "QUICK", {"iterations": (2, 20)})
    monkeypatch.setattr(bat, "RIVALS", ("linear",))
    rain = weather(240, "month", signal=0.9)
    rain["pressure"] = rain["pressure"].shift(1)
    rain["rain_mm"] += 10 * rain["date"].dt.month
    other = rain.assign(rain_mm=np.r_[rain["rain_mm"][:144], rain["rain_mm"][:143:-1]])
    results = [hyeto.study("bat", each, jobs=1) for each in (rain, other)]
    before, after = (
        each.others["settings"].groupby("picked_on")["score"].sum() for each in results
    )
    assert before["training years"] == after["training years"]
    assert before["test years"] != after["test years"]
    usual = {"result": results[0], "model": "climatology"}
    assert score(**usual, protocol="monthly-means") > score(**usual, protocol="climatology")


def test_bat_projects_on_the_fields_that_the_climate_model_has(monkeypatch):
    monkeypatch.setattr(bat, "QUICK", {"iterations": (2, 40)})
    monkeypatch.setattr(bat, "RIVALS", ())
    rain = weather(240, "month", signal=0.9)
    rain["pressure"] = rain["pressure"].shift(1).bfill()
    past = rain[["date", "pressure"]]
    lower = past.assign(date=past["date"] + pd.DateOffset(years=80), pressure=past["pressure"] - 4)
    result = hyeto.study("bat", rain, historical=past, future=lower, jobs=1)
    assert result.parts["Models"].fields == ["pressure"]
    change = result.others["projection"].set_index("month")
    assert change.loc[0, "change"] > 0.1
    assert change.loc[1, "observed_mm"] == pytest.approx(rain["rain_mm"][::12].mean() / 31)
    assert "% more rain at" in result.verdict
    charts = charts_of(result)
    assert len(charts["means-2070-2089"].draw().axes[0].lines) == 3
    assert len(charts["score-by-iterations"].draw().axes[0].lines) == 4


@pytest.mark.parametrize("grid", [bat.QUICK, bat.FULL])
def test_no_turn_of_bats_search_can_lose_the_default(grid):
    defaults = vars(Bat()) | hyeto.estimator("bat-nn").get_params()
    assert all(defaults[setting] in values for setting, values in grid.items())


def test_bat_takes_the_users_model_optimizer_and_reanalysis():
    rain = weather(240, "month", signal=0.9)
    fields = rain[["date"]].assign(mslp=rain["pressure"].shift(1)).dropna()
    own = {"optimizer": "pso", "guidance": fields, "repeats": 2, "jobs": 1}
    result = hyeto.study("bat", rain[["date", "rain_mm"]], "linear", **own)
    assert score(result, model="linear", protocol="causal") > 0.6
    assert "linear beats bat-nn(optimizer=pso)" in set(result.claims["claim"])
    assert "the search of settings is left out" in result.summary()


def test_bats_claims_rest_on_several_training_runs():
    rain, models = weather(240, "month"), ["bat-nn(iterations=40)", "linear"]
    rain["pressure"] = rain["pressure"].shift(1)
    once, thrice = (hyeto.study("bat", rain, models, repeats=n, jobs=1) for n in (1, 3))
    assert set(once.claims["verdict"]) == {"not tested"}
    assert thrice.claims["low"].notna().all()
    assert (abs(once.claims["estimate"] - thrice.claims["estimate"]) > 1e-3).all()


def test_bat_asks_for_fields_in_its_own_words():
    with pytest.raises(InputError, match="bat study learns rain from reanalysis"):
        hyeto.study("bat", weather(240, "month")[["date", "rain_mm"]])


def test_a_mistyped_study_is_named_plainly(capsys):
    with pytest.raises(SystemExit):
        main(["study", "orka", "rain.csv"])
    assert capsys.readouterr().err.startswith("Error: There is no study 'orka'. Choose from orca")


def test_full_says_first_how_long_it_will_take(tmp_path, capsys):
    weather(220, "month", signal=0.9).to_csv(tmp_path / "rain.csv", index=False)
    options = ["--model", "linear", "--full", "--budget", "2", "--jobs", "1", "--no-report"]
    with pytest.raises(SystemExit) as stop:
        main(["study", "gmdh", str(tmp_path / "rain.csv"), *options, "--out", str(tmp_path)])
    assert stop.value.code == 0
    assert capsys.readouterr().err.startswith("The full study should take about")
    claims = pd.read_csv(tmp_path / "claims.csv", index_col="claim")["verdict"]
    assert claims["linear beats linear on rain alone"] == "held"
    assert pd.read_csv(tmp_path / "scores.csv")["lead"].max() == 12


def test_gmdh_leaves_out_the_decompositions_that_a_short_record_cannot_hold():
    result = hyeto.study("gmdh", weather(100, "month")[["date", "rain_mm"]], "linear", jobs=1)
    assert result.failures.empty
    assert "The training years are too few for eemd, so it was left out." in result.notes
    assert result.parts["Forecast"].forecast["lead"].max() == 12


@pytest.mark.parametrize(
    ("seconds", "said"),
    [(5, "1 minute"), (5400, "90 minutes"), (1e4, "3 hours"), (1e7, "120 days")],
)
def test_estimates_are_round(seconds, said):
    assert f"about {said} on" in estimate(seconds)


def test_a_shuffled_step_is_never_its_own_training_target():
    # A nearest neighbour that had seen the step would give its rain back exactly.
    model, history = (
        Model("knn", Recipe(model="knn(k=1)")),
        History(hyeto.read(weather(151, "month"))),
    )
    folds = folds_of(history, dealt(151, 5, 0))
    table = pd.concat(fold_hindcast(model, fold) for fold in folds)
    errors = table["point_mm"] - table["observed_mm"]
    assert table["date"].nunique() == len(table) == 150
    assert np.median(np.abs(errors)) > 5
    assert rmse_on(model, folds) == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_a_shuffled_step_is_not_in_its_own_climatology():
    rain = weather(151, "month")
    [fold] = folds_of(History(hyeto.read(rain)), dealt(151, 5, 0)[:1])
    table = fold_hindcast(Model("climatology", Recipe(model="climatology")), fold)
    seen = rain.drop(index=fold.withheld)
    expected = table["date"].dt.month.map(seen.groupby(seen["date"].dt.month)["rain_mm"].mean())
    np.testing.assert_allclose(table["point_mm"], expected)
    np.testing.assert_allclose(table["climatology_mm"], expected)


def test_the_small_budget_takes_the_end_of_a_long_record(monkeypatch):
    monkeypatch.setattr(workflow, "QUICK_MONTHS", 180)
    rain = weather(400, "month")
    result = hyeto.study("bat", rain, "linear", jobs=1)
    assert list(result.record.dates) == list(rain["date"][-180:])
    assert "It used only May 2008 to Apr 2023." in result.notes


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("shark", {}, "no study 'shark'"),
        ("orca", {"optimizer": "psoo"}, "psoo"),
        ("orca", {"model": "forrest"}, "forrest"),
        ("orca", {"model": "climatology"}, "climatology"),
        ("orca", {"budget": 0}, "budget"),
        ("bat", {"budget": 9}, "Leave out --budget"),
        ("gmdh", {"guidance": "era5.nc"}, "Only the bat study"),
        ("orca", {"future": "gcm.nc"}, "Only the bat study takes --future"),
        ("bat", {"historical": "gcm.nc"}, "nothing to project"),
        ("orca", {"test_from": "1993-01-01"}, "needs 72 months .* has 36"),
        ("bat", {"test_from": "1997-01-01"}, "needs 96 months .* has 84"),
        ("wavelet", {"model": "modwt+elm"}, "adds its own decompositions"),
    ],
)
def test_mistakes_are_refused_before_any_work(name, options, message):
    with pytest.raises(InputError, match=message):
        hyeto.study(name, weather(200, "month"), **options)
