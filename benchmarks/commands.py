"""The default forecast's cost beside the LightGBM baseline, and the cost of starting up."""

import sys
import tempfile

from baseline import HEATHROW, TEST_FROM, lightgbm_baseline
from measure import call, command, print_table

import hyeto

HYETO = [sys.executable, "-m", "hyeto"]

if __name__ == "__main__":
    # Children are measured first, since each starts with this process's peak memory.
    with tempfile.TemporaryDirectory() as out:
        whole = command([*HYETO, "forecast", HEATHROW, "--out", out])
    help_ = min(command([*HYETO, "--help"]) for _ in range(5))
    forests = min(command([sys.executable, "-c", "import sklearn.ensemble"]) for _ in range(5))
    cold, warm = (call(lambda: hyeto.compare(HEATHROW, test_from=TEST_FROM), n) for n in (1, 3))
    baseline = lightgbm_baseline()
    rows = [
        ["LightGBM baseline", baseline.cpu_s, 1.0, ""],
        ["hyeto.compare, warm", warm.cpu_s, warm.cpu_s / baseline.cpu_s, ""],
        ["hyeto.compare, cold", cold.cpu_s, cold.cpu_s / baseline.cpu_s, ""],
        [
            "hyeto forecast, with report",
            whole.cpu_s,
            whole.cpu_s / baseline.cpu_s,
            round(whole.peak_mb),
        ],
    ]
    print_table(["work", "CPU s", "share of the baseline", "peak MB"], rows)
    row = [help_.wall_s, forests.wall_s, help_.wall_s / forests.wall_s]
    print_table(["hyeto --help, s", "import sklearn.ensemble, s", "ratio"], [row])
