"""What a report holds, apart from how it is laid out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Chart:
    """A figure not yet drawn, and the numbers that it shows. `name` is its file's stem.

    On a phone a wide figure is laid out again, or if it is `rigid`, scaled down.
    """

    name: str
    caption: str
    draw: Callable[[], "Figure"]
    data: pd.DataFrame
    title: str = ""
    rigid: bool = False


@dataclass(frozen=True)
class Table:
    """A table as it is shown, its headers in plain words. A `sortable` one sorts on a click."""

    caption: str
    data: pd.DataFrame
    sortable: bool = False


@dataclass(frozen=True)
class Listing:
    """Text whose lines and spaces matter, such as equations."""

    caption: str
    text: str


Block = str | Chart | Table | Listing


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs, charts and tables. All text is plain and is escaped.

    A folded section opens on a click, and is printed in full.
    """

    title: str
    blocks: Sequence[Block]
    folded: bool = False


@dataclass(frozen=True)
class Page:
    """A report: the verdicts first, then what the reader must know, then the sections."""

    title: str
    verdicts: Sequence[str]
    notes: Sequence[str]
    sections: Sequence[Section]
    subtitle: str = ""
