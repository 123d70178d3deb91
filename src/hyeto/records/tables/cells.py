"""Cells to numbers: decimal commas, marks for gaps and traces, flags stuck to values."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.records.tables.units import Unit, unit_in

COMMON_GAPS = ["", "NA", "null"]
_GAP = re.compile(
    r"\W*|#.*|n\W?[ad]\W?|<na>|nan|nat|null|none|m|mq|mv|x+|s\W?[di]|missing|no ?data|falha|s|acum"
    r"|nulo|s(in|em|/) ?da[td]os?|manquante?|fehlt|l[uü]e?cke|lacune|ontbreekt"
)
_ZERO = re.compile(
    r"t|tr\.?|traces?|trazas?|tracos?|ip|spur(en)?|s/?p|nil|dry|< ?0?[.,]\d+ ?(mm|in)?"
)
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?)(?P<digits>[.,]?\d(?:[\d.,]|[ '](?=\d{3}))*)(?P<power>e[-+]?\d+)?"
    r"(?(open)\))(?P<minus>-)? ?(?P<suffix>[^\d]{0,12})"
)
_YES_NO = {"yes": 1, "y": 1, "true": 1, "no": 0, "n": 0, "false": 0}
_GROUPED = r"[1-9]\d{0,2}(%s\d{3})+"
_CODES = np.array(
    [float("9" * digits + "." + "9" * places) for digits in range(2, 8) for places in range(4)]
    + [888, 888.8, 8888, 32766, 32767, 32768],
    dtype=np.float32,
)


class Kind(IntEnum):
    NUMBER = 0
    GAP = 1
    TEXT = 2
    YES_NO = 3
    ACCUMULATED = 4  # A number marked A: the total since the last value.
    AMBIGUOUS = 5  # 1,234 in a column that does not show what its commas mean.


class Numbers(NamedTuple):
    """A column's values, NaN for gaps and text, each cell's Kind, and units typed in the cells."""

    values: FloatArray
    kinds: IntArray
    units: frozenset[Unit] = frozenset()

    @property
    def are_text(self) -> bool:
        return 2 * int(np.count_nonzero(self.kinds == Kind.TEXT.value)) > self._count

    @property
    def are_yes_no(self) -> bool:
        return 2 * int(np.count_nonzero(self.kinds == Kind.YES_NO.value)) > self._count

    @property
    def are_measured(self) -> bool:
        return self._count > 0 and not self.are_text and not self.are_yes_no

    @property
    def _count(self) -> int:
        return int(np.count_nonzero(self.kinds != Kind.GAP.value))


def read_numbers(cells: pd.Series, missing: Sequence[str] = ()) -> Numbers:
    """Return the numbers in a column. A trace is 0; `missing` are the user's marks for a gap."""
    if cells.dtype.kind in "iuf":
        numbers = _plain(cells.to_numpy(dtype=float, na_value=np.nan, copy=True))
    elif cells.dtype != "str":
        return Numbers(np.full(len(cells), np.nan), np.full(len(cells), Kind.TEXT))
    else:
        numbers = _from_text(cells, missing)
    if (endless := np.isinf(numbers.values)).any():
        numbers.values[endless], numbers.kinds[endless] = np.nan, Kind.TEXT
    # A mark that is a number holds however the file spells it: -1 is also -1.0.
    numeric = [mark for mark in missing if _NUMBER.fullmatch(_tidy(mark))]
    for mark in _from_spellings(numeric, ()).values if numeric else ():
        marked = np.isclose(numbers.values, mark, rtol=1e-7, atol=0)
        numbers.values[marked], numbers.kinds[marked] = np.nan, Kind.GAP
    return numbers


def without_codes(values: FloatArray) -> FloatArray:
    """Return any variable but rain with NaN for its codes of a gap."""
    codes = is_code(values, lone_from=999)
    return np.where(codes, np.nan, values) if codes.any() else values


