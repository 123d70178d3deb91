"""Keeping a fit within memory: rows go in blocks, and what cannot fit is refused beforehand."""

from collections.abc import Callable, Iterator

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError

_BLOCK_CELLS = 2**17
_MAX_CELLS = 2**25


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Cut the rows into runs that stay in the processor's cache at this many numbers a row."""
    size = max(_BLOCK_CELLS // max(width, 1), 512)
    return (slice(start, start + size) for start in range(0, rows, size))


def by_blocks(predict: Callable[[FloatArray], FloatArray], X: FloatArray, width: int) -> FloatArray:
    """Return `predict(X)`, for a model that holds `width` numbers for each row as it works."""
    return np.concatenate([predict(X[rows]) for rows in blocks(len(X), width)])


def check_room(cells: int, what: str, remedy: str) -> None:
    """Refuse a table of this many numbers if the few copies that a fit makes pass a gigabyte."""
    if cells > _MAX_CELLS:
        raise InputError(
            f"{what} would need a table of {cells * 8 / 2**20:,.0f} MB, "
            f"and the limit is {_MAX_CELLS * 8 // 2**20} MB. {remedy}."
        )
