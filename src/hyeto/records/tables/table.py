"""A table as it stands in its source, before any cell is interpreted."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Self

import pandas as pd

from hyeto.core.arrays import BoolArray
from hyeto.core.errors import InputError
from hyeto.records.tables.dialects import Dialect, recognise
from hyeto.records.tables.matching import closest
from hyeto.records.tables.names import mentions_rain, role


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, indexed by line number.

    `source` names the table in messages, and `stem` names its gauge if nothing else does. `above`
    holds the rows over the header, and `units` what stands under each column's name.
    """

    source: str
    stem: str
    frame: pd.DataFrame
    above: Sequence[Sequence[str]] = ()
    units: dict[str, str] = field(default_factory=dict)
    known_dialect: Dialect | None = None
    row_word: str = "line"

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def names(self) -> list[str]:
        return self.frame.columns.tolist()

    @cached_property
    def title(self) -> str:
        return "\n".join("\t".join(row).strip() for row in self.above).strip()

    @cached_property
    def dialect(self) -> Dialect:
        return self.known_dialect or recognise(self.names, self.title)

    def with_frame(self, frame: pd.DataFrame) -> Self:
        return replace(self, frame=frame, known_dialect=self.dialect)

    def where(self, keep: BoolArray) -> Self:
        return self if keep.all() else self.with_frame(self.frame[keep])

    def with_role(self, *roles: str) -> list[str]:
        """Return the columns whose names have one of these roles, less those that are ignored."""
        return [name for name, kind in self._roles.items() if kind in roles]

    @cached_property
    def _roles(self) -> dict[str, str]:
        ignored = self.dialect.ignored(self.names)
        roles = {name: role(name) for name in self.names if name not in ignored}
        for name in [name for name, kind in roles.items() if kind == "station"]:
            # "North gauge" or "Central Station" may head that gauge's readings.
            depths = self.frame[name].iloc[:400].astype("str").str.fullmatch(r"\d+[.,]\d*[1-9]")
            if depths.any() and self.frame[name].iloc[:400].nunique() > 3:
                roles[name] = "rain" if mentions_rain(name) else "other"
        return roles

    def column(self, name: str, option: str) -> str:
        """Return the column that a user named with an option."""
        if found := closest(name, self.names) or closest(f"column {name}", self.names):
            return found
        raise self.error(f"{option} names {name!r}, but the columns are {quoted(self.names)}.")

    def fact(self, key: str, value: str) -> str | None:
        """Return what the rows above the header give for a key, beside it or under it."""
        if found := re.search(rf"(?im)\b(?:{key})[ \t:=]+({value})", self.title):
            return found[1]
        for row, below in zip(self.above, self.above[1:], strict=False):
            for name, cell in zip(row, below, strict=False):
                if re.fullmatch(key, name, re.IGNORECASE) and re.fullmatch(value, cell):
                    return cell
        return None

    def place(self, row: int) -> str:
        return f"{self.source}, {self.row_word} {self.frame.index[row]}"

    def error(self, message: str, row: int | None = None) -> InputError:
        """Return an error about the table, or about the row at a position."""
        return InputError(f"{self.source if row is None else self.place(row)}: {message}")


def quoted(names: Sequence[str], most: int = 12) -> str:
    """Return the first few names as a message shows them."""
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def unescaped(text: str) -> str:
    """Drop the apostrophe that keeps a spreadsheet from running a text as a formula."""
    return re.sub(r"^'(?=[=+\-@\t\r])", "", text)


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number the names that repeat, or are taken already."""
    used, counts = set(taken), Counter[str]()
    result = []
    for name in names:
        label = name
        while label in used:
            counts[name] += 1
            label = f"{name} ({counts[name] + 1})"
        used.add(label)
        result.append(label)
    return result


def frame_of(rows: Sequence[Sequence[str]], lines: Sequence[int]) -> pd.DataFrame:
    """Return rows of any lengths as columns of text."""
    columns = dict(enumerate(zip_longest(*rows, fillvalue="")))
    return pd.DataFrame(columns, index=pd.Index(lines, dtype="int64"), dtype="str")
