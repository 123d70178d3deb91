"""The report and the terminal text of `hyeto basin`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hyeto.records.record import RAIN, Record
from hyeto.report import terminal, words
from hyeto.report.page import Block, Page, Section, Table
from hyeto.spatial.areal import Basins

_UNLESS_SPREAD = ", unless no gauge then stands for more than a third of the basin."


def basin_table(basins: Basins, record: Record) -> pd.DataFrame:
    """Return each basin's area, gauges, mean annual rain and completeness.

    The annual rain adds up the means of the calendar months, so gaps in one season do not bias it.
    """
    at = pd.Index(basins.names).get_indexer(record.stations)
    rain = pd.DataFrame(record.data[RAIN].data)
    monthly = rain.groupby(record.dates.month).mean().reindex(range(1, 13))
    return pd.DataFrame(
        {
            "basin": record.stations,
            "area_km2": basins.areas_km2[at],
            "gauges": np.count_nonzero(basins.weights, axis=0)[at],
            "annual_mm": monthly.mean(skipna=False).to_numpy() * record.steps_per_year,
            "complete": rain.notna().mean().to_numpy(),
            "coverage": basins.rain.coverage.mean(axis=0)[at],
        }
    )


def basin_verdict(record: Record, table: pd.DataFrame, gauges: int) -> str:
    steps = record.data[RAIN].size
    missing = int(record.data[RAIN].isnull().sum())
    span = words.period(record.dates[0], record.dates[-1], record.step)
    gaps = f"No {record.step} is missing."
    if missing:
        share = words.chance(missing / steps)
        gaps = f"{share} of the {record.step}s are missing, since too few gauges reported."
    return (
        f"The rain over {words.number(table['area_km2'].sum(), 0)} km² rests on "
        f"{words.count(gauges, 'gauge')}, from {span}. {gaps}"
    )


def basin_text(record: Record, table: pd.DataFrame, verdict: str) -> str:
    shown = terminal.station_table(_columns(table, record.step))
    return terminal.text(_title(record), shown, verdict, terminal.lines(record.notes, "Note: "))


def basin_page(
    basins: Basins, record: Record, table: pd.DataFrame, cells: pd.DataFrame, verdict: str
) -> Page:
    """Return the maps, the basins, the rain through the years and the weights."""
    from hyeto.report.charts import maps
    from hyeto.report.charts.coverage import rain_and_coverage

    caption = (
        f"Coverage is the share of a basin whose nearest gauge reported. A {record.step} with less "
        f"than {basins.least_coverage:.0%} is missing"
        + (_UNLESS_SPREAD if basins.min_coverage is None else ".")
    )
    several = len(table) > 1
    blocks: list[Block] = [
        maps.cells_map(basins.gauges, record, cells),
        Table(caption, pd.DataFrame(_columns(table, record.step)), sortable=several),
    ]
    if several and table["annual_mm"].notna().any():
        annual = table.set_index("basin")["annual_mm"]
        blocks.append(maps.annual_rain_map(record, annual, "Each basin's mean over the record."))
    at = pd.Index(basins.names).get_indexer(record.stations)
    blocks.append(rain_and_coverage(record, basins.rain.coverage[:, at], basins.areas_km2[at]))
    weights = {
        "Basin": cells["basin"],
        "Gauge": cells["station"],
        "Weight": [words.percent(weight, 1) for weight in cells["weight"]],
    }
    listing = Table("The weights when every gauge reports.", pd.DataFrame(weights), sortable=True)
    sections = [Section(f"The basin{'s' * several}", blocks), Section("Weights", [listing], True)]
    return Page(_title(record), [verdict], record.notes, sections, "By Thiessen weights.")


def _title(record: Record) -> str:
    names = record.stations
    return f"Rain over {names[0] if len(names) == 1 else words.count(len(names), 'basin')}"


def _columns(table: pd.DataFrame, step: str) -> dict[str, Sequence[str]]:
    return {
        "Basin": list(table["basin"]),
        "Area (km²)": [words.number(area, 1) for area in table["area_km2"]],
        "Gauges": [str(count) for count in table["gauges"]],
        "Rain (mm a year)": [words.number(depth, 0) for depth in table["annual_mm"]],
        f"{step.capitalize()}s with a value": [words.percent(part) for part in table["complete"]],
        "Mean coverage": [words.percent(share) for share in table["coverage"]],
    }
