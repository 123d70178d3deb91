"""What every command does around its workflow: shared options, progress, output and status."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from hyeto.cli.options import writing
from hyeto.core import progress
from hyeto.core.errors import InputError

if TYPE_CHECKING:
    from hyeto.workflows.result import Result

Workflow = Callable[..., "Result"]


def command(*groups: Callable[..., None]) -> Callable[[Workflow], Callable[..., None]]:
    """Make a command of a function that returns a result.

    The groups' options are added to its own and reach it as keywords. The result is printed and,
    with --out, written.
    """

    def decorate(workflow: Workflow) -> Callable[..., None]:
        @wraps(workflow)
        def run(out: Path | None, no_report: bool, figures: str | None, **options: Any) -> None:
            from hyeto.core.output import check_folder

            formats = options.pop("format")
            if out:
                check_folder(out)
            elif formats:
                raise InputError("--format needs a folder to write in. Add --out DIR.")
            elif figures:
                raise InputError("--figures needs a folder to save them in. Add --out DIR.")
            with _progress_bars():
                result = workflow(**options)
                also: dict[str, Any] = {"figures": figures, "format": formats}
                written = result.write(out, report=not no_report, **also) if out else []
            typer.echo(result.summary())
            names = [path.name for path in written if path.parent == out] + ["figures"] * bool(
                figures
            )
            hint = "Add --out DIR for the tables and the report."
            typer.echo(f"\nWrote {', '.join(names)} in {out}" if out else f"\n{hint}")
            if len(result.failures):
                raise typer.Exit(3)

        signatures: list[Callable[..., Any]] = [workflow, writing, *groups]
        parameters = [
            parameter
            for function in signatures
            for parameter in inspect.signature(function).parameters.values()
            if parameter.kind is not parameter.VAR_KEYWORD
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


@contextmanager
def resumable(out: Path | None) -> Iterator[None]:
    """Tell a person who stops a search how to take it up again."""
    try:
        yield
    except KeyboardInterrupt:
        remedy = "Run the same command to resume." if out else "With --out DIR it could resume."
        typer.echo(f"\nStopped. {remedy}", err=True)
        raise


@contextmanager
def _progress_bars() -> Iterator[None]:
    """Show the library's progress, if a person is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bars:

        def display(items: Iterable[Any], description: str, total: int) -> Iterator[Any]:
            task = bars.add_task(description, total=total)
            for item in items:
                yield item
                bars.advance(task)
            bars.remove_task(task)

        with progress.showing(display):
            yield
