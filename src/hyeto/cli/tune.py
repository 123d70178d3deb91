"""`hyeto tune`."""

from typing import Annotated, Any, Literal

import typer
from typer import Option

import hyeto
from hyeto.cli.options import Files, TestFrom, cluster, forecasting, reading
from hyeto.cli.running import command, resumable


@command(forecasting, cluster, reading)
def tune(
    context: typer.Context,
    files: Files,
    model: Annotated[
        str, Option(metavar="SPEC", help="The model to tune. Settings written in it stay fixed.")
    ] = "auto",
    optimizer: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Repeat it to compare several. Default: guided-woa."),
    ] = None,
    budget: Annotated[int, Option(metavar="N", help="Evaluations for each run.")] = 100,
    repeats: Annotated[int, Option(metavar="N", help="Runs of each optimizer.")] = 1,
    search: Annotated[
        Literal["joint", "inputs-first", "inputs", "settings"],
        Option(case_sensitive=False, help="Inputs and settings together, in turn, or one alone."),
    ] = "joint",
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="Start no trial after this long.")
    ] = None,
    test_from: TestFrom = None,
    **options: Any,
) -> Any:
    """Choose a model's inputs and settings, and say whether that helped.

    With --out, the same command resumes a search that was stopped.
    """
    out = context.params["out"]
    how = {"budget": budget, "repeats": repeats, "search": search, "time_limit": time_limit}
    with resumable(out):
        return hyeto.tune(
            files, model, optimizer=optimizer, checkpoint=out, test_from=test_from, **how, **options
        )
