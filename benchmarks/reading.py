"""Reading a CSV into a Record, against pandas.read_csv with date parsing, on one thread.

    python benchmarks/reading.py

pandas only parses. hyeto also finds the header, checks the values, looks for give-away columns
and builds the calendar. Warm is the least CPU time of four calls; cold is a whole process.
"""

import sys
import tempfile
from pathlib import Path

from measure import ONE_THREAD, command, print_table

ENVIRONMENT = ONE_THREAD | {"PYTHONPATH": str(Path(__file__).parent)}
ISO, DAY_FIRST = "%Y-%m-%d", "%d/%m/%Y"
CASES = {
    "1 gauge, 5 other columns": ((1, 14_610, "D", 5), ISO),
    "10 gauges": ((10, 10_000, "D", 0), ISO),
    "100 gauges": ((100, 10_000, "D", 0), ISO),
    "100 gauges, 3 other columns": ((100, 10_000, "D", 3), ISO),
    "100 gauges, day first": ((100, 10_000, "D", 0), DAY_FIRST),
    "10-minute logger": ((1, 1_000_000, "10min", 0), f"{ISO} %H:%M:%S"),
    "10-minute logger, day first": ((1, 1_000_000, "10min", 0), f"{DAY_FIRST} %H:%M"),
}
READERS = {
    "from hyeto.records.reader import read": "read(path)",
    "import pandas": "pandas.read_csv(path, parse_dates=['date'], dayfirst=day_first)",
}


def write(path: str, case: str) -> None:
    import numpy as np
    import pandas as pd

    (stations, steps, step, weather), date_format = CASES[case]
    rng, size = np.random.default_rng(0), stations * steps
    dates = pd.date_range("1980-01-01", periods=steps, freq=step).strftime(date_format)
    columns = {
        "station": np.repeat([f"G{number:04}" for number in range(stations)], steps),
        "date": np.tile(dates, stations),
        "rain_mm": (rng.gamma(0.7, 8, size) * (rng.random(size) < 0.4)).round(1),
    }
    columns |= {f"temp_{n}": rng.normal(15, 6, size).round(1) for n in range(weather)}
    pd.DataFrame(columns).iloc[:, int(stations == 1) :].to_csv(path, index=False)


def measure(path: Path, date_format: str) -> list[object]:
    warm, cold = [], []
    for imports, reading in READERS.items():
        setup = f"{imports}; path, day_first = {str(path)!r}, {DAY_FIRST in date_format}"
        timed = f"import measure; print(measure.call(lambda: {reading}, 4).cpu_s)"
        warm.append(
            float(command([sys.executable, "-c", f"{setup}; {timed}"], **ENVIRONMENT).output)
        )
        cold.append(command([sys.executable, "-c", f"{setup}; {reading}"], **ENVIRONMENT))
    return [
        *warm,
        warm[0] / warm[1],
        cold[0].cpu_s / cold[1].cpu_s,
        *(round(cost.peak_mb) for cost in cold),
    ]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rain.csv"
        for case, ((stations, steps, *_), date_format) in CASES.items():
            # A child's peak memory starts at its parent's, so this process stays small.
            command([sys.executable, __file__, path, case])
            rows.append([case, f"{stations * steps:,}", *measure(path, date_format)])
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
    write(*sys.argv[1:]) if sys.argv[1:] else main()
