"""`hyeto basin`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hyeto
from hyeto.cli.options import Files, MinCoverage, reading
from hyeto.cli.running import command


@command(reading)
def basin(
    files: Files,
    boundary: Annotated[
        Path, Option(metavar="FILE", help="The basins: GeoJSON, a Shapefile or a GeoPackage.")
    ],
    min_coverage: MinCoverage = None,
    **options: Any,
) -> Any:
    """Turn gauges into the rain over each basin, by Thiessen weights."""
    return hyeto.basin(files, boundary=boundary, min_coverage=min_coverage, **options)
