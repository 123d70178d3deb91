import numpy as np
import pandas as pd
import pytest
from synthetic import weather

import hyeto
from hyeto.cli import main
from hyeto.core.errors import InputError
from hyeto.features.history import History
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe
from hyeto.forecasting.shuffling import SHUFFLED_FOLDS, SHUFFLED_ROWS, shuffled_hindcast
from hyeto.report.page import Chart
from hyeto.report.study_words import estimate
from hyeto.workflows.studies import bat

SMALL = {"budget": 5, "repeats": 2, "jobs": 1}


def score(result, metric="nse", **wanted):
    rows = result.scores[result.scores["lead"] == result.scores["lead"].min()]
    for column, value in wanted.items():
        rows = rows[rows[column] == value]
    return rows[metric].iloc[0]


def verdict(result, claim):
    return result.claims.set_index("claim").loc[claim, "verdict"]


@pytest.fixture(scope="module")
def orca():
    return hyeto.study("orca", weather(200, "month"), ["elm", "linear"], optimizer="opa", **SMALL)


def test_the_honest_rows_are_those_of_compare(orca):
    alone = hyeto.compare(weather(200, "month")[["date", "rain_mm"]], "elm", lags=12, jobs=1)
    assert score(orca, model="elm", protocol="causal") == pytest.approx(alone.scores["nse"][0])
    shuffled = {"shuffled-folds", "shuffled-folds-2", "shuffled-folds-5"}
    assert set(orca.scores["protocol"]) == {"causal", "climatology", "reported", *shuffled}
    assert verdict(orca, "elm reaches an NSE of 0.96") == "contradicted"
    assert "opa beats random" in set(orca.claims["claim"])


def test_orca_splits_the_uncertainty_and_issues_nothing(orca, tmp_path):
    assert orca.tables()["anova"]["share_of_forecasts"].sum() == pytest.approx(1)
    written = {path.name for path in orca.write(tmp_path, report=False)}
    assert written == {"scores.csv", "claims.csv", "anova.csv", "trials.csv", "cost.csv"}
    assert (orca.tables()["cost"]["fit_s"] > 0).all()
    assert "shuffled-folds (leaky)" in orca.summary()


def test_the_report_draws_its_own_figures(orca):
    blocks = [block for section in orca.page().sections for block in section.blocks]
    charts = [block for block in blocks if isinstance(block, Chart)]
    assert len({chart.name for chart in charts}) == len(charts)
    for chart, rows in zip(charts, ("protocols", "anova"), strict=False):
        assert chart.name == rows
        assert len(chart.draw().axes[0].patches) == len(chart.data)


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


def test_wavelets_foretell_noise_only_by_leaking():
    result = hyeto.study("wavelet", weather(1400, signal=0), "linear", budget=2, jobs=1)
    hybrid = "modwt(mode=sum)+linear"
    assert score(result, model=hybrid, protocol="whole-series") > 0.7
    assert score(result, model=hybrid, protocol="causal") < 0.1
    assert score(result, protocol="whole-series-picked-on-test") > 0.7
    assert verdict(result, f"{hybrid} beats linear") != "held"
    assert result.test_from == pd.Timestamp("1990-01-01") + pd.Timedelta(days=770)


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


def test_bat_takes_the_users_model_optimizer_and_reanalysis():
    rain = weather(240, "month", signal=0.9)
    fields = rain[["date"]].assign(mslp=rain["pressure"].shift(1)).dropna()
    own = {"optimizer": "pso", "guidance": fields, "jobs": 1}
    result = hyeto.study("bat", rain[["date", "rain_mm"]], "linear", **own)
    assert score(result, model="linear", protocol="causal") > 0.6
    assert "linear beats bat-nn(optimizer=pso)" in set(result.claims["claim"])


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


@pytest.mark.parametrize(
    ("seconds", "said"),
    [(5, "1 minute"), (5400, "90 minutes"), (1e4, "3 hours"), (1e7, "120 days")],
)
def test_estimates_are_round(seconds, said):
    assert f"about {said} on" in estimate(seconds)


@pytest.mark.parametrize("protocol", [SHUFFLED_FOLDS, SHUFFLED_ROWS])
def test_a_shuffled_step_is_never_its_own_training_target(protocol):
    # A nearest neighbour that had seen the step would give its rain back exactly.
    model = Model("knn", Recipe(model="knn(k=1)"))
    table = shuffled_hindcast(model, History(hyeto.read(weather(151, "month"))), protocol, 0)
    assert table["date"].nunique() == len(table) == (150 if protocol == SHUFFLED_FOLDS else 30)
    assert np.median(np.abs(table["point_mm"] - table["observed_mm"])) > 5


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("shark", {}, "no study 'shark'"),
        ("orca", {"optimizer": "psoo"}, "psoo"),
        ("orca", {"model": "forrest"}, "forrest"),
        ("orca", {"model": "climatology"}, "climatology"),
        ("orca", {"budget": 0}, "budget"),
        ("gmdh", {"guidance": "era5.nc"}, "Only the bat study"),
        ("wavelet", {"model": "modwt+elm"}, "adds its own decompositions"),
    ],
)
def test_mistakes_are_refused_before_any_work(name, options, message):
    with pytest.raises(InputError, match=message):
        hyeto.study(name, weather(200, "month"), **options)
