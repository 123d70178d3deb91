"""`hyeto compare`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hyeto
from hyeto.cli.options import Files, TestFrom, basins, cluster, forecasting, reading
from hyeto.cli.running import command


@command(forecasting, cluster, basins, reading)
def compare(
    files: Files,
    model: Annotated[
        list[str] | None, Option(metavar="SPEC", help="A model to test. Repeatable. Default: auto.")
    ] = None,
    recipe: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A saved recipe to test. Repeatable.")
    ] = None,
    test_from: TestFrom = None,
    **options: Any,
) -> Any:
    """Score models against climatology on years that they have not seen."""
    return hyeto.compare(files, model, recipe=recipe, test_from=test_from, **options)
