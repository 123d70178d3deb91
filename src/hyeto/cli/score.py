"""`hyeto score`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import hyeto
from hyeto.cli.options import Files, reading
from hyeto.cli.running import command


@command(reading)
def score(
    archive: Annotated[Path, Argument(metavar="ARCHIVE", help="The folder given to --archive.")],
    files: Files,
    **options: Any,
) -> Any:
    """Score the forecasts that were really issued against the rain that then fell."""
    return hyeto.score(archive, files, **options)
