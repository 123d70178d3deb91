"""The one map that all parallel work goes through, and seeds that depend on the task alone."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar
from typing import TypeVar

import joblib
from joblib.parallel import LokyBackend
from threadpoolctl import threadpool_limits

from hyeto.core.errors import InputError
from hyeto.core.progress import track

T = TypeVar("T")
R = TypeVar("R")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


@contextmanager
def using(jobs: int | None) -> Iterator[None]:
    """Let every map inside the block use this many cores; None or -1 is all of them.

    Linear algebra stays on one thread, since its rounding depends on how the work is split.
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(
            f"Cannot use --jobs {jobs}. Give 1 or more, or leave it out for all cores."
        )
    token = _jobs.set(None if jobs == -1 else jobs)
    try:
        with threadpool_limits(1):
            yield
    finally:
        _jobs.reset(token)


def parallel_map(
    work: Callable[[T], R],
    tasks: Iterable[T],
    description: str,
    *,
    threads: bool = False,
    count: int | None = None,
) -> list[R]:
    """Return `work(task)` for each task, in order. A map inside a worker runs in that worker.

    `threads` suits work that releases the interpreter's lock; the rest runs in processes. Given
    their `count`, tasks are drawn only as workers become free.
    """
    if count is None:
        tasks = list(tasks)
        count = len(tasks)
    jobs = min(_jobs.get() or joblib.cpu_count(), count)
    if jobs > 1:
        backend = "threading" if threads else LokyBackend(inner_max_num_threads=1)
        pool = joblib.Parallel(jobs, backend=backend, return_as="generator")
        results = pool(joblib.delayed(_alone)(work, task) for task in tasks)
    else:
        results = map(work, tasks)
    return list(track(results, description, count))


def _alone(work: Callable[[T], R], task: T) -> R:
    context = Context()
    context.run(_jobs.set, 1)
    return context.run(work, task)


def seed_for(seed: int, *task: object) -> int:
    """Return a seed that is the same for this task whatever else runs, and wherever."""
    return zlib.crc32("\0".join(map(str, (seed, *task))).encode()) >> 1
