"""GMDH beside the C++ `gmdh` package: time, memory and held-out error, on one thread.

The peer needs NumPy 1, so `uv` gives it an environment of its own in the temporary folder. Both
sides get the same rows, split, criterion, terms and number of survivors. "Equal" also turns off
what the peer lacks: the ridge, the fan-out limit and the reuse of inputs. Cold is the first fit in
a new process, and memory is how far it raises that process's peak. Over seven samples, the time is
the mean and the error the median, since the peer's polynomial at times explodes on new rows.
"""

import json
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measure import ONE_THREAD, call, command, print_table

PEER = Path(tempfile.gettempdir()) / "hyeto-peer-gmdh"
PEER_MEMORY = 2 * 2**30
GAIN = 0.001
ROWS, TEST_ROWS, SAMPLES = 10_000, 20_000, 7

PLAIN = {"ridge": 0, "gain": GAIN}
EQUAL = {**PLAIN, "fan_out": None, "reuse_inputs": False, "layers": 20}
CASES = {
    "MIA, equal, linear, keep 3": ("mia", 30, {**EQUAL, "degree": 1, "keep": 3, "holdout": 0.5}),
    "MIA, equal, quadratic, keep 3": ("mia", 30, {**EQUAL, "keep": 3, "holdout": 0.5}),
    "MIA, equal, quadratic, keep 8": ("mia", 30, EQUAL),
    "MIA, our defaults": ("mia", 30, {}),
    "COMBI, equal, linear": ("combi", 14, {**PLAIN, "degree": 1, "holdout": 0.5}),
}


def rows(method: str, count: int, inputs: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return correlated inputs, and a noisy law in some of them of the kind the method fits."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, inputs))
    X += 0.5 * rng.normal(size=(count, 1))
    if method == "combi":
        law = X[:, :8] @ np.linspace(1, 0.3, 8)
    else:
        law = X[:, 0] + 0.5 * X[:, 1] * X[:, 2] - 0.3 * X[:, 3] ** 2 + 0.5 * X[:, 4] - 0.4 * X[:, 5]
    return X, law + rng.normal(size=count)


def our_fit(method: str, settings: dict):
    from hyeto.models.catalog import ESTIMATORS

    return ESTIMATORS.build(f"gmdh-{method}", **settings).fit


def peer_fit(method: str, settings: dict, squares: float):
    import gmdh

    # It can add layers without end, so it gets a least gain and a cap on memory.
    resource.setrlimit(resource.RLIMIT_AS, (PEER_MEMORY, PEER_MEMORY))
    holdout = settings.get("holdout", 0.33)
    # Its limit is not a share, but a fall in the held-out rows' sum of squared errors.
    shared = {"test_size": holdout, "n_jobs": 1, "limit": GAIN * holdout * squares}
    if method == "combi":
        return lambda X, y: gmdh.Combi().fit(X, y, **shared)
    terms = gmdh.PolynomialType["LINEAR" if settings.get("degree") == 1 else "QUADRATIC"]
    shared |= {"k_best": settings.get("keep", 8), "polynomial_type": terms}
    return lambda X, y: gmdh.Mia().fit(X, y, **shared)


def worker(case: str, count: str, our_error: str = "") -> None:
    """Print the costs and the error: the peer's if our error is given, and otherwise ours."""
    method, inputs, settings = CASES[case]
    if our_error:
        fit = peer_fit(method, settings, int(count) * float(our_error) ** 2)
    else:
        fit = our_fit(method, settings)
    warm, errors = [], []
    for seed in range(1, SAMPLES + 1):
        work = partial(fit, *rows(method, int(count), inputs, seed))
        if seed == 1:
            before = peak_mb()
            cold = call(work).cpu_s
            extra_mb = peak_mb() - before
        warm.append(call(work, repeats=5 if cold < 1 else 1).cpu_s)
        X, y = rows(method, TEST_ROWS, inputs, seed=0)
        errors.append(np.sqrt(np.mean((work().predict(X) - y) ** 2)))
    print(json.dumps([cold, np.mean(warm), extra_mb, np.median(errors)]))


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run(python: object, *arguments: object) -> list[float]:
    return json.loads(command([python, __file__, *arguments], **ONE_THREAD).output)


def main() -> None:
    if not PEER.exists():
        subprocess.run(["uv", "venv", "-q", "--python", "3.11", PEER], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "-p", PEER, "gmdh==1.0.3", "numpy<2"], check=True)
    ours = {case: run(sys.executable, case, ROWS) for case in CASES}
    table = []
    for case, (cold, warm, mb, error) in ours.items():
        peer_cold, peer_warm, peer_mb, peer_error = run(PEER / "bin/python", case, ROWS, error)
        speeds = [warm, peer_warm, peer_warm / warm, peer_cold / cold]
        table.append([case, *speeds, mb, peer_mb, f"{error:.4f}", f"{peer_error:.4f}"])
    header = ["10,000 rows", "CPU s", "peer", "times faster", "cold", "MB", "peer", "RMSE", "peer"]
    print_table(header, table)
    table = []
    for case in list(CASES)[-2:]:
        _, warm, mb, _ = run(sys.executable, case, 10 * ROWS)
        table.append([case, warm, warm / ours[case][1], mb, mb / ours[case][2]])
    print_table(["100,000 rows", "CPU s", "growth", "MB", "growth"], table)


if __name__ == "__main__":
    worker(*sys.argv[1:]) if sys.argv[1:] else main()
