"""`hyeto outlook`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hyeto
from hyeto.cli.options import Files, reading, unattended
from hyeto.cli.running import command


@command(unattended, reading)
def outlook(
    files: Files,
    season: Annotated[
        list[str] | None,
        Option(metavar="MONTHS", help="Such as OND, Nov-Mar or Jul. Repeatable. Default: next 3."),
    ] = None,
    base: Annotated[
        str | None, Option(metavar="YEARS", help="The years that are normal. Default: 1991-2020.")
    ] = None,
    test_from: Annotated[
        str | None, Option(metavar="DATE", help="The first date to hindcast. Default: 15 years in.")
    ] = None,
    guidance: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A seasonal model's runs, as CPT v10 or NetCDF. Repeatable."),
    ] = None,
    exceed: Annotated[
        list[float] | None,
        Option(metavar="MM", help="Also give the chance of passing this total. Repeatable."),
    ] = None,
    wet: Annotated[
        float | None, Option(metavar="MM", help="The least rain of a wet day. Default: 1.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The random seed. Default: 0.")] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="The most cores to use.")] = None,
    **options: Any,
) -> Any:
    """Give the chances of a dry, normal or wet month or season, and say how far to trust them."""
    settings = {"base": base, "test_from": test_from, "exceed": exceed, "wet": wet, "seed": seed}
    return hyeto.outlook(files, season, guidance=guidance, jobs=jobs, **settings, **options)
