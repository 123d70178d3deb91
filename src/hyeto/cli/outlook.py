"""`hyeto outlook`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hyeto
from hyeto.cli.options import Exceed, Files, Jobs, Seed, Wet, reading, unattended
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
    exceed: Exceed = None,
    wet: Wet = None,
    seed: Seed = None,
    jobs: Jobs = None,
    **options: Any,
) -> Any:
    """Give the chances of a dry, normal or wet month or season, and say how far to trust them."""
    settings = {"base": base, "test_from": test_from, "exceed": exceed, "wet": wet, "seed": seed}
    return hyeto.outlook(files, season, guidance=guidance, jobs=jobs, **settings, **options)
