"""A variable at many places and times: a seasonal model's runs, sea temperatures, or rain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Literal, Self

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.beyond.seasons import Season
from hyeto.records.days import months_of
from hyeto.records.tables.names import RAIN_ROLES, role

UNDATED = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False)
class Grid:
    """`values` are on (row, cell), and `positions` are each cell's latitude and longitude.

    A row is for the days from `first` to `last`, counted from 1970. A model's run began on the day
    `started`, which is otherwise `UNDATED`. `labels` and `names` are those of stations or indices.
    """

    source: str
    stem: str
    variable: str
    units: str
    first: IntArray
    last: IntArray
    started: IntArray
    values: FloatArray
    positions: FloatArray
    layout: Literal["grid", "station", "index"] = "grid"
    labels: tuple[str, ...] = ()
    names: tuple[str, ...] = ()

    @property
    def is_rain(self) -> bool:
        known = ("prate", "pre", "aprod", "tprate")
        return self.variable.lower() in known or role(self.variable) in RAIN_ROLES

    @property
    def is_forecast(self) -> bool:
        return bool((self.started != UNDATED).all())

    @property
    def seasons(self) -> set[Season]:
        """The runs of months that the rows touch."""
        first, last = months_of(self.first), months_of(self.last)
        return set(map(Season, (first % 12).tolist(), (last - first + 1).tolist()))

    def places(self) -> list[str]:
        """Return the labels, or for a grid such names as 10.5N_76E."""
        return list(self.labels) or [
            f"{abs(north):g}{'NS'[north < 0]}_{abs(east):g}{'EW'[east < 0]}"
            for north, east in self.positions.tolist()
        ]

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        """Return all the rows in order, averaging those of the same dates, as members are."""
        keys = np.hstack([[piece.first, piece.last, piece.started] for piece in pieces]).T
        keys, rows = np.unique(keys, axis=0, return_inverse=True)
        values = np.vstack([piece.values for piece in pieces])
        if len(keys) == len(rows):
            values = values[np.argsort(rows)]
        else:
            values = pd.DataFrame(values).groupby(rows).mean().to_numpy()
        first, last, started = keys.T
        return replace(pieces[0], first=first, last=last, started=started, values=values)


def join_pieces(grids: list[Grid]) -> list[Grid]:
    """Join each model's hindcasts and forecasts: one variable on one grid, at different times.

    Where a piece would fit several models, it goes to the one whose file is named most like it.
    """
    joined: list[Grid] = []
    for grid in sorted(grids, key=lambda grid: -len(grid.first)):
        fits = [at for at, other in enumerate(joined) if _continues(grid, other)]
        if not fits:
            joined.append(grid)
            continue
        at = max(fits, key=lambda at: SequenceMatcher(None, grid.stem, joined[at].stem).ratio())
        joined[at] = Grid.joined([joined[at], grid])
    return joined


def _continues(grid: Grid, other: Grid) -> bool:
    def times(grid: Grid) -> set[tuple[int, ...]]:
        return set(zip(grid.first, grid.last, grid.started, strict=True))

    return (
        (grid.variable, grid.labels) == (other.variable, other.labels)
        and np.array_equal(grid.positions, other.positions, equal_nan=True)
        and times(grid).isdisjoint(times(other))
    )
