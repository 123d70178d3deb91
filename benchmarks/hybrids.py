"""What a wavelet adds to the cost of `linear`, as whole `compare` runs on 40 years at Heathrow.

Warm runs are in this process, from the file to the scores. Cold runs are the command, with its
start-up and its tables. Each is the least of several, on one thread.
"""

import sys
import tempfile
from functools import partial

from measure import DATA, ONE_THREAD, call, command, print_table

import hyeto

FILE = DATA / "benchmark" / "daily" / "uk_heathrow.csv"
LIMITS = {"linear": 1, "modwt+linear": 2, "dwt+linear": 4, "wpt+linear": 4}


def cold(model):
    with tempfile.TemporaryDirectory() as out:
        options = ["--model", model, "--jobs", 1, "--no-report", "--out", out]
        arguments = [sys.executable, "-m", "hyeto", "compare", FILE, *options]
        return min((command(arguments, **ONE_THREAD) for _ in range(2)), key=lambda c: c.cpu_s)


def main():
    # Cold runs come first, since a child's peak memory starts from its parent's.
    colds = {model: cold(model) for model in LIMITS}
    rows = []
    for model, limit in LIMITS.items():
        warm_s = call(partial(hyeto.compare, FILE, model, jobs=1), repeats=3).cpu_s
        plain_s, first = rows[0][1] if rows else warm_s, colds[model]
        ratios = warm_s / plain_s, first.cpu_s / colds["linear"].cpu_s
        rows.append([model, warm_s, ratios[0], first.cpu_s, ratios[1], limit, first.peak_mb])
    print_table(["Model", "Warm CPU s", "Ratio", "Cold CPU s", "Ratio", "Limit", "Peak MB"], rows)


if __name__ == "__main__":
    main()
