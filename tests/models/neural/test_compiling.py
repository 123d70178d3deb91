import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from hyeto.models.catalog import ESTIMATORS

# Prints how many programs missed the cache, where the cache is, and a digest of the forecasts.
FIT = """
import zlib, jax, numpy as np
from hyeto.models.catalog import ESTIMATORS
events = []
jax.monitoring.register_event_listener(lambda event, **_: events.append(event.split("/")[-1]))
X = np.random.default_rng(0).normal(size=(900, 40))
forecast = ESTIMATORS.build("mlp", units=300, batch=512, epochs=3).fit(X, X[:, 0]).predict(X)
compiled = events.count("compile_requests_use_cache") - events.count("cache_hits")
print(compiled, zlib.crc32(forecast.tobytes()), jax.config.jax_compilation_cache_dir)
"""


def fit_in_a_new_process(before="", **environment):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("JAX_")}
    done = subprocess.run(
        [sys.executable, "-c", before + FIT],
        env=inherited | {key: str(value) for key, value in environment.items()},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip().split(maxsplit=2)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    home = tmp_path_factory.mktemp("cache")
    return home, *fit_in_a_new_process(XDG_CACHE_HOME=home)


def test_a_second_run_compiles_nothing(first_run):
    home, compiled, digest, folder = first_run
    assert (compiled, folder) == ("3", str(home / "hyeto" / "jax"))
    assert fit_in_a_new_process(XDG_CACHE_HOME=home) == ["0", digest, folder]


@pytest.mark.skipif(sys.platform != "linux", reason="needs sched_setaffinity")
def test_one_core_and_the_user_s_own_cache_give_the_same_forecasts(first_run, tmp_path):
    one_core = "import os; os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})"
    own = tmp_path / "own"
    result = fit_in_a_new_process(one_core, XDG_CACHE_HOME=tmp_path, JAX_COMPILATION_CACHE_DIR=own)
    assert result[1:] == [first_run[2], str(own)]
    assert list(tmp_path.iterdir()) == [own]


def test_a_cache_that_cannot_be_written_is_done_without(first_run, tmp_path):
    (tmp_path / "hyeto").touch()
    assert fit_in_a_new_process(XDG_CACHE_HOME=tmp_path)[1:] == [first_run[2], "None"]


@pytest.fixture
def compilations():
    """JAX's own events. Its log would do, but importing the emd package silences that."""
    seen = []

    def listen(event, seconds, **details):
        if event.endswith("backend_compile_duration"):
            seen.append(details)

    jax.monitoring.register_event_duration_secs_listener(listen)
    yield seen
    jax.monitoring.unregister_event_duration_listener(listen)


@pytest.mark.parametrize(("fewest", "most"), [(60, 2000), (2100, 11_000)])
def test_folds_and_candidates_share_one_program(compilations, fewest, most):
    X = np.random.default_rng(0).normal(size=(most, 16))
    ESTIMATORS.build("mlp").fit(X[:fewest, :9], X[:fewest, 0]).predict(X[:1, :9])
    other = ESTIMATORS.build("mlp", rate=0.1, dropout=0.3, penalty=2, epochs=2, patience=1)
    compilations.clear()
    other.set_params(holdout=0.3, averaging=0, random_state=5).fit(X, X[:, :3]).predict(X)
    assert not compilations
    other.set_params(units=7).fit(X, X[:, 0])
    assert compilations


def test_a_kernel_of_two_shares_the_program_of_three_and_never_learns_a_third_tap(compilations):
    X = np.random.default_rng(0).normal(size=(300, 4))
    model = ESTIMATORS.build("tcn", blocks=1, epochs=20).fit(X, X[:, 1] + X[:, 3])
    compilations.clear()
    model.set_params(kernel=2).fit(X, X[:, 1] + X[:, 3])
    assert not compilations
    [block] = model.model_.network.trunk.stacks[0].blocks
    assert model.progress_.best_epoch > 0
    for layer in block.first, block.second:
        assert layer.direction.reshape(3, -1).any(axis=1).tolist() == [True, True, False]


def test_options_that_xla_does_not_know_are_done_without(tmp_path):
    unknown = "from hyeto.models.neural import compiling; compiling._QUICK['xla_gone'] = True"
    assert fit_in_a_new_process(unknown, XDG_CACHE_HOME=tmp_path)[2].startswith(str(tmp_path))


def test_jax_s_double_precision_mode_changes_nothing():
    X = np.random.default_rng(0).normal(size=(300, 4))
    model = ESTIMATORS.build("drsn-tcn", loss="distribution", epochs=3)
    usual = model.fit(X, X[:, 0].clip(0)).predict(X)
    with jax.enable_x64():
        np.testing.assert_allclose(model.fit(X, X[:, 0].clip(0)).predict(X), usual, rtol=1e-3)
