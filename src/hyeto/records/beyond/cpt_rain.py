"""The rain in CPT files as a monthly Record, in which a season's total stands at its last month."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.records.beyond.grids import Grid, join_pieces
from hyeto.records.beyond.seasons import Season
from hyeto.records.days import (
    DAY_S,
    MONTH_S,
    month_starts,
)
from hyeto.records.options import ReadOptions
from hyeto.records.record import Record
from hyeto.records.tables.assembly import assemble
from hyeto.records.tables.cells import is_code, read_numbers
from hyeto.records.tables.readings import Readings
from hyeto.records.tables.table import quoted
from hyeto.records.tables.units import ASSUMED_MM, MM, option_unit, unit_in

_WETTEST_GRID_MM_A_DAY = 15
_ROWS_TO_JUDGE = 5


def seasonal_record(grids: list[Grid], options: ReadOptions) -> tuple[Record, set[Season]]:
    """Return the record and the seasons in it, which are all of one length."""
    wanted = [g for g in grids if (g.variable == options.rain if options.rain else g.is_rain)]
    grid, *others = join_pieces(wanted or grids)
    if others or (options.rain and not wanted):
        raise InputError(
            f"{grid.source}: the fields are {quoted([each.variable for each in grids])}, and an "
            "outlook is for one, at one set of places. Choose it with --rain."
        )
    whole = (grid.first == month_starts(grid.first)).all()
    if not whole or len({season.length for season in grid.seasons}) > 1 or grid.is_forecast:
        raise InputError(
            f"{grid.source}: the rain must be observed totals over whole months, all of one "
            "length. A model's runs go in --guidance."
        )
    notes: list[str] = []
    values = read_numbers(pd.Series(grid.values.ravel()), options.missing).values
    values = np.where(is_code(values, np.inf) & (values < 0), np.nan, values)
    if (values < 0).mean() > 0.01:
        raise InputError(
            f"{grid.source}: some totals are negative, down to {np.nanmin(values):g}. Give totals, "
            "not anomalies; if that value marks a gap, pass it to --missing."
        )
    rain = _in_mm(replace(grid, values=values.clip(0).reshape(grid.values.shape)), options, notes)
    places, known = np.array(grid.places()), np.isfinite(rain).any(axis=0)
    if grid.labels and not known.all():
        empty = places[~known].tolist()
        notes.append(f"Stations with no rain values were left out: {quoted(empty)}.")
    known |= not known.any()  # With no rain at all, assembling says so.
    days, stations = np.meshgrid(month_starts(grid.last), range(known.sum()), indexing="ij")
    rows = {"station": stations.ravel(), "day": days.ravel(), "rain": rain[:, known].ravel()}
    frame = pd.DataFrame(rows).assign(span=1)
    readings = Readings(
        grid.source,
        MONTH_S,
        frame,
        weather=frame[[]],
        stations=places[known].tolist(),
        positions=grid.positions[known],
        attrs={"layout": grid.layout},
    )
    record = assemble(readings, notes)
    if grid.names:
        names = np.array(grid.names, dtype=object)[known]
        record = replace(record, data=record.data.assign_coords(name=("station", names)))
    sources = tuple(dict.fromkeys(Path(each.source) for each in grids))
    return replace(record, notes=tuple(notes), sources=sources), grid.seasons


def _in_mm(grid: Grid, options: ReadOptions, notes: list[str]) -> FloatArray:
    text, days = options.units or grid.units, (grid.last - grid.first + 1)[:, None]
    unit = option_unit(options.units) if options.units else unit_in(text)
    if unit is None:
        notes.append(f"{grid.source}: {ASSUMED_MM}")
    unit = unit or MM
    months = next(iter(grid.seasons)).length if "month" in text.lower() else 1
    factor = days * DAY_S / unit.per_s if unit.per_s else months
    totals = grid.values * unit.mm * factor
    daily = (totals / days)[:_ROWS_TO_JUDGE]
    too_wet = np.sum(daily > _WETTEST_GRID_MM_A_DAY) > np.isfinite(daily).sum() / 2
    if np.all(factor == 1) or options.units:
        return totals
    if too_wet and grid.layout == "grid":
        notes.append(
            f"{grid.source}: the unit is given as {text}, but no region is that wet, so the values "
            "were taken as totals for the season. --units sets another."
        )
        return grid.values * unit.mm
    notes.append(f"{grid.source}: rates in {text} were turned into totals. --units sets another.")
    return totals
