import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from synthetic import weather

import hyeto
from hyeto.forecasting.catalog import MODELS

WICHITA = hyeto.example("wichita")


def test_forecast_prints_and_writes_what_the_function_returns(run):
    done = run("forecast", hyeto.example(), "--out", "out", "--exceed", 25, "--figures", "svg")
    assert (done.status, done.err) == (0, "")
    written = {path.name for path in Path("out").iterdir()}
    assert written == {"forecast.csv", "skill.csv", "recipe.toml", "report.html", "figures"}
    result = hyeto.forecast(hyeto.example(), exceed=25)
    table = pd.read_csv("out/forecast.csv", parse_dates=["issued", "date"])
    pd.testing.assert_frame_equal(table, result.forecast, check_dtype=False, atol=1e-6)
    assert result.verdict in done.out
    assert "2016-01-03 Sun" in done.out


def test_a_recipe_can_be_rerun_into_its_own_folder(run):
    assert run("forecast", WICHITA, "--model", "linear", "--out", "out", "--no-report").status == 0
    assert (
        run(
            "forecast", WICHITA, "--recipe", "out/recipe.toml", "--out", "out", "--no-report"
        ).status
        == 0
    )
    assert not Path("out/report.html").exists()


def test_a_station_that_fails_leaves_the_rest_and_status_3(run):
    early, late = weather(200, "month").assign(station="early"), weather(200, "month", 1)[170:]
    pd.concat([early, late.assign(station="late")]).to_csv("two.csv", index=False)
    done = run("compare", "two.csv", "--model", "linear", "--out", "out", "--no-report")
    assert done.status == 3
    assert set(pd.read_csv("out/failures.csv")["station"]) == {"late"}
    assert set(pd.read_csv("out/scores.csv")["station"]) == {"early"}


def test_list_names_every_model(run):
    names = {line.split()[0] for line in run("list").out.splitlines() if line}
    assert names >= {*MODELS, "modwt", "pso"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("rain_mm\n1\n2\n", "date"),
        ("date,wind,sun\n2020-01-01,1,2\n2020-01-02,1,2\n", "rain"),
        ("date,rain_mm\n2020-01-01,\n2020-01-02,\n", "value"),
    ],
)
def test_a_bad_file_gets_one_message(run, content, cause):
    Path("gauge.csv").write_text(content)
    done = run("forecast", "gauge.csv", "--out", "out")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert "gauge.csv" in done.err
    assert cause in done.err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare --test-from 2050-01-01", "1980-01-01 to 2011-10-01"),
        ("compare --test-from 1980-01-01", "some to train on"),
        ("compare --test-from 01/02/2005", "2011-01-31"),
        ("compare --model linear --model foerst", "no model 'foerst'"),
        ("compare --model modwt(level=6)+linear", "level"),
        ("forecast --model rf(tres=5)", "no setting 'tres'"),
        ("forecast --model modwt", "modwt+linear"),
        ("forecast --model modwt+climatology", "no inputs"),
        ("forecast --model rf --model linear", "one --model"),
        ("forecast --recipe absent.toml", "absent.toml"),
        ("forecast --lead 0", "--lead 0"),
        ("forecast --lead 100000", "at most 60 months"),
        ("forecast --wet -1", "--wet"),
        ("forecast --exceed nan", "--exceed"),
        ("forecast --seed -1", "--seed"),
        ("forecast --jobs 0", "--jobs"),
        ("forecast --issued 1900-01-01", "1900-01"),
        ("forecast --out blocked/out", "Cannot write"),
    ],
)
def test_a_bad_option_gets_one_message(run, arguments, cause):
    Path("blocked").touch()
    name, *options = arguments.split()
    done = run(name, WICHITA, "--out", "out", *options)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err
    assert not Path("out").exists()


@pytest.mark.parametrize("command", ["--help", "list"])
def test_help_and_list_load_no_heavy_library(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "hyeto", command]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "sklearn", "jax", "numba", "matplotlib"}
