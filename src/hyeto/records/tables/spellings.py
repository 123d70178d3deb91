"""The ways in which one date or one time of day is written."""

import re
from functools import lru_cache
from typing import NamedTuple

from hyeto.records.tables.names import MONTHS, fold

CLOCK = r"\d{1,2}[:h]\d\d"
PACKED_TIME = r"^(\d{8})[T:_ ](\d{4}(?:\d\d)?)$"
YEAR = r"(?:1[6-9]|2[0-2])\d\d"
YEAR_ACROSS = rf"{YEAR}(\.0)?"  # pandas writes years as decimals once any date is missing.
_FILLERS = re.compile(
    r"de|del|of|st|nd|rd|th|er|m|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?"
)


class Spelling(NamedTuple):
    """The numbers of a date.

    With a `known` order they are year, month and day, and the day of a whole month is 0.
    Otherwise they stand as written, for the whole column to decide.
    """

    first: int
    second: int
    third: int
    known: bool


def spell_date(text: str) -> Spelling | None:
    """Return the numbers in a date that has no time of day, or None if it is no date."""
    words = re.findall(r"[a-z]+|\d+", text.lower()) if text.isascii() else fold(text).split()
    numbers = [word for word in words if word.isdigit()]
    if not 0 < len(numbers) <= 3 or len(text) > 40 or text.startswith("#"):
        return None
    if len(numbers) == len(words):
        return _from_numbers(numbers)
    named = [word for word in words if not word.isdigit() and not _FILLERS.fullmatch(word)]
    if not named:
        return _from_numbers(numbers)
    if len(named) > 1 or named[0] not in MONTHS or len(numbers) == 3:
        return None
    if len(numbers[0]) == 4:
        numbers.reverse()
    day = int(numbers[0]) if len(numbers) == 2 else 0
    is_date = len(numbers[-1]) in (2, 4) and day <= 31
    return Spelling(int(numbers[-1]), MONTHS[named[0]], day, True) if is_date else None


def _from_numbers(words: list[str]) -> Spelling | None:
    if len(words) == 1 and len(words[0]) in (6, 8):
        words = [part for part in (words[0][:4], words[0][4:6], words[0][6:]) if part]
    if len(words) == 2 and len(words[1]) == 4:
        words = words[::-1]
    lengths = [len(word) for word in words]
    numbers = [*map(int, words), 0]
    if len(words) > 1 and lengths[0] == 4 and max(lengths[1:]) <= 2:
        is_date = 1 <= numbers[1] <= 12 and (len(words) == 2 or 1 <= numbers[2] <= 31)
        return Spelling(numbers[0], numbers[1], numbers[2], True) if is_date else None
    if len(words) == 3 and max(lengths[:2]) <= 2 and lengths[2] in (1, 2, 4):
        return Spelling(numbers[0], numbers[1], numbers[2], False)
    return None


def spell_clock(text: str) -> tuple[float, float]:
    """Return the seconds since midnight and the offset from UTC; NaN for what is not written."""
    found = re.fullmatch(
        r"(\d{1,2})(?:[:h.]?(\d\d))?(?::(\d\d)(?:[.,]\d+)?)?h?\s*"
        r"(?:([ap])(?:\.? ?m\.?|$))?\s*(.{0,10})",
        text.strip().lower(),
    )
    if not found or int(found[1]) > 24:
        return float("nan"), float("nan")
    hour = int(found[1]) % 12 + 12 * (found[4] == "p") if found[4] else int(found[1])
    offset = utc_offset(f"utc{found[5]}" if found[5][:1] in ("z", "+", "-") else found[5])
    seconds = hour * 3600 + int(found[2] or 0) * 60 + int(found[3] or 0)
    return seconds, float("nan") if offset is None else offset


def utc_offset(text: str) -> int | None:
    """Return the seconds east of Greenwich in a text such as "Time (UTC)" or "GMT-05:00"."""
    found = re.search(r"(?<![a-z])(?:utc|gmt) ?(?:([+-])(\d\d?):?(\d\d)?)?", text.lower())
    if not found:
        return None
    return (-1 if found[1] == "-" else 1) * (int(found[2] or 0) * 3600 + int(found[3] or 0) * 60)


@lru_cache(maxsize=4096)
def looks_like_date(cell: str) -> bool:
    """Say whether a cell can hardly be anything but a date."""
    cell = re.sub(PACKED_TIME, r"\1", cell)
    if re.fullmatch(r"[-+]?\d*[.,]?\d*", cell):
        return bool(re.fullmatch(r"(1[7-9]|20)\d\d(0\d|1[0-2])[0-3]\d(\d\d){0,3}", cell))
    if re.fullmatch(rf"[-+]?[\d.]+[eE][-+]?\d+|\d+([ ,]\d{{3}})+[.,]\d+|{CLOCK}.*", cell):
        return False
    return spell_date(re.sub(rf"[T\s,_-]+{CLOCK}.*", "", cell)) is not None
