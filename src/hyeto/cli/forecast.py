"""`hyeto forecast`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hyeto
from hyeto.cli.options import Files, forecasting, reading
from hyeto.cli.running import command


@command(forecasting, reading)
def forecast(
    files: Files,
    model: Annotated[
        list[str] | None, Option(metavar="SPEC", help="Such as rf or modwt+elm. Default: auto.")
    ] = None,
    recipe: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A saved recipe.toml, in place of --model.")
    ] = None,
    **options: Any,
) -> Any:
    """Forecast the next days or months, and say whether that beats climatology."""
    return hyeto.forecast(files, model, recipe=recipe, **options)
