"""How much the reader accepts. Input past these limits is refused before it is processed."""

from hyeto.core.errors import InputError

MAX_BYTES = 500_000_000
MAX_VALUES = 100_000_000
MAX_CELLS = 30_000_000
FIRST_YEAR, LAST_YEAR = 1650, 2300
STRAY_YEARS = 50


def check_size(source: str, size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{source}: {what} is larger than the limit of {MAX_BYTES // 10**6} MB. "
            "Export fewer stations or columns, or split it into several files."
        )


def check_values(source: str, count: int) -> None:
    if count > MAX_VALUES:
        raise InputError(
            f"{source}: dates, stations and variables multiply to {count:,} values, and the limit "
            f"is {MAX_VALUES:,}. Keep fewer stations or columns."
        )
