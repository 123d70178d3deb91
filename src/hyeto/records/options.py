"""What a user can tell the reader. A recipe stores these, so every field is plain TOML."""

from typing import Literal

import msgspec

Step = Literal["day", "month"]


class ReadOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each field is the command-line option of the same name; unset, the file decides."""

    rain: str | None = None
    date: str | None = None
    date_format: str | None = None
    units: str | None = None
    missing: tuple[str, ...] = ()
    station: tuple[str, ...] = ()
    step: Step | None = None
    day_ends: str | None = None
    timezone: str | None = None
