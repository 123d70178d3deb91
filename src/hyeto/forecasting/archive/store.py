"""The archive of what was issued: a folder with a JSON file per run, which is never changed."""

import datetime
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

import msgspec

import hyeto
from hyeto.core.errors import InputError
from hyeto.core.output import check_folder, write_files

FORMAT = 1

Folder = str | PathLike[str]
_Quantiles = Annotated[list[float], msgspec.Meta(min_length=19, max_length=19)]


class Forecast(msgspec.Struct, frozen=True):
    """A row of forecast.csv, its whole distribution, and the references as they stood that day."""

    station: str
    model: str
    issued: datetime.date
    lead: Annotated[int, msgspec.Meta(ge=1)]
    date: datetime.date
    mean_mm: float
    point_mm: float
    p_wet: float
    p_over_mm: dict[str, float]
    quantiles_mm: _Quantiles
    p_dry: float
    wet_quantiles_mm: Annotated[list[float], msgspec.Meta(min_length=48, max_length=48)]
    tail_excess_mm: float
    climatology_quantiles_mm: _Quantiles
    climatology_mm: float
    persistence_mm: float
    smoothed_quantiles_mm: _Quantiles | None = None


class Outlook(msgspec.Struct, frozen=True):
    """A row of outlook.csv, with that day's tercile limits. `figures` has its other columns."""

    station: str
    issued: datetime.date
    season: str
    year: int
    lead: int
    base: str
    masked: str
    p_below: float | None
    p_normal: float | None
    p_above: float | None
    lower_mm: float | None
    upper_mm: float | None
    figures: dict[str, float | None]


def _now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


class Run(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    format: int = FORMAT
    hyeto: str = hyeto.__version__
    written: Annotated[datetime.datetime, msgspec.Meta(tz=True)] = msgspec.field(
        default_factory=_now
    )


class ForecastRun(Run, frozen=True, kw_only=True, tag="forecast"):
    step: Literal["day", "month"]
    wet_mm: float
    rows: Annotated[list[Forecast], msgspec.Meta(min_length=1)]


class OutlookRun(Run, frozen=True, kw_only=True, tag="outlook"):
    rows: Annotated[list[Outlook], msgspec.Meta(min_length=1)]


AnyRun = ForecastRun | OutlookRun
_KINDS = ("forecast", "outlook")


class _Version(msgspec.Struct):
    format: int


def check_archive(folder: Folder | None) -> None:
    """Refuse an archive that cannot be written, before the work that would go into it."""
    if folder is not None:
        with _as_archive():
            check_folder(Path(folder))


def add(folder: Folder, run: AnyRun) -> Path:
    """Write a run whole, under a name that no other run has, so that none needs a lock."""
    kind, issued = run.__struct_config__.tag, max(row.issued for row in run.rows)
    name = f"{kind}-{issued}-{run.written:%Y%m%dT%H%M%SZ}-{secrets.token_hex(8)}.json"
    with _as_archive():
        return write_files(Path(folder), {name: msgspec.json.encode(run) + b"\n"})[0]


def files_of(folder: Folder) -> list[Path]:
    """Return the archive's files, in subfolders too. Other files are passed over."""
    paths = sorted(path for kind in _KINDS for path in Path(folder).rglob(f"{kind}-*.json"))
    if not paths:
        cause = "holds no forecasts" if Path(folder).is_dir() else "is not a folder"
        raise InputError(f"{folder} {cause}. Give the folder that --archive named.")
    return paths


class DamagedError(InputError):
    """One file of an archive cannot be read."""


def load(path: Path) -> AnyRun:
    try:
        content = path.read_bytes()
        if (found := msgspec.json.decode(content, type=_Version).format) != FORMAT:
            raise InputError(
                f"{path} has archive format {found}, and this hyeto reads format {FORMAT}. "
                "Upgrade hyeto."
            )
        run: AnyRun = msgspec.json.decode(content, type=AnyRun)
    except (OSError, msgspec.DecodeError, UnicodeError) as cause:
        raise DamagedError(
            f"{path} cannot be read ({cause}). Restore it, or move it out of the archive."
        ) from None
    return run


@contextmanager
def _as_archive() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace("another --out", "another --archive")) from None
