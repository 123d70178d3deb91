"""`hyeto forecast`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hyeto
from hyeto.cli.options import Files, basins, cluster, forecasting, reading, unattended
from hyeto.cli.running import command


@command(forecasting, cluster, unattended, basins, reading)
def forecast(
    files: Files,
    model: Annotated[
        list[str] | None, Option(metavar="SPEC", help="Such as rf or modwt+elm. Default: auto.")
    ] = None,
    recipe: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A saved recipe.toml, in place of --model.")
    ] = None,
    members: Annotated[
        int | None, Option(metavar="N", help="Also write N traces, and the totals to each lead.")
    ] = None,
    **options: Any,
) -> Any:
    """Forecast the next days or months, and say whether that beats climatology."""
    return hyeto.forecast(files, model, recipe=recipe, members=members, **options)
