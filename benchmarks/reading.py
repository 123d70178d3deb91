"""Reading a CSV into a Record, against pandas.read_csv with date parsing, on one thread.

    python benchmarks/reading.py

pandas only parses. hyeto also finds the header, checks the values, looks for give-away columns
and builds the calendar. Warm is the least CPU time of three calls; cold is a whole process.
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import ONE_THREAD, call, command, print_table
from threadpoolctl import threadpool_limits

from hyeto.records.reader import read


def table(stations: int, steps: int, step: str, weather: int = 0) -> pd.DataFrame:
    rng, size = np.random.default_rng(0), stations * steps
    columns = {
        "station": np.repeat([f"G{number:04}" for number in range(stations)], steps),
        "date": np.tile(pd.date_range("1980-01-01", periods=steps, freq=step), stations),
        "rain_mm": (rng.gamma(0.7, 8, size) * (rng.random(size) < 0.4)).round(1),
    }
    columns |= {f"temp_{n}": rng.normal(15, 6, size).round(1) for n in range(weather)}
    return pd.DataFrame(columns).iloc[:, int(stations == 1) :]


def cases() -> Iterator[tuple[str, pd.DataFrame, str]]:
    yield "1 gauge, 40 years, 5 other columns", table(1, 14_610, "D", 5), "%Y-%m-%d"
    yield "10 gauges, daily", table(10, 10_000, "D"), "%Y-%m-%d"
    yield "100 gauges, daily", table(100, 10_000, "D"), "%Y-%m-%d"
    yield "100 gauges, 3 other columns", table(100, 10_000, "D", 3), "%Y-%m-%d"
    yield "100 gauges, day first", table(100, 10_000, "D"), "%d/%m/%Y"
    yield "1 logger, 10 minutes", table(1, 1_000_000, "10min"), "%Y-%m-%d %H:%M:%S"
    yield "1 logger, day first", table(1, 1_000_000, "10min"), "%d/%m/%Y %H:%M"


def measure(path: Path, date_format: str) -> list[object]:
    settings = {"parse_dates": ["date"], "date_format": date_format}
    ours, peer = call(partial(read, path), 3), call(partial(pd.read_csv, path, **settings), 3)
    cold, cold_peer = (
        command([sys.executable, "-c", code, path], **ONE_THREAD)
        for code in (
            "import sys; from hyeto.records.reader import read; read(sys.argv[1])",
            f"import sys, pandas; pandas.read_csv(sys.argv[1], **{settings})",
        )
    )
    ratios = [ours.cpu_s / peer.cpu_s, cold.cpu_s / cold_peer.cpu_s]
    return [ours.cpu_s, peer.cpu_s, *ratios, round(cold.peak_mb), round(cold_peer.peak_mb)]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        path = Path(folder) / "rain.csv"
        for name, frame, date_format in cases():
            frame.to_csv(path, index=False, date_format=date_format)
            rows.append([name, f"{len(frame):,}", *measure(path, date_format)])
    header = [
        "File",
        "Rows",
        "hyeto, s",
        "pandas, s",
        "Warm ratio",
        "Cold ratio",
        "MB",
        "pandas, MB",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
