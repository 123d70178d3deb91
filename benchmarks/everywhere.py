"""Every command on a short record, a long one and a network, all apart from the benchmark cases.

Cold is the whole command with its report, on one core. Warm is its function again in that process.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import DATA, call, command, print_table

import hyeto

COMMANDS = {
    "check": {},
    "forecast": {"jobs": 1},
    "compare": {"jobs": 1},
    "audit": {"jobs": 1, "model": "modwt+linear"},
    "tune": {"jobs": 1, "model": "elm", "budget": 20},
    "outlook": {"predictors": str(DATA / "indices" / "indices.csv")},
}


def cold_then_warm(name: str, file: str, options: dict[str, object]) -> None:
    from hyeto.cli import app

    with tempfile.TemporaryDirectory() as out:
        flags = [f"--{option}={value}" for option, value in options.items()]
        app([name, file, *flags, "--out", out], standalone_mode=False)
    print(call(lambda: getattr(hyeto, name)(file, **options)).cpu_s)


def main(pattern: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        short = Path(folder, "three_years.csv")
        [cuenca] = (DATA / "agency").glob("POWER_*.csv")
        short.write_text("".join(cuenca.read_text().splitlines(True)[:1110]))
        records = {
            "3 years": short,
            "162 years": DATA / "agency" / "IDCJAC0009_066062_1800_Data.csv",
            "63 gauges": DATA / "networks" / "singapore_daily_rain.csv",
        }
        rows = []
        for size, file in records.items():
            for name, options in COMMANDS.items():
                if (size, name) != ("3 years", "outlook") and pattern in f"{size} {name}":
                    cost = command(
                        [sys.executable, __file__, "--one", json.dumps([name, str(file), options])]
                    )
                    warm_s = float(cost.output.split()[-1])
                    rows.append([size, name, cost.cpu_s - warm_s, warm_s, round(cost.peak_mb)])
    print_table(["record", "command", "cold, CPU s", "warm, CPU s", "peak MB"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="such as '162 years' or forecast")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    given = parser.parse_args()
    cold_then_warm(*json.loads(given.one)) if given.one else main(given.only)
