import numpy as np
import pandas as pd
import pytest
from forecasting.tuning.planted import PLANTED, planted
from pandas.testing import assert_frame_equal
from synthetic import weather

import hyeto
from hyeto.forecasting.tuning import runs
from hyeto.forecasting.tuning.task import Task

TABLE = planted(960, 8, signal=0.85)
# Without its screening, a nearest-neighbour model is swamped by the useless inputs.
SWAMPED = "knn(inputs=none)"
TEST_FROM = "1970-01-01"


def tune(table=TABLE, model=SWAMPED, **options):
    usual = {"budget": 20, "lead": 1, "test_from": TEST_FROM, "jobs": 1}
    return hyeto.tune(table, model, **usual | options)


def scores_of(result, model):
    rows = result.scores[result.scores["model"] == model]
    return rows.drop(columns="model").reset_index(drop=True)


@pytest.fixture(scope="module")
def tuned():
    return tune()


@pytest.fixture
def fitted(monkeypatch):
    """The candidates fitted, in order. The one at `stop` is interrupted."""

    class Fitted(list):
        stop = None

    fitted, fitness = Fitted(), Task.fitness

    def counting(task, candidate):
        if len(fitted) == fitted.stop:
            raise KeyboardInterrupt
        fitted.append(candidate.key)
        return fitness(task, candidate)

    monkeypatch.setattr(Task, "fitness", counting)
    return fitted


def test_a_real_gain_is_taken_and_shows_on_the_test_years(tuned):
    assert tuned.decision.reason == "gain"
    assert set(tuned.recipe.inputs) >= PLANTED
    assert tuned.verdict.startswith("Tuning helped")
    skill = tuned.scores.set_index("model")["skill"]
    assert skill["tuned"] > skill["default"] + 0.05 > skill["climatology"] == 0
    assert list(tuned.trials["trial"]) == list(range(1, 21))


def test_the_defaults_stay_on_noise():
    results = [tune(planted(480, 12, signal=0, seed=seed), "elm") for seed in range(5)]
    assert [result.decision.chosen for result in results] == [
        result.searches.task.default for result in results
    ]
    assert results[0].verdict.startswith("Tuning did not help")
    assert_frame_equal(scores_of(results[0], "tuned"), scores_of(results[0], "default"))


def test_three_planted_inputs_are_found_among_thirty():
    found = 0
    for seed in range(10):
        inputs = set(tune(planted(seed=seed), "glm", test_from=None).recipe.inputs or ())
        found += inputs >= PLANTED and len(inputs) <= 6
    assert found >= 9


def test_the_saved_recipe_reproduces_the_test(tuned, tmp_path):
    tuned.write(tmp_path, report=False)
    recipe = tmp_path / "recipe.toml"
    compared = hyeto.compare(TABLE, recipe=recipe, test_from=TEST_FROM)
    assert_frame_equal(scores_of(compared, "recipe"), scores_of(tuned, "tuned"), check_exact=True)
    issued = hyeto.forecast(TABLE, recipe=recipe, issued="1969-12-01").forecast.filter(regex="^q")
    assert_frame_equal(issued, tuned.hindcast.filter(regex="^q")[:1], rtol=1e-5)
    with pytest.raises(hyeto.InputError, match="tuned on data up to 1969-12-01"):
        hyeto.compare(TABLE, recipe=recipe, test_from="1969-12-01")


def test_the_test_years_change_neither_the_trials_nor_the_recipe(tuned):
    other = TABLE.where(TABLE["date"] < TEST_FROM, planted(960, 8, seed=1))[:-30]
    again = tune(other)
    assert_frame_equal(again.trials, tuned.trials, check_exact=True)
    assert again.recipe == tuned.recipe
    assert not again.scores.equals(tuned.scores)


def test_workers_change_nothing(tuned, monkeypatch):
    monkeypatch.setattr(runs, "_SECONDS_FOR_PROCESSES", 0)
    again = tune(jobs=2)
    assert_frame_equal(again.trials, tuned.trials, check_exact=True)
    assert_frame_equal(again.scores, tuned.scores, check_exact=True)


def test_a_stopped_search_resumes_on_the_same_data_only(tuned, fitted, tmp_path):
    fitted.stop = 9
    with pytest.raises(KeyboardInterrupt):
        tune(checkpoint=tmp_path)
    fitted.stop = None
    with pytest.raises(hyeto.InputError, match="the data changed"):
        tune(TABLE.assign(x5=TABLE["x5"].mask(TABLE.index == 470)), checkpoint=tmp_path)
    with pytest.raises(hyeto.InputError, match="the seed changed"):
        tune(seed=1, checkpoint=tmp_path)
    resumed = tune(checkpoint=tmp_path)
    assert_frame_equal(resumed.trials, tuned.trials, check_exact=True)
    assert len(fitted) == len(set(fitted)) == (~tuned.trials["repeated"]).sum()
    assert set(resumed.write(tmp_path, report=False)) == set(tmp_path.iterdir())


