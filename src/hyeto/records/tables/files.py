"""Files to tables. A file is known by its first bytes, whatever its name ends in."""

import datetime
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.beyond.cpt import cpt_tables, is_cpt
from hyeto.records.tables.headers import FINDERS, HEAD_ROWS, names_rain
from hyeto.records.tables.objects import dataset_table, frame_table
from hyeto.records.tables.table import NoTableError, Table, listed
from hyeto.records.tables.text import frame_of, name_columns, no_header, text_table

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
NETCDF = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
_OTHER_ARCHIVES = (b"BZh", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
_MAX_NESTING = 2

Part = Callable[[], list[Table]]


def file_tables(path: Path, notes: list[str]) -> list[Table]:
    """Return the tables that may hold rain: one, or several sheets or members of an archive."""
    try:
        limits.check_size(str(path), path.stat().st_size, "the file")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a rain record.") from None
    # Notes end up in reports that people pass on, so they do not show the user's folders.
    return _tables(content, path.name, path.name, notes, nesting=0)


def file_stem(path: Path) -> str:
    """Return a file's name without its endings: rain for rain.csv.gz."""
    return Path(re.sub(r"(?i)\.(gz|zip)$", "", path.name) if path.suffixes[1:] else path).stem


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
            return _zip_tables(content, source, notes, nesting)
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise _damaged(source, error) from None
    if content.startswith(_OTHER_ARCHIVES):
        raise NoTableError(f"{source}: only gzip and zip archives are read. Unpack it first.")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return _sheet_tables(content, source, notes)
    if content.startswith(b"PAR1"):
        return [_parquet_table(content, source, stem)]
    if content.startswith(NETCDF):
        return [_netcdf_table(content, source, stem)]
    if is_cpt(content):
        return cpt_tables(content, source, stem)
    return [text_table(content, source, stem, notes)]


def _damaged(source: str, error: Exception) -> InputError:
    return InputError(f"{source}: the file cannot be opened ({error}). Save or download it again.")


def _zip_tables(content: bytes, source: str, notes: list[str], nesting: int) -> list[Table]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_size(source, unpacked, "unpacked, the file")
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        _check_sheet_sizes(archive, source)
        return _sheet_tables(content, source, notes)

    def member_tables(name: str) -> list[Table]:
        return _tables(archive.read(name), f"{source}, {name}", Path(name).name, notes, nesting + 1)

    names = (name for name in archive.namelist() if not name.endswith("/"))
    shown = (name for name in names if not Path(name).name.startswith("."))
    return _with_rain({name: partial(member_tables, name) for name in shown}, source, notes)


def _check_sheet_sizes(archive: zipfile.ZipFile, source: str) -> None:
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


def _sheet_tables(content: bytes, source: str, notes: list[str]) -> list[Table]:
    import python_calamine

    def sheet_table(name: str) -> list[Table]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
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

    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets: dict[str, Part] = {name: partial(sheet_table, name) for name in book.sheet_names}
        return _with_rain(sheets, source, notes)
    except python_calamine.CalamineError as error:
        raise _damaged(source, error) from None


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
    if unread := [name for name, part in found.items() if set(part).isdisjoint(chosen)]:
        notes.append(f"{source}: no rain was found in {listed(unread)}.")
    return chosen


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
