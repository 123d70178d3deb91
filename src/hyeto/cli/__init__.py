"""Options in, terminal text out. Nothing heavy is imported until a command runs."""

import atexit
import gc
import sys
from typing import Annotated

import typer

import hyeto
from hyeto.cli.audit import audit
from hyeto.cli.basin import basin
from hyeto.cli.check import check
from hyeto.cli.compare import compare
from hyeto.cli.downscale import downscale
from hyeto.cli.forecast import forecast
from hyeto.cli.outlook import outlook
from hyeto.cli.score import score
from hyeto.cli.study import study
from hyeto.cli.tune import tune
from hyeto.core.errors import FitError, InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (forecast, check, compare, tune, audit, outlook, basin, downscale, score, study):
    app.command()(_command)


@app.command("list")
def _list() -> None:
    """List the models, decompositions, optimizers and file formats."""
    typer.echo(hyeto.list())


@app.command()
def example(name: Annotated[str, typer.Argument(help="seattle or wichita.")] = "seattle") -> None:
    """Print the path of a bundled record."""
    typer.echo(hyeto.example(name))


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"hyeto {hyeto.__version__}")
        raise typer.Exit


@app.callback()
def _hyeto(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn a rain gauge's record into a calibrated forecast, and say how far to trust it."""


def collect_less() -> None:
    """Search for garbage seldom, and not at exit, in a process that runs one command.

    The libraries make so many lasting objects that it would take a third of a short one's time.
    """
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 for success, 2 for bad input, and 3 if only some stations or models failed."""
    if arguments is None:
        collect_less()
    try:
        app(arguments, prog_name="hyeto")
    except (InputError, FitError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
