"""A page's figures as files for a journal, each with the numbers behind it."""

import re
import unicodedata

from hyeto.core.csv_text import csv_bytes
from hyeto.core.errors import InputError
from hyeto.report.page import Chart, Page
from hyeto.report.style import styled, to_bytes

FORMATS = ("pdf", "svg", "png")
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_MAX_STEM_BYTES = 120


@styled()
def figure_files(page: Page, format: str) -> dict[str, bytes]:
    """Return `figures/NAME.pdf` (or svg, or png at 600 dpi) and `figures/NAME.csv` per chart."""
    if format not in FORMATS:
        raise InputError(f"Figures cannot be saved as {format!r}. Choose {', '.join(FORMATS)}.")
    files: dict[str, bytes] = {}
    blocks = (block for section in page.sections for block in section.blocks)
    for chart in (block for block in blocks if isinstance(block, Chart)):
        stem = path = f"figures/{_safe_stem(chart.name)}"
        copy = 1
        while f"{path}.csv" in files:
            copy += 1
            path = f"{stem}-{copy}"
        files[f"{path}.{format}"] = to_bytes(chart.draw(), format)
        files[f"{path}.csv"] = csv_bytes(chart.data)
    return files


def _safe_stem(name: str) -> str:
    # One case and one Unicode form, since many file systems tell no others apart.
    stem = re.sub(r"\W+", "-", unicodedata.normalize("NFKC", name).casefold())
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip("-")
    return f"figure-{stem}".strip("-") if not stem or _WINDOWS_DEVICES.fullmatch(stem) else stem
