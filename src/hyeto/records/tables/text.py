"""Text to a table: finding its separator, and reading the rows under its header."""

import codecs
import csv
import re
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise, zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import ArrayLike

from hyeto.core.errors import InputError
from hyeto.records.errors import NoTableError
from hyeto.records.tables.aligned import aligned_frame, match_words, words
from hyeto.records.tables.cells import COMMON_GAPS
from hyeto.records.tables.dialects import Dialect, recognise_line
from hyeto.records.tables.headers import FINDERS, HEAD_ROWS, Header, Row
from hyeto.records.tables.names import MEASURE_ROLES, role
from hyeto.records.tables.spellings import looks_like_date
from hyeto.records.tables.table import Table, frame_of

_SEPARATORS = ("\t", ";", "|", ",", " ")
_LINE = re.compile(rb"([^\r\n]*)\r?\n?")
_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?"


class _Body(NamedTuple):
    """The rows of data: the UTF-8 `content` from an offset, which is at the given line."""

    content: bytes
    offset: int
    line: int
    source: str

    def lines(self) -> pd.Series:
        """Return the text of each line, by its number."""
        text = self.content[self.offset :].removeprefix(codecs.BOM_UTF8).rstrip()
        lines = pd.array(pa.array(text.splitlines(), pa.large_string()), dtype="str")
        return pd.Series(lines, pd.RangeIndex(self.line, self.line + len(lines)))


def text_table(content: bytes, source: str, stem: str, notes: list[str]) -> Table:
    """Return the table in a text file that is in UTF-8."""
    if _is_diary(content):
        content = content.replace(b": ", b"\t")
    lines = list(islice(_LINE.finditer(content), HEAD_ROWS))
    head = [line[1].decode().lstrip("\ufeff") for line in lines]
    if not any(line.strip() for line in head):
        raise NoTableError(f"{source}: the file is empty. Export or download it again.")
    if dialect := recognise_line(head[0]):
        frame = _declared(_Body(content, 0, 1, source), head[0], dialect)
        return Table(source, stem, frame, known_dialect=dialect)
    separator, rows, header = _find_header(head, source)
    body = _Body(content, lines[header.first].start(), header.first + 1, source)
    if separator == " ":
        header = match_words(header, head, rows[header.first])
        frame = aligned_frame(body.lines(), len(header.names), head[header.row], source)
        above = [[line.strip()] for line in head[: header.row]]
    else:
        types = _plain_types(rows[header.first :][:30], header.names)
        frame = _separated(body, separator, len(rows[header.first]), types)
        above = rows[: header.row]
    frame = _first_table(frame, rows[header.row], source, notes)
    return Table(source, stem, name_columns(frame, header.names, source), above, header.units)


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


def _is_diary(content: bytes) -> bool:
    """Say whether most of the first lines are a date, a colon and a value."""
    lines = [line for line in content[:4000].decode(errors="ignore").splitlines() if line.strip()]
    starts = (re.match(r"([^:]*\d): ", line) for line in lines)
    return 2 * sum(looks_like_date(start[1]) for start in starts if start) > len(lines)


def _is_time(cell: str) -> bool:
    return looks_like_date(cell) or bool(re.fullmatch(r"\d{4,6}", cell))


def _find_header(head: list[str], source: str) -> tuple[str, list[list[str]], Header]:
    split: dict[str, list[list[str]]] = {}
    for find in FINDERS:
        for separator in _SEPARATORS:
            if any(separator in line for line in head):
                rows = split[separator] = split.get(separator) or _split(head, separator)
                header = find(rows)
                if header and _splits_cleanly(rows[header.first], separator):
                    return separator, rows, header
    raise no_header(source, [[line] for line in head])


def _first_table(frame: pd.DataFrame, header: Row, source: str, notes: list[str]) -> pd.DataFrame:
    """Cut off a second table with other columns, as when daily values follow hourly ones."""
    if not header[0].isalpha() or (frame.dtypes != "str").any():
        return frame
    for row in np.flatnonzero(frame[0] == header[0])[:1]:
        after_blank = row > 0 and not any(frame.iloc[row - 1])
        if after_blank and set(frame.iloc[row]) - {""} != set(header) - {""}:
            notes.append(f"{source}: only the first of its tables was read.")
            return frame.iloc[:row]
    return frame


def _splits_cleanly(row: Row, separator: str) -> bool:
    """Say whether a row of data is free of the signs of another separator."""
    if separator != " ":
        return not re.match(r"\d[^;]*;|\w+;\d", row[0])
    return not any(re.search(r"[;|]|,$|,.*,|[-/:]\d+,", cell) for cell in row)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    """Return a row for each line; a quoted cell that spans lines leaves empty rows after it."""
    if separator == " ":
        return [words(line) for line in lines]
    rows: list[list[str]] = []
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
            rows += [[]] * (reader.line_num - len(rows))
    except csv.Error:
        pass  # An endless cell: the rows before it may still hold the header.
    return rows


