"""What a report holds, apart from how it is laid out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Chart:
    """A figure not yet drawn, and the numbers that it shows. `name` is its file's stem."""

    name: str
    caption: str
    draw: Callable[[], "Figure"]
    data: pd.DataFrame


@dataclass(frozen=True)
class Table:
    """A table as it is shown, its headers in plain words."""

    caption: str
    data: pd.DataFrame


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs, charts and tables. All text is plain and is escaped."""

    title: str
    blocks: Sequence[str | Chart | Table]


@dataclass(frozen=True)
class Page:
    """A report: the verdicts first, then what the reader must know, then the sections."""

    title: str
    verdicts: Sequence[str]
    notes: Sequence[str]
    sections: Sequence[Section]
