"""`hyeto check`."""

from typing import Any

import hyeto
from hyeto.cli.options import Files, reading
from hyeto.cli.running import command


@command(reading)
def check(files: Files, **options: Any) -> Any:
    """Show what was read from a record, and what in it looks wrong."""
    return hyeto.check(files, **options)
