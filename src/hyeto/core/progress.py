"""Progress of long work. The library reports it; only a caller that asks for it shows it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Display = Callable[[Iterable[Any], str, int], Iterable[Any]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    """Yield the items, advancing a progress bar if one is showing."""
    display = _display.get()
    return display(items, description, total) if display and total > 1 else items


@contextmanager
def showing(display: Display) -> Iterator[None]:
    """Send the progress of everything inside the block to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Put the name of a stage of the work before every description inside the block."""
    display = _display.get()

    def named(items: Iterable[Any], description: str, total: int) -> Iterable[Any]:
        return display(items, f"{name}: {description}", total) if display else items

    with showing(named):
        yield
