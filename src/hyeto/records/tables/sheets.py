"""Workbooks to tables."""

import datetime
import io
import re
import zipfile
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.errors import damaged
from hyeto.records.tables.headers import FINDERS, HEAD_ROWS
from hyeto.records.tables.table import Table, frame_of
from hyeto.records.tables.text import name_columns, no_header

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def sheet_readers(content: bytes, source: str) -> dict[str, Callable[[], list[Table]]]:
    """Return, by each sheet's name, a function that reads it."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError as cause:
        raise damaged(source, cause) from None
    return {name: partial(_sheet_table, book, name, source) for name in book.sheet_names}


def check_sheet_sizes(archive: zipfile.ZipFile, source: str) -> None:
    """Refuse a sheet with a stray far cell: it is loaded as the whole rectangle up to that cell."""
    for name in archive.namelist():
        with archive.open(name) as part:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
        if corner:
            width = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > limits.MAX_CELLS:
                raise InputError(
                    f"{source}: a sheet reaches cell {corner[1].decode()}{int(corner[2])}, past "
                    f"the limit of {limits.MAX_CELLS:,} cells. Delete unused rows and columns."
                )


def _sheet_table(book: "CalamineWorkbook", name: str, source: str) -> list[Table]:
    from python_calamine import CalamineError

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as cause:
        raise damaged(source, cause) from None
    rows = [
        [_cell_text(cell) for cell in row] if row.count("") < len(row) else []
        for row in sheet.to_python(skip_empty_area=False)
    ]
    place = f"{source}, sheet {name!r}"
    header = next(filter(None, (find(rows[:HEAD_ROWS]) for find in FINDERS)), None)
    if header is None:
        raise no_header(place, rows)
    filled = [at for at in range(header.first, len(rows)) if rows[at]]
    frame = frame_of([rows[at] for at in filled], [at + 1 for at in filled])
    frame = name_columns(frame, header.names, place)
    return [Table(place, name, frame, rows[: header.row], header.units, row_word="row")]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        # Times are stored as fractions of a day, so 09:00 can come back as 08:59:59.999.
        return (cell + datetime.timedelta(seconds=0.5)).isoformat(timespec="seconds")
    return str(cell).strip()
