"""How one page serves a single gauge and a network alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from hyeto.report import words
from hyeto.report.page import Chart, Section

MOST_CHARTED = 3


def titled(what: str, stations: Sequence[str]) -> str:
    return f"{what} for {stations[0] if len(stations) == 1 else f'{len(stations):,} stations'}"


def where(table: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """Return the rows with these values, which may be none."""
    for column, value in wanted.items():
        table = table if table.empty else table[table[column] == value]
    return table


def renamed(section: Section, subject: str) -> Section:
    """Put a station's or a model's name into the names of a section's figure files."""
    blocks = [
        replace(block, name=f"{block.name}-{subject}") if isinstance(block, Chart) else block
        for block in section.blocks
    ]
    return replace(section, blocks=blocks)


def by_station(
    stations: Sequence[str],
    sections_of: Callable[[str], list[Section]],
    overview: Callable[[], Section],
    charted: int = MOST_CHARTED,
) -> list[Section]:
    """Return a lone station's sections; for a network, the overview and then the first few's."""
    if len(stations) == 1:
        return sections_of(stations[0])
    sections = [overview()]
    if len(stations) > charted:
        first = "first" if charted == 1 else f"first {charted}"
        notice = (
            f"Charts follow for the {first} of {words.count(len(stations), 'station')}. The "
            "tables have them all. --station NAME runs one alone, without its neighbours."
        )
        sections = [replace(sections[0], blocks=[*sections[0].blocks, notice])]
    for station in stations[:charted]:
        for section in sections_of(station):
            title = f"{station}: {section.title[0].lower()}{section.title[1:]}"
            sections.append(replace(renamed(section, station), title=title))
    return sections
