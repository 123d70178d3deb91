"""The one map that all parallel work goes through, and seeds that depend on the task alone."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from contextvars import Context, ContextVar
from functools import partial
from typing import Any, TypeVar

import joblib
from joblib.parallel import LokyBackend
from threadpoolctl import threadpool_limits

from hyeto.core.cluster import Cluster, connected, workers_keep_dying
from hyeto.core.errors import InputError
from hyeto.core.progress import track

T = TypeVar("T")
R = TypeVar("R")

_MOST_DEATHS = 3

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def using(jobs: int | None, scheduler: str | None = None) -> Iterator[None]:
    """Let every map inside the block use this many cores; None or -1 is all of them.

    Given the address of a Dask `scheduler`, its workers take the place of this machine's
    processes. Linear algebra stays on one thread, since its rounding depends on how the work is
    split.
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(
            f"Cannot use --jobs {jobs}. Give 1 or more, or leave it out for all cores."
        )
    with ExitStack() as stack:
        stack.callback(_jobs.reset, _jobs.set(None if jobs == -1 else jobs))
        if scheduler is not None:
            stack.callback(_cluster.reset, _cluster.set(stack.enter_context(connected(scheduler))))
        stack.enter_context(threadpool_limits(1))
        yield


def parallel_map(
    work: Callable[[T], R],
    tasks: Iterable[T],
    description: str,
    *,
    threads: bool = False,
    count: int | None = None,
    finished: Callable[[int, R], object] | None = None,
) -> list[R]:
    """Return `work(task)` for each task, in order. A map inside a worker runs in that worker.

    `threads` suits work that releases the interpreter's lock; the rest runs in processes, and is
    repeated if its process dies. Given their `count`, tasks are drawn only as workers become free.
    `finished` is called here, with a task's place and result, as soon as each ends.
    """
    if count is None:
        tasks = list(tasks)
        count = len(tasks)
    jobs = min(_jobs.get() or joblib.cpu_count(), count)
    ended: Iterable[tuple[int, R]]
    if (cluster := _cluster.get()) and not threads:
        ended = cluster.run(partial(_alone, work, *task) for task in enumerate(tasks))
    elif jobs > 1:
        ended = _on_cores(work, enumerate(tasks), jobs, threads)
    else:
        ended = enumerate(map(work, tasks))
    results = {}
    for place, result in track(ended, description, count):
        results[place] = result
        if finished:
            finished(place, result)
    return [results[place] for place in range(len(results))]


def _on_cores(
    work: Callable[[T], R], tasks: Iterator[tuple[int, T]], jobs: int, threads: bool
) -> Iterator[tuple[int, R]]:
    unfinished: dict[int, T] = {}
    deaths: Counter[int] = Counter()

    def calls() -> Iterator[Any]:
        yield from (joblib.delayed(_alone)(work, *task) for task in list(unfinished.items()))
        for place, task in tasks:
            unfinished[place] = task
            yield joblib.delayed(_alone)(work, place, task)

    while max(deaths.values(), default=0) <= _MOST_DEATHS:
        backend = "threading" if threads else LokyBackend(inner_max_num_threads=1)
        # By default joblib would keep every task's large arrays in shared memory until the end.
        pool = joblib.Parallel(jobs, backend, return_as="generator_unordered", max_nbytes=None)
        try:
            for place, result in pool(calls()):
                del unfinished[place]
                yield place, result
            return
        except BrokenExecutor:
            deaths.update(list(unfinished))
    raise workers_keep_dying()


def _alone(work: Callable[[T], R], place: int, task: T) -> tuple[int, R]:
    context = Context()
    context.run(_jobs.set, 1)
    return place, context.run(work, task)


def seed_for(seed: int, *task: object) -> int:
    """Return a seed that is the same for this task whatever else runs, and wherever."""
    return zlib.crc32("\0".join(map(str, (seed, *task))).encode()) >> 1
