"""The options that commands share. Each group is the signature of a function that is never run."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="The record: one file, pieces of one, or a file per station."),
]
TestFrom = Annotated[
    str | None,
    Option(metavar="DATE", help="The first date to test on. Default: the record's last quarter."),
]
Exceed = Annotated[
    list[float] | None,
    Option(metavar="MM", help="Also give the chance of passing this depth. Repeatable."),
]
Wet = Annotated[
    float | None, Option(metavar="MM", help="The least depth that counts as rain. Default: 1.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The random seed. Default: 0.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Cores to use. Default: all.")]
MinCoverage = Annotated[
    float | None,
    Option(
        metavar="SHARE",
        help="The least share of a basin whose gauges report. Default: 0.25, or any if they are "
        "well spread.",
    ),
]


def basins(
    boundary: Annotated[
        Path | None, Option(metavar="FILE", help="Forecast the rain over these basins instead.")
    ] = None,
    min_coverage: MinCoverage = None,
) -> None: ...


def cluster(
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> None: ...


def unattended(
    archive: Annotated[
        Path | None, Option(metavar="DIR", help="Also keep what is issued here, for hyeto score.")
    ] = None,
    max_age: Annotated[
        int | None, Option(metavar="DAYS", help="Fail if the latest rain value is older than this.")
    ] = None,
) -> None: ...


def forecasting(
    lead: Annotated[
        int | None, Option(metavar="N", help="Days or months ahead. Default: 3.")
    ] = None,
    exceed: Exceed = None,
    wet: Wet = None,
    lags: Annotated[
        str | None,
        Option("--lags", metavar="LAGS", help="Past steps to use: 7, 1,2,12, 1-3, acf or pacf."),
    ] = None,
    guidance: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A weather model's forecasts, past and present. Repeatable."),
    ] = None,
    seed: Seed = None,
    jobs: Jobs = None,
) -> None: ...


def reading(
    rain: Annotated[str | None, Option(metavar="COLUMN", help="The rain column.")] = None,
    date: Annotated[str | None, Option(metavar="COLUMN", help="The date column.")] = None,
    date_format: Annotated[
        str | None, Option(metavar="FORMAT", help="How dates are written, such as %d/%m/%Y.")
    ] = None,
    units: Annotated[
        str | None, Option(metavar="UNIT", help="The rain's unit: mm, 0.1mm, cm, in or kg/m2/s.")
    ] = None,
    missing: Annotated[
        list[str] | None, Option(metavar="VALUE", help="A value that marks a gap. Repeatable.")
    ] = None,
    blank: Annotated[
        Literal["dry", "missing"] | None,
        Option(case_sensitive=False, help="dry: only days with rain were written down."),
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The code page of non-Unicode text: cp1251, gbk...")
    ] = None,
    station: Annotated[
        list[str] | None, Option(metavar="NAME", help="Use only this station. Repeatable.")
    ] = None,
    stations: Annotated[
        Path | None, Option(metavar="FILE", help="The stations' latitudes and longitudes.")
    ] = None,
    predictors: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Climate indices or other observed predictors. Repeatable."),
    ] = None,
    delay: Annotated[
        int | None,
        Option(metavar="DAYS", help="Days until a predictor is published. Default: 20 if monthly."),
    ] = None,
    step: Annotated[
        Literal["day", "month"] | None,
        Option(case_sensitive=False, help="month sums a daily record into months."),
    ] = None,
    day_ends: Annotated[
        str | None, Option(metavar="HH:MM", help="When the rain day ends, for hourly data.")
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="The gauge's time zone, such as Europe/London.")
    ] = None,
    stamped: Annotated[
        Literal["start", "end"] | None,
        Option(case_sensitive=False, help="Which end of an hourly reading its time marks."),
    ] = None,
    issued: Annotated[str | None, Option(metavar="DATE", help="Use nothing later.")] = None,
) -> None: ...


class Format(StrEnum):
    netcdf = "netcdf"
    geojson = "geojson"


def writing(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder for the tables and the report.")
    ] = None,
    format: Annotated[
        list[Format] | None,
        Option(case_sensitive=False, help="Also write the tables in this format. Repeatable."),
    ] = None,
    no_report: Annotated[bool, Option("--no-report", help="Skip report.html.")] = False,
    figures: Annotated[
        Literal["pdf", "svg", "png"] | None,
        Option(case_sensitive=False, help="Also save each figure for a journal, with its data."),
    ] = None,
) -> None: ...
