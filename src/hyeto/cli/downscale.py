"""`hyeto downscale`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hyeto
from hyeto.cli.options import Files, Jobs, Seed, TestFrom, Wet, reading
from hyeto.cli.running import command


def _files(about: str) -> Any:
    return Option(metavar="FILE", help=f"{about} A file or a folder; repeatable.")


@command(reading)
def downscale(
    files: Files,
    guidance: Annotated[list[Path] | None, _files("Reanalysis for the observed dates.")] = None,
    historical: Annotated[
        list[Path] | None, _files("A climate model's run over the observed years.")
    ] = None,
    future: Annotated[list[Path] | None, _files("A climate model's future run.")] = None,
    model: Annotated[
        str | None,
        Option(metavar="SPEC", help="An estimator, sdsm or quantile-mapping. Default: auto."),
    ] = None,
    field: Annotated[
        list[str] | None, Option(metavar="NAME", help="Use only this field. Repeatable.")
    ] = None,
    period: Annotated[
        str | None, Option(metavar="YEARS", help="The future years, such as 2041-2070.")
    ] = None,
    members: Annotated[
        int | None, Option(metavar="N", help="Series per run. Default: 20, or 1 for mapped rain.")
    ] = None,
    test_from: TestFrom = None,
    wet: Wet = None,
    seed: Seed = None,
    jobs: Jobs = None,
    **options: Any,
) -> Any:
    """Turn a climate model's output into local rain, with design storms."""
    runs = {"guidance": guidance, "historical": historical, "future": future, "period": period}
    settings = {"field": field, "members": members, "test_from": test_from, "wet": wet}
    return hyeto.downscale(files, model, **runs, **settings, seed=seed, jobs=jobs, **options)
