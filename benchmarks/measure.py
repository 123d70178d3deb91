"""Timing, memory and tables, shared by the benchmarks."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("HYETO_DATA", Path(__file__).parents[2] / "shared" / "data"))
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float = float("nan")
    output: str = ""


def call(work: Callable[[], object], repeats: int = 1) -> Cost:
    """Return the least cost of a call in this process."""
    costs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        costs.append(Cost(time.perf_counter() - wall, time.process_time() - cpu))
    return min(costs)


def command(arguments: Sequence[object], **environment: str) -> Cost:
    """Return the cost of a whole process, start-up included, and what it printed."""
    wall = time.perf_counter()
    with subprocess.Popen(
        list(map(str, arguments)), env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed:\n{output}")
    cpu_s = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - wall, cpu_s, usage.ru_maxrss / 1024, output)


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], style: str = ".3g"
) -> None:
    """Print a Markdown table, with floats in the given format."""
    for row in [header, ["---"] * len(header), *rows]:
        cells = (format(cell, style) if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
