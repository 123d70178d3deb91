"""What every command gives back: tables, a summary, a report, and a way to write them."""

import html
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import ClassVar

import pandas as pd

from hyeto.core.csv_text import csv_parts
from hyeto.core.errors import InputError
from hyeto.core.output import Content, write_files
from hyeto.records.record import Record
from hyeto.report.page import Page

FIGURE_FORMATS = ("pdf", "svg", "png")
TABLE_FORMATS = ("netcdf", "geojson")
_ENDINGS = (".csv", ".nc", ".geojson")
FAILURE_COLUMNS = ["station", "model", "cause"]


def failure_table(record: Record, model: str = "", *others: tuple[str, str, str]) -> pd.DataFrame:
    """Return the stations that the reader left out, and then the `others`, with their causes."""
    unread = [(station, model, cause) for station, cause in record.left_out.items()]
    return pd.DataFrame([*unread, *others], columns=FAILURE_COLUMNS)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ABC):
    """`sources` are the files read, which `write` never replaces."""

    sources: tuple[Path, ...] = ()
    failures: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=FAILURE_COLUMNS))

    sometimes: ClassVar[tuple[str, ...]] = ()
    """Tables that only some runs write. An earlier run's would pass for this one's, so they go."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that are written, by file stem."""

    @abstractmethod
    def page(self) -> Page:
        """Return what the report holds."""

    @abstractmethod
    def summary(self) -> str:
        """Return the text for a terminal."""

    def texts(self) -> dict[str, str]:
        """Return any other files to write, by name."""
        return {}

    def shapes(self) -> dict[str, pd.Series]:
        """Return a shape for each row of any table whose rows are not simply at their stations."""
        return {}

    def html(self) -> str:
        """Return the report as one self-contained page."""
        from hyeto.report.html import render

        return render(self.page())

    def write(
        self,
        folder: str | PathLike[str],
        *,
        report: bool = True,
        figures: str | None = None,
        format: str | Sequence[str] | None = None,
    ) -> list[Path]:
        """Write the tables and report.html, all or none, and return their paths.

        `figures` is pdf, svg or png: each figure is also saved at journal size, with its data.
        `format` is netcdf, geojson or a list of both: the tables are also written that way.
        """
        formats = [format] if isinstance(format, str) else list(format or ())
        for unknown in set(formats) - set(TABLE_FORMATS):
            raise InputError(f"Cannot write tables as {unknown!r}. Choose netcdf or geojson.")
        if figures not in (None, *FIGURE_FORMATS):
            raise InputError(f"Cannot save figures as {figures!r}. Choose pdf, svg or png.")
        tables = self.tables() | ({"failures": self.failures} if len(self.failures) else {})
        files: dict[str, Content] = {f"{stem}.csv": csv_parts(x) for stem, x in tables.items()}
        files |= {name: text.encode() for name, text in self.texts().items()}
        if formats:
            from hyeto.report.geodata import geodata_files

            record = next((part for part in vars(self).values() if isinstance(part, Record)), None)
            files |= geodata_files(self.tables(), formats, record, self.shapes())
        if report:
            files["report.html"] = self.html().encode()
        if figures:
            from hyeto.report.files import figure_files

            files |= figure_files(self.page(), figures)
        always = [f"{stem}.csv" for stem in self.tables() if stem not in self.sometimes]
        stems = [*self.tables(), *self.sometimes, "failures"]
        stale = ["report.html", *(stem + ending for stem in stems for ending in _ENDINGS)]
        return write_files(Path(folder), files, inputs=self.sources, stale=stale, always=always)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 40em; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'