def test_selection_comes_first_and_then_the_settings():
    trials = tune(search="inputs-first").trials
    assert len(trials) == 20
    assert trials["knn.k"][:10].nunique(dropna=False) == trials["inputs"][10:].nunique() == 1
    assert trials["inputs"][10] == trials["inputs"][trials["fitness"][:10].idxmin()]
    assert trials["knn.k"][10:].nunique() > 1


def test_failed_candidates_are_recorded_and_the_search_goes_on():
    result = tune(model="modwt+linear", optimizer="random")
    failed = result.trials[result.trials["failure"] != ""]
    assert 0 < len(failed) < len(result.trials) == 20
    assert failed["fitness"].isna().all()
    assert failed["failure"].str.contains("steps of history").all()
    assert result.failures.empty


def test_optimizers_are_compared_with_random_search_at_equal_budgets(fitted):
    result = tune(
        planted(480, 2, signal=0), "elm", optimizer=["pso", "gm-opa"], repeats=3, budget=7
    )
    sizes = result.trials.groupby(["optimizer", "repeat"]).size()
    assert list(sizes) == [7] * 9
    assert len(fitted) == len(set(fitted))
    best = result.trials.groupby(["optimizer", "repeat"])["fitness"].min()
    summary = result.optimizers.set_index("optimizer")
    assert summary.loc["random", ["mean", "best", "worst", "spread"]].tolist() == pytest.approx(
        best["random"].agg(["mean", "min", "max", "std"]).tolist()
    )
    assert list(result.optimizer_tests["test"]) == ["anova"] + ["wilcoxon"] * 3
    page = result.html()
    for title in "ANOVA", "Holm", "Run by run", "How often each input", "elm.activation":
        assert title in page


def test_when_every_candidate_fails_the_cause_is_given_and_nothing_is_left(tmp_path):
    with pytest.raises(hyeto.FitError, match=r"Every candidate .* steps of history"):
        tune(model="modwt(level=6,wavelet=sym4)+linear", budget=3, checkpoint=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_time_limit_ends_the_search():
    result = tune(budget=1000, time_limit=1e-9)
    assert len(result.trials) < 5
    assert any("time limit" in note for note in result.notes)


def test_one_recipe_serves_a_network():
    tables = [planted(480, 8, 0.85, seed).assign(station=f"s{seed}") for seed in range(2)]
    result = tune(pd.concat(tables), budget=8)
    assert set(result.recipe.inputs) >= PLANTED
    assert len(result.scores) == 6
    assert "neighbours" not in set(result.inputs["input"])  # They always stay.


def test_auto_is_tuned_with_the_pooled_member_that_it_forecasts_with():
    tables = [planted(240, 4, 0.85, seed).assign(station=f"s{seed}") for seed in range(6)]
    result = tune(pd.concat(tables), "auto", budget=1, test_from=None)
    alone = [tune(table, "auto", budget=1, test_from=None) for table in tables]
    assert result.trials["skill"][0] > sum(each.trials["skill"][0] for each in alone) / 6 + 0.02


def test_a_search_with_guidance_scores_the_guided_forecast(tmp_path):
    rain = weather(1500, signal=0)[["date", "rain_mm"]]
    noise = np.random.default_rng(0).lognormal(0, 0.5, len(rain))
    guidance = rain.assign(rain_mm=(rain["rain_mm"] + 0.5) * noise)[600:]
    guidance = guidance.rename(columns={"rain_mm": "model_rain_mm"})
    options = {"budget": 2, "lead": 2, "test_from": None, "checkpoint": tmp_path}
    result = tune(rain, "linear", guidance=guidance, **options)
    on_test = scores_of(result, "default")["skill"][0]
    assert on_test > 0.4
    assert result.trials["skill"][0] == pytest.approx(on_test, abs=0.12)
    with pytest.raises(hyeto.InputError, match="the data changed"):
        tune(rain, "linear", guidance=guidance[1:], **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "climatology"}, "no inputs or settings to tune"),
        ({"model": "auto", "search": "settings"}, "no settings left to tune"),
        ({"optimizer": "orca"}, "no optimizer 'orca'"),
        ({"budget": 0}, "budget is 0"),
        ({"budget": 10**6, "repeats": 2}, "the limit is"),
        ({"repeats": 0}, "--repeats 0"),
        ({"test_from": "1944-01-01"}, "needs 72 months"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(hyeto.InputError, match=message):
        tune(checkpoint=tmp_path, **options)
    assert not list(tmp_path.iterdir())
