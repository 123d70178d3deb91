"""Reading version 10 files of IRI's Climate Predictability Tool (CPT).

A file is a run of blocks, each under a line of tags. A tag holds until another line changes it.
A grid has a block for each time; stations and indices have a row for each.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.beyond.grids import UNDATED, Grid
from hyeto.records.tables.objects import frame_table
from hyeto.records.tables.table import Table, distinct

_START = re.compile(rb"(\xef\xbb\xbf)?\s*xmlns:c(pt|f)=")
_TAG = re.compile(r"cpt:(\w+) *= *(.*?)[,\s]*(?=\b\w+:\w+ *=|$)")
_DATE = r"\d{4}(-\d\d?){0,2}"

Line = tuple[int, str]


def is_cpt(content: bytes) -> bool:
    return bool(_START.match(content))


def read_cpt(content: bytes, source: str, stem: str) -> list[Grid]:
    """Return each field of a file in UTF-8, with its members averaged."""
    fields: defaultdict[tuple[str, ...], list[Grid]] = defaultdict(list)
    for tags, lines in _blocks(content.decode("utf-8-sig")):
        block = _Block(source, stem, tags, lines).grid()
        places = str((block.labels, block.positions.tobytes()))
        fields[block.variable, tags.get("model", ""), tags.get("c", ""), places].append(block)
    if not fields:
        raise InputError(f"{source}: this CPT file holds no data. Export it again.")
    grids = []
    for (_, model, category, _), blocks in fields.items():
        variable = f"{blocks[0].variable} {category}".strip()
        grids.append(replace(Grid.joined(blocks), stem=model or stem, variable=variable))
    return grids


def cpt_tables(content: bytes, source: str, stem: str) -> list[Table]:
    """Return a file of days or months as a table, with a column for each field or index."""
    columns, units = [], {}
    for grid in read_cpt(content, source, stem):
        if grid.layout != "index" and (grid.last - grid.first > 30).any():
            raise InputError(f"{source}: it holds seasons, not days or months. Use hyeto outlook.")
        frame = pd.DataFrame(grid.values, pd.Index(grid.last.astype("M8[D]"), name="date"))
        if grid.layout == "index":
            columns.append(frame.set_axis(grid.places(), axis=1))
            continue
        places = [grid.places(), *grid.positions.T]
        frame.columns = pd.MultiIndex.from_arrays(places, names=["station", "lat", "lon"])
        name = "rain" if grid.is_rain else grid.variable or "value"
        columns.append(frame.stack(frame.columns.names).rename(name))
        units[name] = grid.units
    return [replace(frame_table(pd.concat(columns, axis=1), source, stem), units=units)]


def _blocks(text: str) -> Iterator[tuple[dict[str, str], list[Line]]]:
    tags: dict[str, str] = {}
    lines: list[Line] = []
    for number, line in enumerate(text.splitlines(), start=1):
        if re.match(r"\s*\w+:\w+ *=", line):
            if lines:
                yield tags, lines
            new = {name.lower(): value for name, value in _TAG.findall(line)}
            tags, lines = tags | new, []
        # The times that are listed at the top come again with each block.
        elif line.strip() and ("nrow" in tags or not line.startswith("cpt:")):
            lines.append((number, line))
    if lines:
        yield tags, lines


class _Block:
    """The lines under one line of tags."""

    def __init__(self, source: str, stem: str, tags: dict[str, str], lines: list[Line]) -> None:
        self.source, self.stem, self.tags, self.lines = source, stem, tags, lines
        if not all(re.fullmatch(r"\d{1,9}", tags.get(tag, "")) for tag in ("nrow", "ncol")):
            raise self.error(lines[0], "the tags above lack cpt:nrow or cpt:ncol. Add them.")
        self.width = int(tags["ncol"])

    def grid(self) -> Grid:
        head, *rest = self.lines
        about = {line[1].split()[0].lower(): line for line in rest if line[1].startswith("cpt:")}
        rows = [line for line in rest if not line[1].startswith("cpt:")]
        if len(rows) != int(self.tags["nrow"]) or not rows:
            raise self.error(
                head,
                f"cpt:nrow is {self.tags['nrow']}, but {len(rows)} rows follow. Correct the tag, "
                "or download the file again if it was cut short.",
            )
        values = np.array([self.numbers(line) for line in rows])
        heads = [(number, text.split()[0]) for number, text in rows]
        if self.tags.get("col", "").lower() in ("x", "lon"):
            north = [self.numbers(line, skip=0, width=1)[0] for line in heads]
            positions = np.dstack(np.meshgrid(north, self.numbers(head, skip=0), indexing="ij"))
            when = (head[0], self.tags.get("t", ""))
            return self.dated([when], values.reshape(1, -1), positions.reshape(-1, 2))
        if self.tags.get("row") != "T":
            raise self.error(
                head, "this is no grid, stations or indices. Check cpt:row and cpt:col."
            )
        stations = self.tags.get("col") == "station"
        positions = np.full((self.width, 2), np.nan)
        for axis, keys in enumerate([("cpt:y", "cpt:lat"), ("cpt:x", "cpt:lon")]):
            for key in about.keys() & keys:
                positions[:, axis] = self.numbers(about[key])
        names = about.get("cpt:name", (0, ""))[1].rstrip().split("\t")[1:]
        return replace(
            self.dated(heads, values, positions),
            layout="station" if stations else "index",
            labels=tuple(distinct(self.cells(head, skip=0))),
            names=tuple(map(str.strip, names)) if len(names) == self.width else (),
        )

    def dated(self, times: list[Line], values: FloatArray, positions: FloatArray) -> Grid:
        first, last = np.array([self.period(line) for line in times]).T
        started = np.full(len(first), UNDATED)
        if "s" in self.tags:
            # One tag serves every row, so it gives the first row's lead.
            started = first - first[0] + self.period((times[0][0], self.tags["s"]))[0]
        variable, units = self.tags.get("field", ""), self.tags.get("units", "")
        return Grid(
            self.source, self.stem, variable, units, first, last, started, values, positions
        )

    def cells(self, line: Line, skip: int = 1, width: int | None = None) -> list[str]:
        width = width or self.width
        for cells in (line[1].split(), line[1].lstrip().split("\t"), line[1].strip().split("\t")):
            if len(cells) == width + skip:
                return [cell.strip() for cell in cells[skip:]]
        count = len(line[1].split()) - skip
        raise self.error(line, f"there are {count} values, but cpt:ncol is {width}. Correct it.")

    def numbers(self, line: Line, skip: int = 1, width: int | None = None) -> FloatArray:
        cells = [cell or "nan" for cell in self.cells(line, skip, width)]
        try:
            values, missing = np.array(cells, float), float(self.tags.get("missing", "nan"))
        except ValueError as cause:
            raise self.error(line, f"{str(cause)[:80]}. Correct it.") from None
        gaps = np.isinf(values)
        # A mark such as -1 is also a real latitude or longitude.
        is_position = not skip or line[1].startswith("cpt:")
        if not is_position or abs(missing) > 360:
            gaps |= np.abs(values - missing) <= 1e-6 * abs(missing)
        return np.where(gaps, np.nan, values)

    def period(self, line: Line) -> tuple[int, int]:
        """Return the first and last day of a time such as 1981-06/09 or 1981-12/1982-02."""
        start, _, end = re.sub(r"T[\d:]+", "", line[1]).partition("/")
        opens, closes = start.split("-"), (end or start).split("-")
        closes = opens[: max(len(opens) - len(closes), 0)] + closes
        texts = ["-".join(part.zfill(2) for part in parts) for parts in (opens, closes)]
        try:
            dates = [np.datetime64(text) for text in texts if re.fullmatch(_DATE, text)]
            first, last = dates
        except ValueError:
            raise self.error(line, f"{line[1][:40]!r} is not a time such as 1981-06/09.") from None
        if not all(limits.FIRST_YEAR <= int(text[:4]) <= limits.LAST_YEAR for text in texts):
            raise self.error(line, f"the year of {line[1]!r} is out of range. Correct it.")
        if last < first and len(closes) == 2:
            last += 12  # 1981-12/02 ends in the next year.
        after = last + 1  # The next day, month or year, whichever the text gives.
        return int(first.astype("M8[D]").astype(int)), int(after.astype("M8[D]").astype(int)) - 1

    def error(self, line: Line, message: str) -> InputError:
        return InputError(f"{self.source}, line {line[0]}: {message}")
