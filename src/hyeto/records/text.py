"""Text to a table: separators, aligned columns and fixed widths."""

import csv
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise, zip_longest

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hyeto.core.errors import InputError
from hyeto.records.dialects import Dialect, recognise_line
from hyeto.records.headers import HEAD_ROWS, Header, Row, header_by_dates, header_by_names
from hyeto.records.spellings import CLOCK, looks_like_date
from hyeto.records.table import Table

# A table of numbers has too few letters to tell all the world's code pages apart.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SEPARATORS = ("\t", ";", "|", ",", " ")
_WORD = re.compile(r'"[^"]*"|\S+(?: ?[(\[][^)\]]*[)\]])?')


class NoTableError(InputError):
    """A file or sheet holds no table at all, as the notes that come with a download do."""


def text_table(content: bytes, source: str, stem: str, notes: list[str]) -> Table:
    """Return the table in a text file."""
    decoded = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if decoded is None:
        raise NoTableError(f"{source}: this is not text that can be read. Save it as UTF-8 CSV.")
    text = str(decoded).lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n", HEAD_ROWS)
    head = lines[:HEAD_ROWS]
    if not any(line.strip() for line in head):
        raise NoTableError(f"{source}: the file is empty. Export or download it again.")
    if dialect := recognise_line(head[0]):
        return Table(source, stem, _declared(text, dialect, source), known_dialect=dialect)
    separator, rows, header = _find_header(head, source)
    body = text[sum(len(line) + 1 for line in head[: header.first]) :]
    body = _first_table(body, head[header.row], separator, source, notes)
    if separator == " ":
        header = _match_words(header, head[header.row], rows[header.first])
        frame = _aligned(body, header, head[header.row], source)
        above = [[line.strip()] for line in head[: header.row]]
    else:
        frame = _separated(body, separator, len(rows[header.first]), header.first + 1, source)
        above = rows[: header.row]
    return Table(source, stem, name_columns(frame, header.names, source), above, header.units)


def frame_of(rows: Sequence[Row], lines: Sequence[int]) -> pd.DataFrame:
    """Return rows of any lengths as columns of text."""
    columns = dict(enumerate(zip_longest(*rows, fillvalue="")))
    return pd.DataFrame(columns, index=pd.Index(lines, dtype="int64"), dtype="str")


def name_columns(frame: pd.DataFrame, names: list[str], source: str) -> pd.DataFrame:
    """Put the header on the columns. Words may run past it, but numbers there have slipped."""
    for column in frame.columns[len(names) :]:
        slipped = frame.index[frame[column].str.fullmatch(r"-?[\d.,]*\d")]
        dated = (line for line in slipped if any(map(_is_time, frame.loc[line].iloc[: len(names)])))
        if line := next(dated, None):
            raise InputError(
                f"{source}, line {line}: there are more values than the header's {len(names)} "
                "names. If commas both separate values and mark decimals, export the file with "
                "semicolons; otherwise correct the line."
            )
    return frame.reindex(columns=range(len(names)), fill_value="").set_axis(names, axis=1)


def no_header(source: str, rows: Sequence[Row]) -> NoTableError:
    start = next((" ".join(row).strip() for row in rows if any(row)), "")
    return NoTableError(
        f"{source}: found no dates with values beside them (it starts {start[:60]!r}). The table "
        "needs rows of data with a date column, or year, month and day columns, and a rain column."
    )


def _is_time(cell: str) -> bool:
    return looks_like_date(cell) or bool(re.fullmatch(r"\d{4,6}", cell))


def _find_header(head: list[str], source: str) -> tuple[str, list[list[str]], Header]:
    split: dict[str, list[list[str]]] = {}
    for find in (header_by_names, header_by_dates):
        for separator in _SEPARATORS:
            if any(separator in line for line in head):
                rows = split[separator] = split.get(separator) or _split(head, separator)
                header = find(rows)
                if header and (separator != " " or _splits_cleanly(rows[header.first])):
                    return separator, rows, header
    raise no_header(source, [[line] for line in head])


def _first_table(body: str, header: str, separator: str, source: str, notes: list[str]) -> str:
    """Cut off a second table with other columns, as when daily values follow hourly ones."""
    name = header.partition(separator)[0]
    end = body.find(f"\n\n{name}{separator}") if name.isalpha() else -1
    if end < 0 or body.startswith(header, end + 2):
        return body
    notes.append(f"{source}: only the first of its tables was read.")
    return body[:end]


def _splits_cleanly(row: Row) -> bool:
    return not any(re.search(r"[;|]|,$|,.*,|[-/:]\d+,", cell) for cell in row)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    """Return a row for each line; a quoted cell that spans lines leaves empty rows after it."""
    if separator == " ":
        return [_words(line) for line in lines]
    rows: list[list[str]] = []
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
            rows += [[]] * (reader.line_num - len(rows))
    except csv.Error:
        pass  # An endless cell: the rows before it may still hold the header.
    return rows


