"""A page as one HTML file that needs nothing else."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, groupby
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from hyeto.report import words
from hyeto.report.page import Chart, Page, Section
from hyeto.report.style import COLUMN, narrow, styled, to_bytes

MAX_ROWS = 1000
_RASTER_DPI = 200
_NUMERIC = re.compile(rf"[<>+\-{words.MINUS}]?\d[\d.,]*(%| mm)?( to \S+( mm)?)?")
_DATE = re.compile(rf"(?:(\d+) )?({'|'.join(words.MONTHS)}) (\d{{4}})")


@dataclass(frozen=True)
class _Picture:
    chart: Chart
    source: str
    phone_source: str | None
    wide: bool


def render(page: Page) -> str:
    """Return the page as HTML, with its style and figures inside it and no script."""
    helpers = {"laid_out": _laid_out, "grid": _grid, "ranks": _ranks, "tables": count()}
    return _template().render(page=page, max_rows=MAX_ROWS, **helpers)


@cache
def _template() -> jinja2.Template:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("hyeto.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("page.html")


def _laid_out(section: Section) -> Iterator[tuple[str, list[Any]]]:
    """Yield runs of blocks of one kind, so that small figures can stand side by side."""

    def kind(block: object) -> str:
        if isinstance(block, _Picture):
            return "wide" if block.wide else "narrow"
        return type(block).__name__.lower()

    blocks = [_picture(block) if isinstance(block, Chart) else block for block in section.blocks]
    return ((name, list(run)) for name, run in groupby(blocks, kind))


@styled()
def _picture(chart: Chart) -> _Picture:
    figure = chart.draw()

    def source() -> str:
        # As an image, an SVG can run nothing and its ids cannot clash with another figure's.
        svg = to_bytes(figure, "svg", _RASTER_DPI)
        return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()

    full_size, phone_size = source(), None
    wide = figure.get_figwidth() > 1.5 * COLUMN
    if wide and not chart.rigid:
        narrow(figure)
        phone_size = source()
    return _Picture(chart, full_size, phone_size, wide)


def _grid(data: pd.DataFrame) -> tuple[list[bool], list[tuple[str, ...]]]:
    """Return which columns hold numbers, and the rows as text."""
    columns = [_cells(column) for _, column in data.head(MAX_ROWS).items()]
    given = [set(cells) - {"", words.MISSING} for cells in columns]
    numeric = [bool(cells) and all(map(_NUMERIC.fullmatch, cells)) for cells in given]
    return numeric, list(zip(*columns, strict=True))


def _ranks(numeric: list[bool], rows: list[tuple[str, ...]]) -> list[str]:
    """Return each row's place when sorted by each column, as CSS."""
    places = []
    for is_number, cells in zip(numeric, zip(*rows, strict=True), strict=True):
        keys: list[Any] = list(map(_number_key if is_number else _text_key, cells))
        places.append(np.argsort(np.argsort(keys, kind="stable")) + 1)
    return [
        ";".join(f"--by{column}:{place}" for column, place in enumerate(row, start=1))
        for row in zip(*places, strict=True)
    ]


def _number_key(cell: str) -> float:
    """Sort the largest first and blanks last. A range counts as its top, and "<1%" as under 1%."""
    numbers = re.findall(r"-?\d[\d.]*", cell.replace(",", "").replace(words.MINUS, "-"))
    if not numbers:
        return np.inf
    return -float(numbers[-1]) + 1e-9 * (cell.startswith("<") - cell.startswith(">"))


def _text_key(cell: str) -> str:
    """Sort names from A to Z, and dates from the earliest."""
    if date := _DATE.fullmatch(cell):
        day, month, year = date.groups("")
        return f"{year}-{words.MONTHS.index(month):02}-{day:0>2}"
    return cell.casefold()


def _cells(column: pd.Series) -> list[str]:
    if pd.api.types.is_float_dtype(column):
        values = column.dropna().to_numpy(float)
        values = np.abs(values[np.isfinite(values)])
        whole = (values == values.round()).all()
        decimals = 0 if whole else int(np.clip(2 - np.floor(np.log10(np.mean(values))), 0, 4))
        return [words.number(value, decimals) for value in column]
    if pd.api.types.is_datetime64_any_dtype(column):
        return [words.when(date, "day") for date in column]
    return [words.MISSING if pd.isna(value) else str(value) for value in column]
