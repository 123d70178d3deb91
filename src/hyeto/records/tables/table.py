"""A table as it stands in its source, before any cell is interpreted."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import pandas as pd

from hyeto.core.arrays import BoolArray
from hyeto.core.errors import InputError
from hyeto.records.tables.dialects import Dialect, matching, recognise
from hyeto.records.tables.names import fold, mentions_rain, role


class NoTableError(InputError):
    """A file or sheet has no dated rows, like the notes and summaries that come with a record."""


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
        ignored = matching(self.dialect.ignore, self.names)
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
        raise self.error(f"{option} names {name!r}, but the columns are {listed(self.names)}.")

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


def closest(wanted: str, names: Sequence[str]) -> str | None:
    """Return the name that is the wanted one, exactly or but for case, accents and punctuation."""
    if wanted in names:
        return wanted
    alike = [name for name in names if fold(wanted) and fold(name) == fold(wanted)]
    return alike[0] if len(alike) == 1 else None


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def unescaped(text: str) -> str:
    """Drop the apostrophe that keeps a spreadsheet from running a text as a formula."""
    return re.sub(r"^'(?=[=+\-@\t\r])", "", text)


def distinct(names: Iterable[str]) -> list[str]:
    """Number the names that repeat."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in seen:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        seen[result[-1]] = max(seen[result[-1]], 1)
    return result
