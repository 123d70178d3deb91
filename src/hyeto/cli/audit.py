"""`hyeto audit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hyeto
from hyeto.cli.options import Files, TestFrom, basins, cluster, forecasting, reading
from hyeto.cli.running import command


@command(forecasting, cluster, basins, reading)
def audit(
    files: Files,
    model: Annotated[
        list[str] | None, Option(metavar="SPEC", help="The model to audit, such as modwt+linear.")
    ] = None,
    recipe: Annotated[
        Path | None, Option(metavar="FILE", help="A saved recipe to audit, in place of --model.")
    ] = None,
    test_from: TestFrom = None,
    **options: Any,
) -> Any:
    """Measure how much of a hybrid model's score comes from seeing the future."""
    return hyeto.audit(files, model, recipe=recipe, test_from=test_from, **options)
