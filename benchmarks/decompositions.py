"""EEMD beside the `emd` package at equal sifts, and the cost of each causal decomposition.

The second table counts in calls of the package: 256 points, 100 copies, 4 IMFs of 10 sifts.
"""

import sys
import tempfile

import numpy as np
import pandas as pd
from measure import DATA, call, command, print_table

from hyeto.decompose.catalog import DECOMPOSITIONS

POINTS, COPIES, IMFS, SIFTS = 256, 100, 4, 10


def forty_years():
    return pd.read_csv(DATA / "benchmark" / "daily" / "uk_heathrow.csv")["rain_mm"].to_numpy()


def one_eemd():
    """Return the CPU seconds of one decomposition: ours warm, and the package's."""
    import emd

    rain = np.nan_to_num(forty_years()[-POINTS:])
    ours = DECOMPOSITIONS.build("eemd", copies=COPIES, imfs=IMFS, sifts=SIFTS)
    fixed = {"stop_method": "fixed", "max_iters": SIFTS}
    return (
        call(lambda: ours.whole_series(rain), repeats=10).cpu_s,
        call(lambda: emd.sift.ensemble_sift(rain, COPIES, max_imfs=IMFS, imf_opts=fixed), 3).cpu_s,
    )


def in_own_process(name, years, cache):
    return command([sys.executable, __file__, name, years], NUMBA_CACHE_DIR=cache)


def main():
    with tempfile.TemporaryDirectory() as cache:
        runs = {"eemd, 40 years, cold": in_own_process("eemd", 40, cache)}
        runs["eemd, 4 years"] = in_own_process("eemd", 4, cache)
        runs |= {f"{name}, 40 years": in_own_process(name, 40, cache) for name in DECOMPOSITIONS}
    ours, peer = one_eemd()
    print_table(
        ["One EEMD", "hyeto, CPU s", "emd, CPU s", "Times faster"],
        [[f"{POINTS} points, {COPIES} copies", ours, peer, peer / ours]],
    )
    print_table(
        ["Causal, whole process, all cores", "Wall s", "CPU s", "Wall, in calls", "Peak MB"],
        [
            [name, cost.wall_s, cost.cpu_s, cost.wall_s / peer, cost.peak_mb]
            for name, cost in runs.items()
        ],
    )


if __name__ == "__main__":
    if len(sys.argv) == 3:
        DECOMPOSITIONS.build(sys.argv[1]).causal(forty_years()[: int(365.25 * int(sys.argv[2]))])
    else:
        main()
