"""The numbers in a table of guidance or predictors."""

from collections.abc import Iterable, Sequence

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.records.tables.cells import is_code, read_numbers
from hyeto.records.tables.table import Table, listed


def numeric_columns(
    table: Table, names: Iterable[str], missing: Sequence[str], notes: list[str]
) -> dict[str, FloatArray]:
    """Return those of the named columns that hold any number, with NaN for the codes of gaps."""
    columns, text = {}, []
    for name in names:
        numbers = read_numbers(table.frame[name], missing)
        numbers.values[is_code(numbers.values, lone_from=999)] = np.nan
        if numbers.are_text:
            text.append(name)
        elif np.isfinite(numbers.values).any():
            columns[name] = numbers.values
    if text:
        notes.append(f"{table.source}: columns of text were left out: {listed(text)}.")
    return columns
