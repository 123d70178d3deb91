import tomllib

import pandas as pd
import pytest
from synthetic import weather

import hyeto
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.forecasting.catalog import MODELS

FORMAT_1 = """
format = 1
model = "modwt+elm"
seed = 4
lags = [1, 2]
inputs = ["pressure_anomaly[t]"]
tuned_until = 2020-12-01

[decomposition]
level = 2

[estimator]
units = 12

[forecast]
lead = 2
wet = 5.0
exceed = [80.0]

[reader]
rain = "rain_mm"
"""


def saved(tmp_path, text):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    return path


def test_a_written_recipe_rebuilds_the_same_forecast(tmp_path):
    frame = weather(400, "month").rename(columns={"rain_mm": "catch"})
    options = {"lead": 5, "exceed": 60, "wet": 10, "seed": 7, "lags": "1,12", "rain": "catch"}
    first = hyeto.forecast(frame, "modwt(level=2)+elm(units=9)", **options)
    first.write(tmp_path, report=False)
    again = hyeto.forecast(frame, recipe=tmp_path / "recipe.toml")
    pd.testing.assert_frame_equal(again.forecast, first.forecast.assign(model="recipe"))
    pd.testing.assert_frame_equal(again.skill, first.skill.assign(model="recipe"))
    stored = tomllib.loads((tmp_path / "recipe.toml").read_text())
    assert (stored["format"], stored["decomposition"]["wavelet"]) == (1, "sym4")


@pytest.mark.parametrize("spec", [*MODELS, *(f"{name}+linear" for name in DECOMPOSITIONS)])
def test_every_method_survives_being_saved(spec, tmp_path):
    text = hyeto.Recipe(model=spec, seed=3).to_toml()
    assert hyeto.Recipe.load(saved(tmp_path, text)).to_toml() == text


def test_a_format_1_recipe_opens_and_is_scored_only_after_its_tuning(tmp_path):
    frame, path = weather(420, "month"), saved(tmp_path, FORMAT_1)
    result = hyeto.forecast(frame, recipe=path)
    assert result.hindcast["date"].min() == pd.Timestamp("2021-01-01")
    assert "p_over_80mm" in result.forecast
    assert list(result.importance["input"]) == ["pressure"]
    assert hyeto.compare(frame, recipe=path).test_from == pd.Timestamp("2021-01-01")
    with pytest.raises(hyeto.InputError, match="tuned on data up to 2020-12-01"):
        hyeto.compare(frame, recipe=path, test_from="2020-12-01")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "format = 1"),
        ("format = 2", "format = 1"),
        ("format = 1\nmodel = ", "Invalid value"),
        ("format = 1\nmodle = 'rf'", "unknown field modle"),
        ("format = 1\nmodel = '__import__(1)'", "spec"),
        ("format = 1\nmodel = 'rf'\nestimator = {trees = -1}", "trees=-1"),
        ("format = 1\nlags = [0]", "lags"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(hyeto.InputError, match=f"mine.toml.*{cause}"):
        hyeto.Recipe.load(saved(tmp_path, text))
