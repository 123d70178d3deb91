"""`hyeto forecast` on ever more gauges of 30 daily years, and what a Dask scheduler adds.

Each run is the whole command on a long CSV file, with its report. Memory is the peak of all its
processes together.
"""

import argparse
import pickle
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import distributed
import numpy as np
import pandas as pd
import psutil
from baseline import HEATHROW, lightgbm_baseline
from measure import Cost, call, command, print_table
from scipy.signal import lfilter

from hyeto.core.parallel import parallel_map, using
from hyeto.features.history import Target
from hyeto.forecasting.models import Model
from hyeto.forecasting.network import Network
from hyeto.forecasting.recipe import Recipe
from hyeto.records.reader import read

DATES = pd.date_range("1991-01-01", "2020-12-31", name="date")
SPACING_KM, REACH_KM = 20, 60


def write_network(folder: Path, gauges: int) -> None:
    """Write seasonal rain from a field that lasts for days and is alike over some 60 km."""
    rng = np.random.default_rng(0)
    km = rng.random((gauges, 2)) * SPACING_KM * np.sqrt(gauges)
    likeness = np.exp(-np.linalg.norm(km[:, None] - km, axis=2) / REACH_KM)
    noise = np.linalg.cholesky(likeness) @ rng.standard_normal((gauges, len(DATES)))
    field = lfilter([0.8], [1, -0.6], noise) + 0.4 * np.sin(DATES.day_of_year.to_numpy() / 58.1)
    rain = (6 * np.maximum(field - 0.2, 0) ** 1.5).round(1)
    rain[rng.random(rain.shape) < 0.01] = np.nan
    names, days = [f"G{at:05}" for at in range(gauges)], DATES.strftime("%Y-%m-%d")
    with (folder / "rain.csv").open("w") as file:
        for name, depths in zip(names, rain, strict=True):
            rows = pd.DataFrame({"station": name, "date": days, "rain_mm": depths})
            rows.to_csv(file, header=name == names[0], index=False)
    places = {"station": names, "latitude": km[:, 0] / 111, "longitude": 30 + km[:, 1] / 111}
    pd.DataFrame(places).to_csv(folder / "stations.csv", index=False)


def forecast(folder: Path, jobs: int) -> Cost:
    """Return the command's cost, with the memory of its workers included."""
    peaks, ended = [0], threading.Event()

    def watch() -> None:
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                tree = psutil.Process().children(recursive=True)
                peaks.append(sum(process.memory_info().rss for process in tree))

    threading.Thread(target=watch, daemon=True).start()
    files = [folder / "rain.csv", "--stations", folder / "stations.csv", "--out", folder / "out"]
    cost = command([sys.executable, "-m", "hyeto", "forecast", *files, "--jobs", jobs])
    ended.set()
    return cost._replace(peak_mb=max(peaks) / 2**20)


def scheduler_overhead(folder: Path, tasks: int) -> list[list[object]]:
    """Time tasks that do no work, with the scheduler in this process and a worker in another."""
    write_network(folder, 10)
    record = read(folder / "rain.csv", stations=folder / "stations.csv")
    with using(1):
        network = Network.fit(record, Target((1, 2, 3)), len(record) - 1, [Model("auto", Recipe())])
        station = network.history(0)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    rows = []
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
        using(1, cluster.scheduler_address),
    ):
        parallel_map(id, [station], "Warming up")
        for name, task in {"Empty": None, "A station's data": station}.items():
            cost = call(lambda task=task: parallel_map(id, [task] * tasks, ""))
            each_ms = [1000 * seconds / tasks for seconds in (cost.wall_s, cost.cpu_s)]
            rows.append([name, len(pickle.dumps(task)) // 1000, *each_ms])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gauges", type=int, nargs="*", default=[10, 100, 1000])
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--tasks", type=int, default=300, help="for the scheduler; 0 skips it")
    parser.add_argument("--baseline-s", type=float, help="LightGBM's time, if it is known")
    asked = parser.parse_args()
    baseline_s = asked.baseline_s or (lightgbm_baseline().wall_s if HEATHROW.exists() else np.nan)
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for gauges in asked.gauges:
            write_network(folder, gauges)
            costs = {jobs: forecast(folder, jobs) for jobs in asked.jobs}
            for jobs, (wall_s, cpu_s, peak_mb, _) in costs.items():
                gain, ratio = costs[asked.jobs[0]].wall_s / wall_s, baseline_s / jobs / wall_s
                rows.append([gauges, jobs, wall_s, cpu_s, wall_s / gauges, gain, ratio * gauges])
                rows[-1].append(round(peak_mb))
        header = ["Gauges", "Cores", "Wall (s)", "CPU (s)", "Per gauge (s)", "Speed-up"]
        print_table([*header, "Times faster than LightGBM", "Peak (MB)"], rows, ".2f")
        if asked.tasks:
            header = ["Task", "Size (kB)", "Wall (ms)", "Client and scheduler CPU (ms)"]
            print_table(header, scheduler_overhead(folder, asked.tasks))


if __name__ == "__main__":
    main()
