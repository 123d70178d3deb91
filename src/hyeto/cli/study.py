"""`hyeto study`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import hyeto
from hyeto.cli.options import Files, Jobs, Seed, basins, reading
from hyeto.cli.running import command, resumable


@command(basins, reading)
def study(
    context: typer.Context,
    name: Annotated[str, Argument(help="The paper: orca, whale, wavelet, bat or gmdh.")],
    files: Files,
    model: Annotated[
        list[str] | None, Option(metavar="SPEC", help="In place of the paper's models. Repeatable.")
    ] = None,
    optimizer: Annotated[
        list[str] | None, Option(metavar="NAME", help="In place of its optimizers. Repeatable.")
    ] = None,
    full: Annotated[
        bool, Option("--full", help="Use the larger budget, after saying how long it may take.")
    ] = False,
    budget: Annotated[
        int | None,
        Option(metavar="N", help="Evaluations for each run of an optimizer. Not for bat."),
    ] = None,
    repeats: Annotated[
        int | None, Option(metavar="N", help="Runs of each optimizer; for bat, of each model.")
    ] = None,
    guidance: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="For bat: reanalysis, if FILE lacks the fields. Repeatable."),
    ] = None,
    historical: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="For bat: a climate model's run over the observed years."),
    ] = None,
    future: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="For bat: that model's future, to project. Repeatable."),
    ] = None,
    field: Annotated[
        list[str] | None, Option(metavar="NAME", help="For bat: use only this field. Repeatable.")
    ] = None,
    period: Annotated[
        str | None, Option(metavar="YEARS", help="For bat: the future years, such as 2041-2070.")
    ] = None,
    test_from: Annotated[
        str | None,
        Option(metavar="DATE", help="The first date to test on. Default: as the study splits."),
    ] = None,
    seed: Seed = None,
    jobs: Jobs = None,
    **options: Any,
) -> Any:
    """Run a paper's experiment on your record, and say which of its claims hold.

    With --out, the same command resumes the searches of a study that was stopped.
    """
    out = context.params["out"]
    options |= {"guidance": guidance, "historical": historical, "future": future}
    options |= {"field": field, "period": period, "test_from": test_from, "seed": seed}
    options |= {"full": full, "budget": budget, "repeats": repeats, "jobs": jobs}
    options |= {"checkpoint": out, "announce": partial(typer.echo, err=True)}
    with resumable(out):
        return hyeto.study(name.lower(), files, model, optimizer=optimizer, **options)
