"""The layouts in which agencies publish climate indices, as tables with a row per month."""

import re

import numpy as np

from hyeto.records.beyond.seasons import Season
from hyeto.records.tables.cells import read_numbers
from hyeto.records.tables.layouts import VALUE
from hyeto.records.tables.names import fold
from hyeto.records.tables.table import Table

_CENTRED = re.compile(r"\br?oni\b")


def by_last_month(table: Table) -> Table | None:
    """Return a table of running means, labelled as DJF or JFM, dated by each one's last month.

    The year beside a label is that of its middle month, so NDJ 1950 ends in January 1951.
    """
    years = table.with_role("year")[:1]
    if not years or not len(table):
        return None
    frame = table.frame
    across = [name for name in table.names if Season.of_initials(name)]
    if len(across) >= 12:
        frame = frame.melt(years, across, "season", VALUE, ignore_index=False)
    for name, cells in frame.items():
        if cells.dtype == "str" and Season.of_initials(cells.iloc[0]):
            seasons = cells.map({text: Season.of_initials(text) for text in cells.unique()})
            frame, seasons = frame[seasons.notna()], seasons.dropna()
            first, length = np.array(seasons.tolist()).T
            last = (first + length // 2) % 12 + (length - 1) // 2
            year = read_numbers(frame[years[0]]).values + last // 12
            totals = ["TOTAL"] if {"TOTAL", "ANOM"} <= set(table.names) else []
            frame = frame.drop(columns=[name, *years, *totals])
            return Table(table.source, table.stem, frame.assign(year=year, month=last % 12 + 1))
    return None


def is_centred(name: str) -> bool:
    """Say whether an index is, by its name, a three-month mean dated by its middle month."""
    return bool(_CENTRED.search(fold(name)))


def without_footer(table: Table) -> tuple[Table, list[str]]:
    """Cut off the notes under a NOAA PSL table, and return their first line: the gap's mark."""
    tail = table.frame.tail(30).astype("str").fillna("")
    alone = tail.iloc[:, 0][(tail.iloc[:, 1:] == "").all(axis=1)]
    for line, mark in alone[alone.str.fullmatch(r"-\d+\.?\d*|99+\.?\d*")].items():
        return table.where(table.frame.index < line), [mark]
    return table, []
