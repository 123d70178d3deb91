"""Writing results: whole or not at all, never over an input, and with text kept as text."""

import io
import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import pandas as pd

from hyeto.core.errors import InputError

_FORMULA = r"^(?=[=+\-@\t\r])"
_MANY_ROWS = 200_000


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Return a table as CSV, with ISO dates and floats to six decimals.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    header = table.columns.astype("str").str.replace(_FORMULA, "'", regex=True)
    pieces = [pd.DataFrame(columns=header).to_csv(index=False, lineterminator="\n").encode()]
    # A part at a time, since each is copied several times on its way to text.
    for start in range(0, len(table), _MANY_ROWS):
        part = _plain(table.iloc[start : start + _MANY_ROWS])
        rows = _by_arrow(part) if len(table) > _MANY_ROWS else b""
        pieces.append(rows or part.to_csv(index=False, header=False, lineterminator="\n").encode())
    return b"".join(pieces)


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for place, (_, column) in enumerate(table.items()):
        if pd.api.types.is_float_dtype(column):
            column = column.round(6) + 0.0  # The sum turns -0.0 into 0.0.
        elif not (pd.api.types.is_numeric_dtype(column) or column.dtype.kind == "M"):
            column = column.astype("str").str.replace(_FORMULA, "'", regex=True)
        columns[place] = column.array
    return pd.DataFrame(columns)


def _by_arrow(table: pd.DataFrame) -> bytes:
    """Return the rows several times faster than pandas, or nothing if any needs quotes or times."""
    import pyarrow as pa
    from pyarrow import csv

    buffer = io.BytesIO()
    try:
        columns = [pa.array(column) for _, column in table.items()]
        for place, (_, column) in enumerate(table.items()):
            if column.dtype.kind == "b":
                columns[place] = pa.array(column.astype("str"))
            elif column.dtype.kind == "M":
                if (column.dt.normalize() < column).any():
                    return b""
                columns[place] = columns[place].cast(pa.date32())
        options = csv.WriteOptions(include_header=False, quoting_style="none")
        csv.write_csv(pa.table(columns, list(map(str, table))), buffer, options)
    except pa.ArrowException:
        return b""
    return buffer.getvalue()


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written, before the work that would go into it."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        with tempfile.TemporaryFile(dir=nearest):
            pass
    except OSError as cause:
        raise _unwritable(folder, cause) from None


def write_files(
    folder: Path,
    files: Mapping[str, bytes],
    *,
    inputs: Iterable[Path] = (),
    stale: Iterable[str] = (),
) -> list[Path]:
    """Write all the files, or leave the folder as it was.

    `stale` names files of an earlier run that would otherwise pass for part of this one.
    """
    inputs = [path for path in inputs if path.exists()]
    drafted = {folder / name: content for name, content in files.items()}

    def is_input(path: Path) -> bool:
        return path.exists() and any(map(path.samefile, inputs))

    try:
        for target, content in list(drafted.items()):
            # A recipe rerun into its own folder comes out the same, and is left alone.
            if is_input(target) and target.read_bytes() == content:
                del drafted[target]
            elif is_input(target):
                raise InputError(
                    f"{target} is an input and would be replaced. Choose another --out."
                )
            if target.is_dir():
                raise InputError(
                    f"{target} is a folder and cannot be replaced. Choose another --out."
                )
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
            drafts = [Path(staging, str(number)) for number in range(len(drafted))]
            for draft, (target, content) in zip(drafts, drafted.items(), strict=True):
                with draft.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                target.parent.mkdir(exist_ok=True)
            for draft, target in zip(drafts, drafted, strict=True):
                draft.replace(target)
    except OSError as cause:
        raise _unwritable(folder, cause) from None
    for name in set(stale) - set(files):
        if not is_input(folder / name):
            with suppress(OSError):
                (folder / name).unlink()
    return list(drafted)


def _unwritable(folder: Path, cause: OSError) -> InputError:
    return InputError(f"Cannot write to {folder}: {cause.strerror}. Choose another --out.")