def is_code(values: FloatArray, lone_from: float) -> BoolArray:
    """Say which values are codes for a gap, such as -999 or 9999.

    A run of nines is a code when it outnumbers the values near it, which spares a pressure of
    999.9 hPa. A positive one under `lone_from` could be a rare storm, so it must also repeat.
    """
    large = pd.unique(values[(values >= 99) | (values <= -99)])
    codes = np.isin(values, large[np.abs(large) >= 1e19])
    large = large[np.abs(large) < 1e8]
    for value in large[np.isin(np.abs(large).astype(np.float32), _CODES)]:
        same = values == value
        count = np.count_nonzero(same)
        near = np.count_nonzero(np.abs(values - value) < 0.15 * abs(value)) - count
        if count > near and (not 0 < value < lone_from or count > 2 + 3 * near):
            codes |= same
    return codes


def _plain(values: FloatArray) -> Numbers:
    return Numbers(values, np.isnan(values).astype(np.int8))


def _from_text(cells: pd.Series, missing: Sequence[str]) -> Numbers:
    text = pa.array(cells)
    gaps = pc.is_in(text, pa.array([*COMMON_GAPS, *missing], text.type))
    try:
        # Arrow is slow to fail on a long column, so the first cells are tried alone.
        pc.cast(pc.if_else(gaps[:100], None, text[:100]), pa.float64())
        return _plain(np.asarray(pc.cast(pc.if_else(gaps, None, text), pa.float64())).copy())
    except pa.ArrowInvalid:
        codes, spellings = cells.factorize(use_na_sentinel=False)
        values, kinds, units = _from_spellings(spellings.fillna("").tolist(), missing)
        return Numbers(values[codes], kinds[codes], units)


def _from_spellings(spellings: Sequence[str], missing: Sequence[str]) -> Numbers:
    texts = ["" if text in missing else _tidy(text) for text in spellings]
    found = [_NUMBER.fullmatch(text) for text in texts]
    decimal = _decimal_mark([number["digits"] for number in found if number])
    values, kinds = np.full(len(texts), np.nan), np.full(len(texts), Kind.TEXT, dtype=np.int8)
    for at, (text, number) in enumerate(zip(texts, found, strict=True)):
        if number:
            values[at], kinds[at] = _number(number, decimal)
        elif _ZERO.fullmatch(text):
            values[at], kinds[at] = 0, Kind.NUMBER
        elif text in _YES_NO:
            values[at], kinds[at] = _YES_NO[text], Kind.YES_NO
        elif _GAP.fullmatch(text):
            kinds[at] = Kind.GAP
    suffixes = {number["suffix"] for number in found if number} - {"m"}
    return Numbers(values, kinds, frozenset(filter(None, map(unit_in, suffixes))))


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().strip().removeprefix("'")
    return re.sub(r'^"(.*)"$', r"\1", re.sub("[\u2212\u2013]", "-", text))


def _decimal_mark(numbers: list[str]) -> str | None:
    """Return the mark that the column's unambiguous numbers use for decimals."""
    votes = {".": 0, ",": 0}
    for digits in numbers:
        marks = re.findall("[.,]", digits)
        if marks and not re.fullmatch(_GROUPED % re.escape(marks[-1]), digits):
            votes[marks[-1]] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _number(number: re.Match[str], decimal: str | None) -> tuple[float, Kind]:
    digits, suffix = re.sub("[ ']", "", number["digits"]), number["suffix"].strip()
    kind = Kind.ACCUMULATED if suffix == "a" else Kind.NUMBER
    group = "." if decimal == "," else ","
    if grouped := re.fullmatch(_GROUPED % re.escape(group) + r"([.,]\d*)?", digits):
        digits = digits.replace(group, "")
        kind = kind if decimal or grouped[2] else Kind.AMBIGUOUS
    is_mark = re.fullmatch(r"[*#$]*|[aest]|[°%].*|[a-z]+/[a-z]+|hpa|mb|[cfhm]", suffix)
    if len(re.findall("[.,]", digits)) > 1 or not (is_mark or unit_in(suffix)):
        return np.nan, Kind.TEXT
    value = float(digits.replace(",", ".") + (number["power"] or ""))
    return -value if number["sign"] == "-" or number["open"] or number["minus"] else value, kind
