"""`hyeto tune --model drsn-tcn-rf --optimizer gm-opa` on 80 years of months, beside PyTorch.

    python -m venv /tmp/torch-venv && /tmp/torch-venv/bin/pip install torch scikit-learn
    python benchmarks/tuning.py --torch /tmp/torch-venv/bin/python --budget 200

hyeto's time is the whole command on one core, with JAX's and Numba's caches empty (cold) and then
with what this leaves in them. A third run, not timed, saves every fit that the command makes. The
peer repeats those in eager PyTorch and scikit-learn's forest, with the same rows, weights and
epochs; it is spared the reading, the features and the scoring.
"""

import argparse
import json
import os
import sys
import tempfile
from itertools import count
from pathlib import Path

import measure
import numpy as np

RECORD = measure.DATA / "benchmark" / "monthly" / "in_kerala.csv"
MODEL, OPTIMIZER = "drsn-tcn-rf", "gm-opa"


def export(budget, folder):
    import jax

    import hyeto
    from hyeto.models.neural.hybrids import TCNForest

    numbers, fit = count(), TCNForest._fit

    def saving(model, table, target):
        fit(model, table, target)
        rng = np.random.default_rng(model.random_state)
        trunk = jax.tree.leaves_with_path(model._trunk(rng, model.columns_.layout))
        weights = {jax.tree_util.keystr(key, simple=True, separator="."): w for key, w in trunk}
        # The peer is spared the zero taps that pad a short kernel.
        weights |= {key: w[w.any(axis=1)] for key, w in weights.items() if "direction" in key}
        settings = model.get_params() | {"name": "drsn-tcn", "epochs": model.progress_.epoch}
        np.savez(
            folder / f"{next(numbers)}.npz",
            settings=json.dumps(settings | {"window": model.columns_.layout[:2]}),
            inputs=model.columns_.arrange(table),
            target=np.nan_to_num(model.loss_.scaled(target)).astype(np.float32),
            start=model.loss_.start.astype(np.float32),
            order=rng.permutation(len(table) - int(model.holdout * len(table))),
            **weights,
        )

    TCNForest._fit = saving
    hyeto.tune(RECORD, MODEL, optimizer=OPTIMIZER, budget=budget, jobs=1)


def compare(budget, torch, folder):
    environment = {**measure.ONE_THREAD, "JAX_COMPILATION_CACHE_DIR": str(folder / "jax")}
    environment["NUMBA_CACHE_DIR"] = str(folder / "numba")
    ours = [sys.executable, "-m", "hyeto", "tune", RECORD, "--model", MODEL, "--jobs", 1]
    ours += ["--optimizer", OPTIMIZER, "--budget", budget, "--out", folder / "out"]
    cold, warm = (measure.command(ours, **environment) for _ in range(2))
    saver = [sys.executable, __file__, "--export", folder, "--budget", budget]
    measure.command(saver, **environment)
    script = Path(__file__).with_name("tuning_torch.py")
    peer = measure.command([torch, script, folder], **environment)
    times = [cold.cpu_s, warm.cpu_s, peer.cpu_s, peer.cpu_s / cold.cpu_s, peer.cpu_s / warm.cpu_s]
    memory = " / ".join(f"{run.peak_mb:.0f}" for run in (cold, warm, peer))
    return [budget, len(list(folder.glob("*.npz"))), *times, memory]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--torch", default=sys.executable, help="a Python that has PyTorch")
    parser.add_argument("--budget", type=int, action="append", help="repeatable (default: 200)")
    parser.add_argument("--export", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.export:
        return export(options.budget[0], options.export)
    # Every process inherits this one core.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rows = []
    for budget in options.budget or [200]:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(compare(budget, options.torch, Path(folder)))
    header = ["Budget", "Fits", "Cold CPU s", "Warm", "PyTorch", "Times faster, cold", "Warm"]
    return measure.print_table([*header, "Peak MB, cold / warm / PyTorch"], rows)


if __name__ == "__main__":
    main()