def _separated(
    body: _Body, separator: str, width: int, types: dict[int, pa.DataType]
) -> pd.DataFrame:
    """Read the rows of the usual width with Arrow, and the few others one by one.

    For speed the columns in `types` are parsed at once, unless any of their cells is not plain.
    """
    ragged: dict[int, str] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        ragged[body.line + row.number - 1] = row.text
        return "skip"

    quoted = b'"' in body.content
    end = _footnotes_start(body.content, separator) if types else None
    columns = {str(at): types.get(at, pa.large_string()) for at in range(width)}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(memoryview(body.content)[body.offset : end]),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=list(columns)),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                ignore_empty_lines=False,
                newlines_in_values=quoted,
                invalid_row_handler=None if types else keep,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=columns, null_values=COMMON_GAPS
            ),
        )
    except pa.ArrowInvalid as error:
        if types:
            return _separated(body, separator, width, {})
        raise InputError(
            f"{body.source}: the rows cannot be split into columns ({str(error)[:60]}). Look for "
            "a quotation mark that is never closed."
        ) from None
    lines = pd.RangeIndex(body.line, body.line + len(table) + len(ragged)).difference(list(ragged))
    frame = pd.DataFrame(dict(enumerate(map(_cells, table.columns))), index=lines, copy=False)
    for at, column in enumerate(table.columns) if quoted else ():
        if at not in types and _lowest_byte(column) <= ord("\r"):
            for line, cell in frame[at][frame[at].str.contains("[\r\n]")].items():
                _check_quotes(cell, line, body.source)
    if not ragged:
        return frame
    for line, text in ragged.items():
        _check_quotes(text, line, body.source)
    rows = [next(iter(_split([text], separator)), []) for text in ragged.values()]
    return pd.concat([frame, frame_of(rows, list(ragged))]).fillna("").sort_index()


def _footnotes_start(content: bytes, separator: str) -> int:
    """Return where the last lines begin that are only words, and so would spoil a plain column."""
    end = len(content)
    for line in content[-2000:].splitlines(keepends=True)[:0:-1]:
        if line[:1].isdigit() or (separator.encode() in line and re.search(rb"\d", line)):
            break
        end -= len(line)
    return end


def _cells(column: pa.ChunkedArray) -> ArrayLike:
    if column.type != pa.large_string():
        return column.to_numpy()
    spaced = _lowest_byte(column) <= ord(" ")
    return pd.array(pc.utf8_trim_whitespace(column) if spaced else column, dtype="str")


def _lowest_byte(column: pa.ChunkedArray) -> int:
    """Return a quick sign of whether a column of text holds any space or line break."""
    chunks = (np.frombuffer(chunk.buffers()[2], np.uint8) for chunk in column.chunks)
    return min((int(chunk.min(initial=255)) for chunk in chunks), default=255)


def _plain_types(rows: Sequence[Row], names: list[str]) -> dict[int, pa.DataType]:
    """Return the types of the columns whose first cells are ISO dates or plain decimals."""
    types = {}
    for at, (name, cells) in enumerate(zip(names, zip_longest(*rows, fillvalue=""), strict=False)):
        filled = [cell for cell in cells if cell not in COMMON_GAPS]
        if role(name) == "date" and filled and all(re.fullmatch(_ISO, cell) for cell in filled):
            types[at] = pa.timestamp("s")
        elif role(name) in MEASURE_ROLES and re.fullmatch(r"[-\d]*\.[-\d.]*", "".join(filled)):
            types[at] = pa.float64()
    return types


def _check_quotes(text: str, line: int, source: str) -> None:
    if re.search(r"[\r\n].*\d[,;\t|]", text):
        raise InputError(f"{source}, line {line}: a quotation mark is never closed. Remove it.")


def _declared(body: _Body, first_line: str, dialect: Dialect) -> pd.DataFrame:
    """Read a file with no header, whose columns the dialect declares."""
    names = list(dialect.names)
    if dialect.widths:
        lines, edges = body.lines(), pairwise(accumulate(dialect.widths, initial=0))
        columns = [lines.str.slice(*edge).str.strip() for edge in edges]
        return pd.DataFrame(dict(zip(names, columns, strict=True)))
    separator = next((mark for mark in _SEPARATORS if mark in first_line), " ")
    if separator == " ":
        frame = aligned_frame(body.lines(), len(names), first_line, body.source)
    else:
        frame = _separated(body, separator, len(names), {})
    return name_columns(frame, names, body.source)
