"""Latitudes and longitudes, written as -12.25, 12.25 S or 12°15'S."""

import re
import unicodedata

import numpy as np
import pandas as pd

from hyeto.records.tables.cells import Kind, Numbers, read_numbers

_DEGREES = re.compile(
    r"(?i)(?P<before>[-+NSEW]?) ?(\d*[.,]?\d+)(?:[^\w.,]+(\d+(?:[.,]\d+)?))?"
    r"(?:[^\w.,]+(\d+(?:[.,]\d+)?))?\W*(?P<after>[NSEW]?)"
)
_LONGEST = 40


def read_degrees(cells: pd.Series) -> Numbers:
    """Return a column in decimal degrees, north and east."""
    if cells.dtype != "str":
        return read_numbers(cells)
    codes, spellings = cells.fillna("").factorize()
    values, kinds, _ = read_numbers(pd.Series(spellings))
    for at, text in enumerate(spellings.tolist()):
        if np.isfinite(degrees := degrees_in(text)):
            values[at], kinds[at] = degrees, Kind.NUMBER
    return Numbers(values[codes], kinds[codes])


def degrees_in(text: str) -> float:
    """Return one position in decimal degrees, or NaN."""
    text = unicodedata.normalize("NFKC", text.replace("\N{MINUS SIGN}", "-").replace("º", "°"))
    if not (found := len(text) <= _LONGEST and _DEGREES.fullmatch(text)):
        return np.nan
    whole, minutes, seconds = (
        float((part or "0").replace(",", ".")) for part in found.groups()[1:4]
    )
    negative = {found["before"].upper(), found["after"].upper()} & {"-", "S", "W"}
    return (whole + minutes / 60 + seconds / 3600) * (-1 if negative else 1)
