"""What a user can tell the reader. A recipe stores these, so every field is plain TOML."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

import msgspec
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.settings import in_words

Step = Literal["day", "month"]


class ReadOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each field is the command-line option of the same name; unset, the file decides."""

    rain: str | None = None
    date: str | None = None
    date_format: str | None = None
    units: str | None = None
    missing: tuple[str, ...] = ()
    blank: Literal["dry", "missing"] | None = None
    station: tuple[str, ...] = ()
    step: Step | None = None
    day_ends: str | None = None
    timezone: str | None = None
    stamped: Literal["start", "end"] | None = None
    encoding: str | None = None
    delay: Annotated[int, msgspec.Meta(ge=0, le=730)] | None = None

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Check options given in Python, where None is unset and one value may stand for a list."""
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := [name for name in given if name not in cls.__struct_fields__]:
            known = ", ".join(cls.__struct_fields__)
            raise InputError(f"There is no reading option {unknown[0]!r}. The options: {known}.")
        for name in given.keys() & {"missing", "station"}:
            several = isinstance(given[name], Iterable) and not isinstance(given[name], str)
            given[name] = tuple(map(str, given[name] if several else [given[name]]))
        try:
            return msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            name = str(error).rpartition("$.")[2].rstrip("`")
            option = f"--{name.replace('_', '-')} {given[name]}"
            raise InputError(f"Cannot use {option}. {in_words(str(error))}.") from None


def iso_date(value: Any, option: str) -> pd.Timestamp:
    """Return a date given as ISO text (2011-01-31, 2011-01, 2011) or as a date object."""
    date = pd.to_datetime(str(value).strip(), format="ISO8601", errors="coerce")
    if pd.isna(date):
        raise InputError(f"Cannot read {option} {value} as a date. Write it like 2011-01-31.")
    return date.tz_localize(None).normalize()


def month_known_by(issued: pd.Timestamp) -> pd.Timestamp:
    """Return a date in the last month whose total an issue date knows. The 1st names its month."""
    if issued.day == 1 or issued.is_month_end:
        return issued
    return issued - pd.Timedelta(days=issued.day)
