"""The numbers in a table of guidance or predictors."""

from collections.abc import Iterable, Sequence

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.records.tables.cells import read_numbers, without_codes
from hyeto.records.tables.table import Table, quoted


def numeric_columns(
    table: Table, names: Iterable[str], missing: Sequence[str], notes: list[str]
) -> dict[str, FloatArray]:
    """Return those of the named columns that hold any number, with NaN for the codes of gaps."""
    columns, text = {}, []
    for name in names:
        numbers = read_numbers(table.frame[name], missing)
        values = without_codes(numbers.values)
        if numbers.are_text:
            text.append(name)
        elif np.isfinite(values).any():
            columns[name] = values
    if text:
        notes.append(f"{table.source}: columns of text were left out: {quoted(text)}.")
    return columns
