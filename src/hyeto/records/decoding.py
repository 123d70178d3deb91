"""Bytes to text."""

import codecs

import charset_normalizer

from hyeto.core.errors import InputError
from hyeto.records.errors import NoTableError

_UNICODE = ["utf_8", "utf_16", "utf_32"]
_WESTERN = ["cp1252", "latin_1"]


def code_page(encoding: str) -> str:
    """Return the usual name of a code page that a user gave."""
    try:
        return charset_normalizer.utils.iana_name(codecs.lookup(encoding).name.removesuffix("-sig"))
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {encoding!r} is not known. Give one such as cp1250, cp1251, gbk or cp932."
        ) from None


def as_utf8(content: bytes, source: str, encoding: str | None, notes: list[str]) -> bytes:
    """Return a text file in UTF-8. One that is not Unicode is in `encoding`, or else Western."""
    # A table of numbers has too few letters for statistics, which take even valid UTF-8 for another
    # code page, and Western names for Cyrillic. These settings choose the first encoding that fits.
    text = charset_normalizer.from_bytes(
        content,
        cp_isolation=_UNICODE + ([code_page(encoding)] if encoding else _WESTERN),
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if text is None:
        raise NoTableError(
            f"{source}: this is not text in {encoding or 'a known encoding'}. Save it as UTF-8 CSV."
        )
    if not encoding and text.encoding in _WESTERN:
        notes.append(f"{source}: read as Western European text. --encoding sets another code page.")
    return content if text.encoding == "utf_8" else text.output()
