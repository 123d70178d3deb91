"""Files to tables. A file is known by its first bytes, whatever its name ends in."""

import datetime
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.headers import HEAD_ROWS, header_by_dates, header_by_names, names_rain
from hyeto.records.objects import dataset_table, frame_table
from hyeto.records.table import Table, listed
from hyeto.records.text import NoTableError, frame_of, name_columns, no_header, text_table

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_NETCDF = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
_MAX_NESTING = 2

Part = Callable[[], list[Table]]


def file_tables(path: Path, notes: list[str]) -> list[Table]:
    """Return the tables that may hold rain: one, or several sheets or members of an archive."""
    try:
        limits.check_size(str(path), path.stat().st_size, "the file")
        with path.open("rb") as file:
            content = _read_within_limit(file, str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a rain record.") from None
    return _tables(content, str(path), path.name, notes, nesting=0)


def _read_within_limit(file: io.BufferedIOBase, source: str) -> bytes:
    chunks, size = [], 0
    while chunk := file.read(2**26):
        chunks.append(chunk)
        size += len(chunk)
        limits.check_size(source, size, "unpacked, the file")
    return b"".join(chunks)


def _tables(content: bytes, source: str, name: str, notes: list[str], nesting: int) -> list[Table]:
    stem = Path(name).stem
    if nesting > _MAX_NESTING:
        raise InputError(f"{source}: archives are nested too deep. Unpack it first.")
    try:
        if content.startswith(b"\x1f\x8b"):
            unpacked = _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(content)), source)
            return _tables(unpacked, source, stem, notes, nesting + 1)
        if content.startswith(b"PK\x03\x04"):
            return _zip_tables(content, source, stem, notes, nesting)
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise _damaged(source, error) from None
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return _sheet_tables(content, source, stem, notes)
    if content.startswith(b"PAR1"):
        return [_parquet_table(content, source, stem)]
    if content.startswith(_NETCDF):
        return [_netcdf_table(content, source, stem)]
    return [text_table(content, source, stem, notes)]


def _damaged(source: str, error: Exception) -> InputError:
    return InputError(f"{source}: the file cannot be opened ({error}). Save or download it again.")


def _zip_tables(
    content: bytes, source: str, stem: str, notes: list[str], nesting: int
) -> list[Table]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_size(source, unpacked, "unpacked, the file")
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        return _sheet_tables(content, source, stem, notes)

    def member_tables(name: str) -> list[Table]:
        return _tables(archive.read(name), f"{source}, {name}", Path(name).name, notes, nesting + 1)

    names = (name for name in archive.namelist() if not name.endswith("/"))
    shown = (name for name in names if not Path(name).name.startswith("."))
    return _with_rain({name: partial(member_tables, name) for name in shown}, source, notes)


def _sheet_tables(content: bytes, source: str, stem: str, notes: list[str]) -> list[Table]:
    import python_calamine

    def sheet_table(name: str) -> list[Table]:
        cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        rows = [[_cell_text(cell) for cell in row] for row in cells]
        place = f"{source}, sheet {name!r}"
        header = header_by_names(rows[:HEAD_ROWS]) or header_by_dates(rows[:HEAD_ROWS])
        if header is None:
            raise no_header(place, rows)
        frame = frame_of(rows[header.first :], range(header.first + 1, len(rows) + 1))
        frame = name_columns(frame, header.names, place)
        return [Table(place, name, frame, rows[: header.row], header.units, row_word="row")]

    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets: dict[str, Part] = {name: partial(sheet_table, name) for name in book.sheet_names}
        tables = _with_rain(sheets, source, notes)
    except python_calamine.CalamineError as error:
        raise _damaged(source, error) from None
    return tables if len(tables) > 1 else [replace(tables[0], stem=stem)]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        # Times are stored as fractions of a day, so 09:00 can come back as 08:59:59.999.
        return (cell + datetime.timedelta(seconds=0.5)).isoformat(timespec="seconds")
    return str(cell).strip()


def _with_rain(parts: dict[str, Part], source: str, notes: list[str]) -> list[Table]:
    """Return the tables that name rain, or else those like the longest; the rest are notes."""
    found: dict[str, list[Table]] = {}
    errors = []
    for name, read in parts.items():
        try:
            found[name] = read()
        except NoTableError as error:
            errors.append(error)
    tables = [table for part in found.values() for table in part]
    if not tables:
        raise errors[0] if errors else InputError(f"{source}: it is empty. Download it again.")
    longest = max(tables, key=len)
    chosen = [table for table in tables if table.dialect.rain or names_rain(table.names)]
    chosen = chosen or [table for table in tables if table.names == longest.names]
    if unread := [name for name, part in found.items() if not _any_in(part, chosen)]:
        notes.append(f"{source}: no rain was found in {listed(unread)}.")
    return chosen


def _any_in(tables: Iterable[Table], chosen: list[Table]) -> bool:
    return any(table in chosen for table in tables)


def _parquet_table(content: bytes, source: str, stem: str) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        limits.check_values(source, file.metadata.num_rows * file.metadata.num_columns)
        return frame_table(file.read().to_pandas(), source, stem)
    except (OSError, pyarrow.ArrowException) as error:
        raise _damaged(source, error) from None


def _netcdf_table(content: bytes, source: str, stem: str) -> Table:
    import netCDF4
    import xarray as xr

    try:
        with netCDF4.Dataset("record.nc", memory=content) as file:
            store = xr.backends.NetCDF4DataStore(file)
            dataset = xr.open_dataset(store, decode_times=False, decode_timedelta=False)
            return dataset_table(dataset, source, stem)
    except (OSError, RuntimeError) as error:
        raise _damaged(source, error) from None
