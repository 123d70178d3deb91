"""Any input gives a result or one message, and a write that is stopped harms no earlier file."""

import subprocess
import sys
import time
import tracemalloc
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import weather

import hyeto
from hyeto.core.settings import annotations_of
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.forecasting.catalog import MODELS
from hyeto.forecasting.models import Model

MOST_BYTES, MOST_CPU_S = 300e6, 10
SCRAPS = [
    b"",
    b",",
    b";",
    b"\t",
    b"\n",
    b'"',
    b"-",
    b"9999",
    b"1e999",
    b"nan",
    b"\0",
    b"\xff",
    b"[",
    b"=",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(SCRAPS) | st.binary(max_size=3)),
    min_size=1,
    max_size=5,
)
VALUES = st.sampled_from(
    ["0", "-1", "2", "0.5", "1e999", "9" * 30, "none", "true", "x", "[1,2]", "[]"]
)


def mutated(content, edits):
    for share, length, scrap in edits:
        start = int(share * len(content))
        content = content[:start] + scrap + content[start + length :]
    return content


@contextmanager
def result_or_one_message():
    """Fail on any other error, or on work past the caps."""
    tracemalloc.start()
    start = time.process_time()
    try:
        yield
    except (hyeto.InputError, hyeto.FitError) as error:
        assert str(error)
        assert "\n" not in str(error)
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < MOST_BYTES
    assert time.process_time() - start < MOST_CPU_S


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    for registry in (MODELS, DECOMPOSITIONS):
        for entry in registry.values():
            entry.load()
    return tmp_path_factory.mktemp("fuzz")


@settings(max_examples=150)
@given(step=st.sampled_from(["day", "month"]), edits=EDITS)
def test_a_damaged_record(scratch, step, edits):
    path = scratch / "gauge.csv"
    path.write_bytes(mutated(weather(40, step).to_csv(index=False).encode(), edits))
    with result_or_one_message():
        assert not (hyeto.read(path).to_frame()["rain_mm"] < 0).any()


@settings(max_examples=300)
@given(edits=EDITS)
def test_a_damaged_recipe(scratch, edits):
    path = scratch / "recipe.toml"
    path.write_bytes(
        mutated(hyeto.Recipe(model="modwt+elm", lags=(1, 2)).to_toml().encode(), edits)
    )
    with result_or_one_message():
        assert Model("recipe", hyeto.Recipe.load(path)).forecaster().until == -1


@settings(max_examples=300)
@given(data=st.data())
def test_any_setting_of_any_method(scratch, data):
    registry, form = data.draw(st.sampled_from([(MODELS, "{}"), (DECOMPOSITIONS, "{}+linear")]))
    name = data.draw(st.sampled_from(list(registry)))
    setting = data.draw(st.sampled_from([*annotations_of(registry[name].load()), "absent"]))
    recipe = hyeto.Recipe(model=form.format(f"{name}({setting}={data.draw(VALUES)})"))
    with result_or_one_message():
        assert Model("spec", recipe).forecaster().until == -1
        assert "format = 1" in recipe.to_toml()


KILLED_WHILE_WRITING = """
import os, sys
from hyeto.cli import main
written = []
os.fsync = lambda file: written.append(file) or len(written) == 2 and os.kill(os.getpid(), 9)
main(sys.argv[1:])
"""


def test_a_kill_while_writing_leaves_the_earlier_outputs(tmp_path):
    hyeto.forecast(hyeto.example("wichita"), "climatology").write(tmp_path, report=False)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    arguments = [
        "forecast",
        hyeto.example(),
        "--model=climatology",
        "--no-report",
        "--out",
        tmp_path,
    ]
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, *arguments]).returncode == -9
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before