def _words(line: str) -> list[str]:
    return [word.strip('"') for word in _WORD.findall(line.removeprefix("#"))]


def _separated(body: str, separator: str, width: int, start: int, source: str) -> pd.DataFrame:
    """Read the rows of the usual width with Arrow, and the few others one by one."""
    ragged: dict[int, list[str]] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        _check_quotes(row.text, start + row.number - 1, source)
        ragged[start + row.number - 1] = next(iter(_split([row.text], separator)), [])
        return "skip"

    content = body.encode()
    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(content) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=keep
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(f"{source}: the rows cannot be split into columns ({error}).") from None
    lines = pd.RangeIndex(start, start + len(table) + len(ragged))
    if ragged:
        lines = lines.difference(list(ragged))
    columns = (pd.array(pc.utf8_trim_whitespace(cells), dtype="str") for cells in table.columns)
    frame = pd.DataFrame(dict(enumerate(columns)), index=lines, copy=False)
    if ragged:
        frame = pd.concat([frame, frame_of(list(ragged.values()), list(ragged))])
        frame = frame.fillna("").sort_index()
    if '"' in body and body.count("\n") > len(frame):
        for _, cells in frame.items():
            for line, cell in cells[cells.str.count("\n") > 0].items():
                _check_quotes(cell, line, source)
    return frame


def _check_quotes(text: str, line: int, source: str) -> None:
    if re.search(r"\n.*\d[,;\t|]", text):
        raise InputError(f"{source}, line {line}: a quotation mark is never closed. Remove it.")


def _match_words(header: Header, line: str, data: Row) -> Header:
    """Mend a header that has names of several words, or one name for a date and its time."""
    names = list(header.names)
    apart = re.split(r"\s{2,}", line.strip())
    if header.row < header.first and len(names) > len(data) == len(apart):
        return header._replace(names=apart, units={})
    for at, (date, clock) in enumerate(pairwise(data), start=1):
        if len(names) == len(data) - 1 and looks_like_date(date) and re.match(CLOCK, clock):
            names.insert(at, "hour")
    # Columns with no unit leave no word in the units row, so its words are placed from the right.
    units = [unit for unit in header.units.values() if unit]
    return header._replace(names=names, units=dict(zip(names[::-1], units[::-1], strict=False)))


def _aligned(body: str, header: Header, names_line: str, source: str) -> pd.DataFrame:
    """Read columns separated by spaces, where an empty cell shows only by its position."""
    width = len(header.names)
    lines = body.rstrip().split("\n")
    rows = [_words(line) if '"' in line else line.split() for line in lines]
    short = []
    for at, row in enumerate(rows):
        if 1 < len(row) < width and re.match(r"\d", row[0]) and re.search(r"\d", row[-1]):
            short.append(at)
    full = [line for line, row in zip(lines, rows, strict=True) if len(row) == width][:50]
    spans = np.array([_spans(line)[:width] for line in full or [names_line]])
    left, right = spans[..., 0].min(axis=0), spans[..., 1].max(axis=0)
    for at in short:
        starts, ends = np.array(_spans(lines[at])).T[..., None]
        columns = (np.minimum(ends, right) - np.maximum(starts, left)).argmax(axis=1)
        if (left[1:] >= right[:-1]).all() and len(set(columns)) == len(rows[at]):
            placed = dict(zip(columns, rows[at], strict=True))
            rows[at] = [placed.get(column, "") for column in range(width)]
        elif any(len(row) >= width for row in rows[at:]) or not full:
            raise InputError(
                f"{source}, line {header.first + at + 1}: there are {len(rows[at])} values for "
                f"{width} columns, and their places do not show which are missing. Write NA there."
            )
    return frame_of(rows, range(header.first + 1, header.first + 1 + len(rows)))


def _spans(line: str) -> list[tuple[int, int]]:
    return [word.span() for word in re.finditer(r'"[^"]*"|\S+', line)]


def _declared(text: str, dialect: Dialect, source: str) -> pd.DataFrame:
    """Read a file with no header, whose columns the dialect declares."""
    if not dialect.widths:
        frame = _separated(text, ",", len(dialect.names), 1, source)
        return name_columns(frame, list(dialect.names), source)
    lines = pd.Series(text.split("\n"), dtype="str").rename(lambda at: at + 1)
    edges = zip(dialect.names, pairwise(accumulate(dialect.widths, initial=0)), strict=True)
    return pd.DataFrame({name: lines.str.slice(*edge).str.strip() for name, edge in edges})
