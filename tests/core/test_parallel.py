"""The map on local processes and on a Dask cluster, which is started on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name

import pandas as pd
import pytest
from synthetic import weather

import hyeto
from hyeto.core import cluster
from hyeto.core.parallel import parallel_map, using
from hyeto.forecasting.tuning.journal import NAME

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(folder, *arguments):
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def scheduler(folder):
    file = folder / "scheduler.json"
    with dask(folder, "scheduler", "--port", 0, "--scheduler-file", file) as process:
        while not (file.exists() and file.read_text().endswith("}")):
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.05)
        yield json.loads(file.read_text())["address"], process


def worker(folder, address):
    return dask(folder, "worker", address, "--no-nanny", "--nthreads", 1, "--local-directory", ".")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with ExitStack() as stack:
        address, _ = stack.enter_context(scheduler(tmp_path_factory.mktemp("scheduler")))
        stack.enter_context(worker(tmp_path_factory.mktemp("worker"), address))
        yield address


def network(count=2):
    each = (weather(200, "month", at).assign(station=f"g{at}") for at in range(count))
    return pd.concat(each, ignore_index=True)


@pytest.mark.parametrize(
    ("command", "stations", "settings"),
    [
        ("forecast", 6, {"members": 3}),
        ("compare", 1, {"model": ["glm", "linear"]}),
        ("audit", 1, {"model": "modwt(level=2)+linear"}),
    ],
)
def test_a_cluster_gives_the_same_numbers(address, monkeypatch, command, stations, settings):
    work, rain = resolve_name(f"hyeto.workflows.{command}:{command}"), network(stations)
    here = work(rain, lead=1, jobs=1, **settings)
    monkeypatch.setattr("hyeto.forecasting.backtest.Backtest.fit", None)  # None is done here.
    there = work(rain, lead=1, scheduler=address, **settings)
    for name, table in here.tables().items():
        pd.testing.assert_frame_equal(there.tables()[name], table, check_exact=True)
    assert there.summary() == here.summary()


def test_trials_run_on_workers_and_their_journal_is_written_here(address, tmp_path, monkeypatch):
    # The path is relative, so from the worker's own folder it leads nowhere.
    monkeypatch.chdir(tmp_path)
    settings = {"model": "linear", "optimizer": "random", "budget": 6, "lead": 1}
    here = hyeto.tune(network(1), jobs=1, **settings)
    there = hyeto.tune(network(1), scheduler=address, checkpoint="out", **settings)
    trials = [each.trials.filter(regex="^(?!.*(second|_s$))") for each in (here, there)]
    pd.testing.assert_frame_equal(*trials, check_exact=True)
    assert there.recipe == here.recipe
    assert len((tmp_path / "out" / NAME).read_text().splitlines()) > 4


def test_a_killed_worker_costs_no_result(address, tmp_path):
    with worker(tmp_path, address) as doomed, using(1, address):
        pid = doomed.pid
        while pid not in parallel_map(lambda _: os.getpid(), range(8), ""):
            assert doomed.poll() is None, (tmp_path / "log").read_text()
            time.sleep(0.2)

        def square(number):
            time.sleep(0.02)
            if os.getpid() == pid and number > 4:
                os.kill(pid, signal.SIGKILL)
            return number**2

        assert parallel_map(square, iter(range(30)), "", count=30) == [n**2 for n in range(30)]
        assert doomed.wait(10) == -signal.SIGKILL


def test_a_killed_local_process_costs_no_result(tmp_path):
    def square(number):
        if number == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    seen = {}
    with using(2):
        squares = parallel_map(square, iter(range(40)), "", count=40, finished=seen.__setitem__)
    assert (tmp_path / "died").exists()
    assert squares == [n**2 for n in range(40)]
    assert seen == dict(enumerate(squares))


def test_a_task_that_kills_every_worker_is_given_up(monkeypatch):
    monkeypatch.setattr("hyeto.core.parallel._MOST_DEATHS", 1)
    with using(2), pytest.raises(hyeto.FitError, match="keep dying"):
        parallel_map(os._exit, [1, 1], "")


def test_an_error_in_a_task_reaches_the_caller(address):
    with using(1, address), pytest.raises(ZeroDivisionError):
        parallel_map(lambda number: 1 / number, [1, 0], "")


def test_another_version_of_hyeto_is_refused(address, monkeypatch):
    here = os.getpid()
    monkeypatch.setattr(cluster, "version", lambda _: "1" if os.getpid() == here else "2")
    with pytest.raises(hyeto.InputError, match=r"has hyeto 2\. Install hyeto 1"), using(1, address):
        pass


def test_a_scheduler_that_is_empty_or_goes_away_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_FOR_WORKERS_S", 1)
    monkeypatch.setattr(cluster, "CONNECT_S", 2)
    with scheduler(tmp_path) as (address, process), using(1, address):
        with pytest.raises(hyeto.InputError, match="no workers"):
            parallel_map(abs, [1], "")
        monkeypatch.setattr(cluster, "WAIT_FOR_WORKERS_S", 30)
        stopping = pytest.raises(hyeto.InputError, match="stopped answering")
        with worker(tmp_path / "worker", address), stopping:
            parallel_map(time.sleep, [0.05] * 200, "", finished=lambda *_: process.kill())


def test_an_unreachable_scheduler_is_reported_before_the_record_is_read(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_S", 0.3)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        with pytest.raises(hyeto.InputError, match=r"Cannot reach a scheduler at 127\.0\.0\.1"):
            hyeto.forecast("never read.csv", scheduler=f"127.0.0.1:{own.getsockname()[1]}")


def test_a_missing_dask_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(hyeto.InputError, match=r"pip install 'hyeto\[dask\]'"):
        hyeto.forecast("never read.csv", scheduler="never used")
