"""Running tasks on a Dask cluster. Each travels whole, so workers need no disk in common."""

import logging
import math
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from hyeto.core.errors import FitError, InputError

R = TypeVar("R")

CONNECT_S = 5
WAIT_FOR_WORKERS_S = 30
_LOOK_EVERY_S = 1
_FETCH_S = 30


@dataclass(frozen=True)
class Cluster:
    """A connection to a scheduler."""

    address: str
    client: Any

    def run(self, calls: Iterator[Callable[[], R]]) -> Iterator[R]:
        """Yield the results as they finish. Dask repeats the calls of a worker that dies."""
        import cloudpickle
        import distributed
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        finished, slots, next_look = distributed.as_completed(loop=self.client.loop), 0, -math.inf
        try:
            while True:
                if time.monotonic() >= next_look:
                    slots, next_look = self._slots(), time.monotonic() + _LOOK_EVERY_S
                # Only enough are sent to keep the workers busy, so the scheduler holds little.
                for call in islice(calls, max(2 * slots - finished.count(), 0)):
                    finished.add(self.client.submit(_call, cloudpickle.dumps(call), pure=False))
                if finished.is_empty():
                    return
                with finished.thread_condition:
                    finished.thread_condition.wait_for(finished.has_ready, _LOOK_EVERY_S)
                for future in finished.next_batch(block=False):
                    try:
                        yield pickle.loads(future.result(_FETCH_S))
                    except TimeoutError:
                        finished.add(future)  # Its worker may have died holding the result.
        except distributed.KilledWorker:
            raise workers_keep_dying() from None
        except (CancelledError, CommClosedError, ClosedClientError):
            raise self._lost() from None

    def _slots(self) -> int:
        """Return how many tasks the workers can run at once, waiting a while if there are none."""
        deadline = time.monotonic() + WAIT_FOR_WORKERS_S
        while time.monotonic() < deadline:
            if self.client.status != "running":
                raise self._lost()
            try:
                if slots := sum(self.client.nthreads().values()):
                    return int(slots)
            except OSError:
                raise self._lost() from None
            time.sleep(0.2)
        raise InputError(
            f"The scheduler at {self.address} has had no workers for {WAIT_FOR_WORKERS_S} seconds. "
            f"Start some with: dask worker {self.address} --nworkers=-1 --nthreads 1"
        )

    def _lost(self) -> InputError:
        return InputError(
            f"The scheduler at {self.address} stopped answering. Restart it and run this again."
        )


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """Connect to a scheduler whose machines have this version of hyeto."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install 'hyeto[dask]'"
        ) from None
    with ExitStack() as stack:
        # Dask would log, with tracebacks, the same failures that are raised here.
        log = logging.getLogger("distributed.client")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL + 1)
        try:
            client = distributed.Client(str(address), timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError):
            raise InputError(
                f"Cannot reach a scheduler at {address}. Give the address that dask scheduler "
                "printed, such as tcp://HOST:8786, or leave out --scheduler to run here."
            ) from None
        stack.callback(client.close)
        _check_versions(client, address)
        yield Cluster(address, client)


def workers_keep_dying() -> FitError:
    return FitError(
        "Worker processes keep dying on the same task, most likely for lack of memory. "
        "Run fewer workers, or give each more memory."
    )


def _check_versions(client: Any, address: str) -> None:
    found = client.run(version, "hyeto", on_error="return")
    try:
        found[address] = client.run_on_scheduler(version, "hyeto")
    except ImportError as missing:
        found[address] = missing
    for where, theirs in found.items():
        # A worker that could not be asked has died, which costs nothing.
        if isinstance(theirs, str | ImportError) and theirs != version("hyeto"):
            has = f"hyeto {theirs}" if isinstance(theirs, str) else "no hyeto"
            raise InputError(
                f"The Dask process at {where} has {has}. "
                f"Install hyeto {version('hyeto')} there, and restart it."
            )


def _call(packed: bytes) -> bytes:
    """Run a call that was packed as bytes, which Dask neither searches nor hashes."""
    import cloudpickle

    call = pickle.loads(packed)
    # Never undone, since other threads of this worker may be in the middle of their tasks.
    threadpool_limits(1)
    return bytes(cloudpickle.dumps(call()))
