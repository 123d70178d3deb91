"""Columns separated by spaces, where an empty cell or a unit shows only by its position."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyeto.core.arrays import IntArray
from hyeto.core.errors import InputError
from hyeto.records.tables.headers import Header, Row
from hyeto.records.tables.spellings import CLOCK, looks_like_date
from hyeto.records.tables.table import distinct, frame_of

_WORD = re.compile(r'"[^"]*"|\S+(?: ?[(\[][^)\]]*[)\]])?')
_ROWS_TO_SHOW_THE_PLACES = 50


def words(line: str) -> list[str]:
    return [word.strip('"') for word in _WORD.findall(line.removeprefix("#"))]


def match_words(header: Header, lines: list[str], data: Row) -> Header:
    """Mend a header that has names of several words, or one name for a date and its time."""
    if header.row == header.first:
        return header
    names, line = list(header.names), lines[header.row]
    if len(names) > len(data) == len(apart := re.split(r"\s{2,}", line.strip())):
        return header._replace(names=distinct(apart), units={})
    # A column with no unit leaves no word in the units row, so units go by their places.
    units = dict.fromkeys(names, "") if any(lines[header.row + 1 : header.first]) else header.units
    spans = np.array([word.span() for word in _WORD.finditer(line)])[-len(names) :]
    for under in lines[header.row + 1 : header.first]:
        if len(words(under)) == len(names):
            units = dict(zip(names, words(under), strict=True))
        elif under.strip():
            columns = _overlapped(under, *spans.T) + len(names) - len(spans)
            for column, (start, end) in zip(columns, _spans(under), strict=True):
                units[names[column]] = f"{units[names[column]]} {under[start:end]}".strip()
    for at, (date, clock) in enumerate(pairwise(data), start=1):
        if len(names) == len(data) - 1 and looks_like_date(date) and re.match(CLOCK, clock):
            names.insert(at, "hour")
    return header._replace(names=distinct(names), units=units)


def aligned_frame(lines: pd.Series, width: int, names_line: str, source: str) -> pd.DataFrame:
    """Split the lines that have a word for each column with Arrow, and the others one by one."""
    split = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pa.array(lines)))
    counts = pd.Series(np.asarray(pc.list_value_length(split), int), lines.index)
    plain = (counts == width) & ~lines.str.contains('"', regex=False)
    split = split.filter(plain.to_numpy())
    columns = {at: pd.array(pc.list_element(split, at), dtype="str") for at in range(width)}
    frame = pd.DataFrame(columns, lines.index[plain], copy=False)
    if plain.all():
        return frame

    rows = {at: words(line) if '"' in line else line.split() for at, line in lines[~plain].items()}
    counts[~plain] = [len(row) for row in rows.values()]
    full = lines[counts == width].iloc[:_ROWS_TO_SHOW_THE_PLACES].tolist()
    spans = np.array([_spans(line)[:width] for line in full or [names_line]])
    left, right = spans[..., 0].min(axis=0), spans[..., 1].max(axis=0)
    last_whole = counts.index[counts >= width].max()
    for at, row in rows.items():
        if not (1 < len(row) < width and re.match(r"\d", row[0]) and re.search(r"\d", row[-1])):
            continue
        places = _overlapped(lines[at], left, right)
        if (left[1:] >= right[:-1]).all() and len(set(places)) == len(row):
            placed = dict(zip(places, row, strict=True))
            rows[at] = [placed.get(column, "") for column in range(width)]
        elif not full or at < last_whole:  # A last row may simply stop short.
            raise InputError(
                f"{source}, line {at}: there are {len(row)} values for {width} columns, and "
                "their places do not show which are missing. Write NA there."
            )
    return pd.concat([frame, frame_of(list(rows.values()), list(rows))]).fillna("").sort_index()


def _overlapped(line: str, left: IntArray, right: IntArray) -> IntArray:
    """Return the column that each word of a line overlaps most."""
    starts, ends = np.array(_spans(line)).T[..., None]
    return (np.minimum(ends, right) - np.maximum(starts, left)).argmax(axis=1)


def _spans(line: str) -> list[tuple[int, int]]:
    return [word.span() for word in re.finditer(r'"[^"]*"|\S+', line)]
