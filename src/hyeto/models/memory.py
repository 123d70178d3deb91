"""Keeping a fit within memory: rows go in blocks, and what cannot fit is refused beforehand."""

from collections.abc import Callable, Iterator

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError

CACHED_CELLS = 2**17
"""About as many numbers as stay in the processor's cache."""

_GB = 2**30
_MAX_BYTES = 2 * _GB
# A solver holds its matrix, a damped or centred copy, the factors and their workspace.
_WORKING_COPIES = 8


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Cut the rows into runs that stay in the processor's cache at this many numbers a row."""
    size = max(CACHED_CELLS // max(width, 1), 512)
    return (slice(start, start + size) for start in range(0, rows, size))


def by_blocks(predict: Callable[[FloatArray], FloatArray], X: FloatArray, width: int) -> FloatArray:
    """Return `predict(X)`, for a model that holds `width` numbers for each row as it works."""
    return np.concatenate([predict(X[rows]) for rows in blocks(len(X), width)])


def check_room(size_bytes: float, what: str, remedy: str) -> None:
    """Refuse a fit that would need more than the limit."""
    if size_bytes > _MAX_BYTES:
        raise InputError(
            f"{what} would need about {size_bytes / _GB:,.1f} GB, "
            f"and the limit is {_MAX_BYTES // _GB} GB. {remedy}."
        )


def check_table(cells: int, what: str, remedy: str) -> None:
    """Refuse a table of this many numbers if there is no room to work on it."""
    check_room(8 * cells * _WORKING_COPIES, what, remedy)


def check_forest(trees: int, leaves: int, node_bytes: int) -> None:
    """Refuse a forest if there is no room for every tree to grow this many leaves."""
    check_room(
        trees * 2 * leaves * node_bytes,
        f"{trees:,} trees of up to {leaves:,} leaves",
        "Use fewer trees or rows, or a larger leaf",
    )
