"""The default forecast's cost beside the LightGBM baseline, and the cost of starting up."""

import sys
import tempfile

from baseline import HEATHROW, TEST_FROM, lightgbm_baseline
from measure import call, command, print_table

import hyeto

HYETO = [sys.executable, "-m", "hyeto"]
LEARNERS = """tree knn xgboost elm anfis lssvm mlp bp-nn scg-nn lm-nn lstm tcn drsn-tcn tcn-rf
drsn-tcn-rf"""

if __name__ == "__main__":
    # Children are measured first, since each starts with this process's peak memory.
    with tempfile.TemporaryDirectory() as out:
        whole = command([*HYETO, "forecast", HEATHROW, "--out", out])
        models = [f"--model={name}" for name in LEARNERS.split()]
        fifteen = command(
            [*HYETO, "compare", HEATHROW, *models, "--out", out], JAX_COMPILATION_CACHE_DIR=out
        )
    help_ = min(command([*HYETO, "--help"]) for _ in range(5))
    forests = min(command([sys.executable, "-c", "import sklearn.ensemble"]) for _ in range(5))
    cold, warm = (call(lambda: hyeto.compare(HEATHROW, test_from=TEST_FROM), n) for n in (1, 3))
    baseline = lightgbm_baseline()
    costs = {
        "LightGBM baseline": baseline,
        "hyeto.compare, warm": warm,
        "hyeto.compare, cold": cold,
        "hyeto forecast, with report": whole,
        "hyeto compare, fifteen learners, compiling": fifteen,
    }
    rows = [
        [name, c.cpu_s, c.cpu_s / baseline.cpu_s, f"{c.peak_mb:.0f}"] for name, c in costs.items()
    ]
    print_table(["work", "CPU s", "share of the baseline", "peak MB"], rows)
    row = [help_.wall_s, forests.wall_s, help_.wall_s / forests.wall_s]
    print_table(["hyeto --help, s", "import sklearn.ensemble, s", "ratio"], [row])
