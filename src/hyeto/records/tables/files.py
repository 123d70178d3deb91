"""Files to tables. A file is known by its first bytes, whatever its name ends in."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.beyond.cpt import cpt_tables, is_cpt
from hyeto.records.cf import NETCDF, opened_netcdf
from hyeto.records.decoding import as_utf8
from hyeto.records.errors import NoTableError, damaged
from hyeto.records.tables.headers import names_rain
from hyeto.records.tables.objects import dataset_table, frame_table
from hyeto.records.tables.sheets import OLD_EXCEL, WORKBOOK_PARTS, check_sheet_sizes, sheet_readers
from hyeto.records.tables.table import Table, quoted
from hyeto.records.tables.text import text_table

_GZIP, _ZIP, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"PAR1"
_OTHER_ARCHIVES = (b"BZh", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
_MAX_NESTING = 2


def file_tables(path: Path, encoding: str | None, notes: list[str]) -> list[Table]:
    """Return the tables that may hold rain: one, or several sheets or members of an archive."""
    # Notes end up in reports that people pass on, so they do not show the user's folders.
    return _Unpacker(encoding, notes).tables(file_bytes(path), path.name, path.stem)


def file_bytes(path: Path, most: int | None = None) -> bytes:
    """Return a whole file that is within the limit, or the first bytes of any."""
    try:
        if most is None:
            limits.check_size(str(path), path.stat().st_size, "the file")
        with path.open("rb") as file:
            return file.read(most)
    except OSError as cause:
        raise InputError(f"{path}: {cause.strerror}. Give the path of a file.") from None


def file_stem(path: Path) -> str:
    """Return a file's name without its endings: rain for rain.csv.gz."""
    return Path(re.sub(r"(?i)\.(gz|zip)$", "", path.name) if path.suffixes[1:] else path).stem


@dataclass(frozen=True)
class _Unpacker:
    """Opens what is in a file, or in an archive that lies `depth` deep in it."""

    encoding: str | None
    notes: list[str]
    depth: int = 0

    def tables(self, content: bytes, source: str, stem: str) -> list[Table]:
        if content.startswith((_GZIP, _ZIP)):
            try:
                return self._archive_tables(content, source, stem)
            except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as cause:
                raise damaged(source, cause) from None
        if content.startswith(_OTHER_ARCHIVES):
            raise NoTableError(f"{source}: only gzip and zip archives are read. Unpack it first.")
        if content.startswith(OLD_EXCEL):
            return _with_rain(sheet_readers(content, source), source, self.notes)
        if content.startswith(_PARQUET):
            return [_parquet_table(content, source, stem)]
        if content.startswith(NETCDF):
            with opened_netcdf(content, source) as data:
                return [dataset_table(data, source, stem)]
        text = as_utf8(content, source, self.encoding, self.notes)
        if is_cpt(text):
            return cpt_tables(text, source, stem)
        return [text_table(text, source, stem, self.notes)]

    def _archive_tables(self, content: bytes, source: str, stem: str) -> list[Table]:
        if self.depth > _MAX_NESTING:
            raise InputError(f"{source}: archives are nested too deep. Unpack it first.")
        inner = _Unpacker(self.encoding, self.notes, self.depth + 1)
        if content.startswith(_GZIP):
            unpacked = _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(content)), source)
            return inner.tables(unpacked, source, Path(stem).stem)
        archive = zipfile.ZipFile(io.BytesIO(content))
        size = sum(member.file_size for member in archive.infolist())
        limits.check_size(source, size, "unpacked, the file")
        if WORKBOOK_PARTS.intersection(archive.namelist()):
            check_sheet_sizes(archive, source)
            return _with_rain(sheet_readers(content, source), source, self.notes)

        def member_tables(name: str) -> list[Table]:
            return inner.tables(archive.read(name), f"{source}, {name}", Path(name).stem)

        names = (name for name in archive.namelist() if not name.endswith("/"))
        shown = (name for name in names if not Path(name).name.startswith("."))
        members = {name: partial(member_tables, name) for name in shown}
        return _with_rain(members, source, self.notes)


def _read_within_limit(file: io.BufferedIOBase, source: str) -> bytes:
    chunks, size = [], 0
    while chunk := file.read(2**26):
        chunks.append(chunk)
        size += len(chunk)
        limits.check_size(source, size, "unpacked, the file")
    return b"".join(chunks)


def _with_rain(
    parts: Mapping[str, Callable[[], list[Table]]], source: str, notes: list[str]
) -> list[Table]:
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
        notes.append(f"{source}: no rain was found in {quoted(unread)}.")
    return chosen


def _parquet_table(content: bytes, source: str, stem: str) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        limits.check_values(source, file.metadata.num_rows * file.metadata.num_columns)
        return frame_table(file.read().to_pandas(), source, stem)
    except (OSError, pyarrow.ArrowException) as error:
        raise damaged(source, error) from None
