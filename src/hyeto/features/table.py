"""A table of named features, a row per origin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hyeto.core.arrays import FloatArray


class Column(NamedTuple):
    """A feature. Columns of one `role` are alike enough to be regularised together."""

    name: str
    variable: str
    role: str
    component: str | None = None
    lead: int | None = None
    """Set where the column describes the step forecast, and so serves that lead alone."""


Feature = tuple[Column, FloatArray]


@dataclass(frozen=True)
class Table:
    """Finite features. With a `window` of (steps, variables), those columns come first."""

    columns: tuple[Column, ...]
    values: FloatArray
    window: tuple[int, int] | None = None

    @classmethod
    def of(cls, features: Sequence[Feature], window: tuple[int, int] | None = None) -> Self:
        """Stack features. Those with gaps are anomalies, so a gap becomes the usual value, 0."""
        values = np.stack([series for _, series in features]).T
        values[np.isnan(values)] = 0
        return cls(tuple(column for column, _ in features), values, window)

    def where(self, keep: Callable[[Column], bool]) -> Self:
        """Drop the other columns. In a window they are zeroed, which keeps its spacing."""
        kept = np.array([keep(column) for column in self.columns])
        if kept.all():
            return self
        stays = kept | (np.arange(len(kept)) < np.prod(self.window or 0))
        columns = tuple(column for column, stay in zip(self.columns, stays, strict=True) if stay)
        return type(self)(columns, self.values[:, stays] * kept[stays], self.window)

    def shuffled(self, variable: str) -> Self:
        """Return the table with one variable's columns in a random order of rows."""
        moved = [column.variable == variable for column in self.columns]
        values = self.values.copy()
        values[:, moved] = np.random.default_rng(0).permutation(values[:, moved])
        return type(self)(self.columns, values, self.window)
