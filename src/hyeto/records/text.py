"""Text to a table: separators, aligned columns and fixed widths."""

import csv
import re
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise, zip_longest

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import ArrayLike

from hyeto.core.arrays import IntArray
from hyeto.core.errors import InputError
from hyeto.records.cells import COMMON_GAPS
from hyeto.records.dialects import Dialect, recognise_line
from hyeto.records.headers import FINDERS, HEAD_ROWS, Header, Row
from hyeto.records.names import MEASURE_ROLES, role
from hyeto.records.spellings import CLOCK, looks_like_date
from hyeto.records.table import NoTableError, Table, distinct

# A table of numbers has too few letters to tell all the world's code pages apart.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_SEPARATORS = ("\t", ";", "|", ",", " ")
_WORD = re.compile(r'"[^"]*"|\S+(?: ?[(\[][^)\]]*[)\]])?')


def text_table(content: bytes, source: str, stem: str, notes: list[str]) -> Table:
    """Return the table in a text file."""
    decoded = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if decoded is None:
        raise NoTableError(f"{source}: this is not text that can be read. Save it as UTF-8 CSV.")
    text = str(decoded).lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = [line[1] for line in islice(re.finditer(r"(.*)\n?", text), HEAD_ROWS)]
    if not any(line.strip() for line in head):
        raise NoTableError(f"{source}: the file is empty. Export or download it again.")
    if dialect := recognise_line(head[0]):
        return Table(source, stem, _declared(text, dialect, source), known_dialect=dialect)
    separator, rows, header = _find_header(head, source)
    body = text[sum(len(line) + 1 for line in head[: header.first]) :]
    body = _first_table(body, head[header.row], separator, source, notes)
    if separator == " ":
        header = _match_words(header, head, rows[header.first])
        frame = _aligned(body, header, head[header.row], source)
        above = [[line.strip()] for line in head[: header.row]]
    else:
        width, decimals = (
            len(rows[header.first]),
            _decimal_columns(rows[header.first :][:30], header.names),
        )
        frame = _separated(body, separator, width, header.first + 1, source, decimals)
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
        dated = (line for line in slipped if any(_is_time(str(cell)) for cell in frame.loc[line]))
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
    for find in FINDERS:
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
    end = body.find(f"\n\n{name}{separator}") if name.isalpha() and name in body else -1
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


def _separated(
    body: str, separator: str, width: int, start: int, source: str, decimals: Sequence[int] = ()
) -> pd.DataFrame:
    """Read the rows of the usual width with Arrow, and the few others one by one.

    For speed the `decimals` columns are parsed at once, unless any of their cells is not plain.
    """
    ragged: dict[int, str] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        ragged[start + row.number - 1] = row.text
        return "skip"

    quoted = '"' in body
    types = {str(at): pa.float64() if at in decimals else pa.large_string() for at in range(width)}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=list(types)),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                ignore_empty_lines=False,
                newlines_in_values=quoted,
                invalid_row_handler=None if decimals else keep,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=types, null_values=COMMON_GAPS
            ),
        )
    except pa.ArrowInvalid as error:
        if decimals:
            return _separated(body, separator, width, start, source)
        raise InputError(
            f"{source}: the rows cannot be split into columns ({str(error)[:60]}). Look for a "
            "quotation mark that is never closed."
        ) from None
    lines = pd.RangeIndex(start, start + len(table) + len(ragged)).difference(list(ragged))
    frame = pd.DataFrame(dict(enumerate(map(_cells, table.columns))), index=lines, copy=False)
    if ragged:
        for line, text in ragged.items():
            _check_quotes(text, line, source)
        rows = [next(iter(_split([text], separator)), []) for text in ragged.values()]
        frame = pd.concat([frame, frame_of(rows, list(ragged))]).fillna("").sort_index()
    if quoted and body.count("\n") > len(frame):
        for _, cells in frame.select_dtypes("str").items():
            for line, cell in cells[cells.str.count("\n") > 0].items():
                _check_quotes(cell, line, source)
    return frame


def _cells(column: pa.ChunkedArray) -> ArrayLike:
    if column.type == pa.float64():
        return column.to_numpy()
    characters = (np.frombuffer(chunk.buffers()[2], np.int8) for chunk in column.chunks)
    # Read as signed bytes, spaces of every kind are 32 or less.
    spaced = any(chunk.min(initial=127) <= 32 for chunk in characters)
    return pd.array(pc.utf8_trim_whitespace(column) if spaced else column, dtype="str")


def _decimal_columns(rows: Sequence[Row], names: list[str]) -> list[int]:
    """Return the measured columns whose first cells are plain numbers, some with a point."""
    columns = zip(names, zip_longest(*rows, fillvalue=""), strict=False)
    return [
        at
        for at, (name, cells) in enumerate(columns)
        if role(name) in MEASURE_ROLES
        and "." in "".join(cells)
        and all(cell in COMMON_GAPS or re.fullmatch(r"-?[\d.]+", cell) for cell in cells)
    ]


def _check_quotes(text: str, line: int, source: str) -> None:
    if re.search(r"\n.*\d[,;\t|]", text):
        raise InputError(f"{source}, line {line}: a quotation mark is never closed. Remove it.")


def _match_words(header: Header, lines: list[str], data: Row) -> Header:
    """Mend a header that has names of several words, or one name for a date and its time."""
    if header.row == header.first:
        return header
    names, line = list(header.names), lines[header.row]
    if len(names) > len(data) == len(apart := re.split(r"\s{2,}", line.strip())):
        return header._replace(names=distinct(apart), units={})
    # A column with no unit leaves no word in the units row, so units go by their places.
    units = dict.fromkeys(names, "")
    spans = np.array([word.span() for word in _WORD.finditer(line)])[-len(names) :]
    for under in lines[header.row + 1 : header.first]:
        if len(_words(under)) == len(names):
            units = dict(zip(names, _words(under), strict=True))
        elif under.strip():
            columns = _overlapped(under, *spans.T) + len(names) - len(spans)
            for column, (start, end) in zip(columns, _spans(under), strict=True):
                units[names[column]] = f"{units[names[column]]} {under[start:end]}".strip()
    for at, (date, clock) in enumerate(pairwise(data), start=1):
        if len(names) == len(data) - 1 and looks_like_date(date) and re.match(CLOCK, clock):
            names.insert(at, "hour")
    return header._replace(names=distinct(names), units=units)


def _overlapped(line: str, left: IntArray, right: IntArray) -> IntArray:
    """Return the column that each word of a line overlaps most."""
    starts, ends = np.array(_spans(line)).T[..., None]
    return (np.minimum(ends, right) - np.maximum(starts, left)).argmax(axis=1)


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
        columns = _overlapped(lines[at], left, right)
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
