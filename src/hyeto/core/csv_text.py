"""Tables as CSV, in which text stays text."""

import io
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

_FORMULA = r"^([=+\-@\t\r])"
_NEEDS_QUOTES = '[,"\r\n]'
_ROWS_AT_ONCE = 50_000


def csv_parts(table: pd.DataFrame) -> Iterator[bytes]:
    """Yield a table as CSV, with ISO dates and floats to six decimals, a part at a time.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    yield _rows([_text(pd.Series([name])) for name in table.columns])
    for start in range(0, len(table), _ROWS_AT_ONCE):
        part = table.iloc[start : start + _ROWS_AT_ONCE]
        yield _rows([_column(values) for _, values in part.items()])


def csv_bytes(table: pd.DataFrame) -> bytes:
    return b"".join(csv_parts(table))


def _rows(columns: list[pa.Array]) -> bytes:
    # Arrow quotes all text or none, and most tables are easier to read with none.
    texts = (column for column in columns if pa.types.is_large_string(column.type))
    quoted = any(pc.any(pc.match_substring_regex(text, _NEEDS_QUOTES)).as_py() for text in texts)
    options = csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
    buffer = io.BytesIO()
    csv.write_csv(pa.table(columns, names=[""] * len(columns)), buffer, options)
    return buffer.getvalue()


def _column(values: pd.Series) -> pa.Array:
    match values.dtype.kind:
        case "f":
            rounded = values.astype(float).to_numpy().round(6) + 0.0  # The sum turns -0 into 0.
            # Without a decimal point, a column of whole depths would be read back as integers.
            whole = np.array_equal(rounded, rounded.round().clip(-1e15, 1e15), equal_nan=True)
            floats = pa.array(rounded, from_pandas=True)
            return floats.cast(pa.decimal128(17, 1)) if whole else floats
        case "i" | "u":
            return pa.array(values)
        case "M" if not (values.dt.normalize() < values).any():
            return pa.array(values.dt.tz_localize(None)).cast(pa.date32())
        case _:
            return _text(values)


def _text(values: pd.Series) -> pa.Array:
    text = pa.array(values.astype("str"), pa.large_string())
    return pc.replace_substring_regex(text, _FORMULA, r"'\1")
