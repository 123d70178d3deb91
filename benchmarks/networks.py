"""Train each network here and in eager PyTorch: same weights, rows, batches and epochs, one core.

    python -m venv /tmp/torch-venv && /tmp/torch-venv/bin/pip install torch numpy
    python benchmarks/networks.py --torch /tmp/torch-venv/bin/python

Warm is a later fit in one process. The other times are whole processes that fit once, with an
empty compile cache (cold) and with the one that this leaves (rerun). The held-back costs show that
both sides learnt the same; each draws its own dropout, which `--dropout 0` turns off.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import measure
import numpy as np

NAMES = ["mlp", "lstm", "tcn", "drsn-tcn"]
# Thirty years of days. These widths need no padding, so both sides do the same arithmetic.
ROWS, STEPS, VARIABLES, STATICS, LEADS = 11_000, 8, 8, 16, 4


def rainy_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, STEPS * VARIABLES + STATICS))
    latest = X[:, (STEPS - 1) * VARIABLES :][:, :LEADS]
    wet = rng.normal(size=latest.shape) < latest * X[:, [-1]] + latest / 2
    return X, wet * rng.exponential(np.exp(latest / 4))


def build(name, options):
    from hyeto.models.catalog import ESTIMATORS

    window = {} if name == "mlp" else {"window": (STEPS, VARIABLES)}
    length = {"epochs": options.epochs, "patience": options.epochs}
    model = ESTIMATORS.build(name, dropout=options.dropout, **length, **window)
    return model.set_params(**model.forecast_defaults)


def export(name, options, path):
    """Save the untrained weights, scaled rows and shuffle that a fit starts from."""
    import jax

    from hyeto.models.neural.columns import Columns
    from hyeto.models.neural.losses import HurdleGamma

    model, (X, y) = build(name, options), rainy_rows()
    columns, loss = Columns(X, *model._window(X.shape[1])), HurdleGamma(y)
    rng = np.random.default_rng(model.random_state)
    trunk = jax.tree.leaves_with_path(model._trunk(rng, columns.layout))
    np.savez(
        path,
        settings=json.dumps({"name": name, **model.get_params()}),
        inputs=columns.arrange(X),
        target=loss.scaled(y).astype(np.float32),
        start=loss.start.astype(np.float32),
        order=rng.permutation(ROWS - int(model.holdout * ROWS)),
        **{jax.tree_util.keystr(key, simple=True, separator="."): leaf for key, leaf in trunk},
    )


def fit(name, options):
    model, rows = build(name, options), rainy_rows()
    cost = measure.call(lambda: model.fit(*rows), options.repeats)
    print(cost.cpu_s, model.progress_.best_cost)


def compare(name, options, folder):
    job, peer = folder / f"{name}.npz", Path(__file__).with_name("networks_torch.py")
    ours = [sys.executable, __file__, "--epochs", options.epochs, "--dropout", options.dropout]
    environment = {**measure.ONE_THREAD, "JAX_COMPILATION_CACHE_DIR": str(folder / name)}
    measure.command([*ours, "--export", job, name], **environment)
    cold, rerun, warm = (
        measure.command([*ours, "--repeats", repeats, name], **environment) for repeats in (1, 1, 4)
    )
    once, again = (
        measure.command([options.torch, peer, job, repeats], **environment) for repeats in (1, 2)
    )
    (warm_s, cost), (peer_s, peer_cost) = (map(float, run.output.split()) for run in (warm, again))
    return [
        name,
        warm_s,
        peer_s,
        peer_s / warm_s,
        cold.cpu_s,
        rerun.cpu_s,
        once.cpu_s,
        f"{cold.peak_mb:.0f} / {once.peak_mb:.0f}",
        f"{cost:.4f} / {peer_cost:.4f}",
    ]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--torch", default=sys.executable, help="a Python that has PyTorch")
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--dropout", type=float, default=0.1)
    parser.add_argument("--export", help=argparse.SUPPRESS)
    parser.add_argument("--repeats", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.export:
        return export(options.names[0], options, options.export)
    if options.repeats:
        return fit(options.names[0], options)
    # Every process inherits this one core.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        rows = [compare(name, options, Path(folder)) for name in options.names]
    header = ["Network", "Warm CPU s", "PyTorch", "Times faster", "Cold process s", "Rerun s"]
    header += ["PyTorch process s", "Peak MB / PyTorch", "Held-back cost / PyTorch"]
    return measure.print_table(header, rows)


if __name__ == "__main__":
    main()
