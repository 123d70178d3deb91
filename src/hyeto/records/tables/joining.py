"""Several tables as pieces of one record or stations of one network."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from hyeto.core.arrays import IntArray
from hyeto.core.errors import InputError
from hyeto.records.days import DAY_S, month_starts
from hyeto.records.options import ReadOptions
from hyeto.records.tables.clocks import day_end_text
from hyeto.records.tables.dry_days import with_dry_days
from hyeto.records.tables.matching import closest
from hyeto.records.tables.raindays import sum_to_days
from hyeto.records.tables.readings import Readings
from hyeto.records.tables.table import distinct, quoted


def join_parts(parts: list[Readings], stem: str, notes: list[str]) -> list[Readings]:
    """Sort out the sheets of a workbook or the members of an archive.

    Beside daily rain, a monthly table is only a summary. Tables with no station of their own are
    gauges named after their sheets, or pieces of one gauge named after the whole file.
    """
    if not all(part.monthly for part in parts):
        summaries = [part.source for part in parts if part.monthly]
        notes += [
            f"{source} is monthly beside daily rain, and was not read." for source in summaries
        ]
        parts = [part for part in parts if not part.monthly]
    named = [part for part in parts if part.named]
    unnamed = [part for part in parts if not part.named]
    if _are_a_network(unnamed):
        return named + [replace(part, named=True) for part in unnamed]
    unnamed = [replace(part, stations=[stem]) for part in unnamed]
    if len({part.interval_s for part in unnamed}) == 1:
        unnamed = [_concatenated(unnamed)]
    return named + unnamed


def join(pieces: list[Readings], options: ReadOptions, notes: list[str]) -> Readings:
    """Return all the readings of the chosen stations, as days or as months."""
    pieces = _name_unnamed(pieces, notes)
    names = list(dict.fromkeys(name for piece in pieces for name in piece.stations))
    names = choose_stations(options.station, names, pieces[0].source) or names
    pieces = [piece for piece in (_recoded(piece, names) for piece in pieces) if len(piece.rows)]
    if not pieces:
        raise InputError(f"{quoted(names)} has no rain values. Choose another station or date.")
    if fine := [piece for piece in pieces if piece.interval_s < DAY_S]:
        coarse = [piece for piece in pieces if piece.interval_s >= DAY_S]
        pieces = [_days(_concatenated(fine), options, notes), *coarse]
    elif options.day_ends:
        notes.append("--day-ends changed no total of the record, which is not finer than daily.")
    if monthly := [piece.source for piece in pieces if piece.monthly]:
        for piece in pieces:
            # A table with one date has no step of its own.
            days = piece.rows["day"].to_numpy()
            if not piece.monthly and (days != month_starts(days)).any():
                raise InputError(
                    f"{piece.source} is daily but {monthly[0]} is monthly. Give files of one step."
                )
    readings = _concatenated(pieces)
    return with_dry_days(readings) if options.blank == "dry" and not monthly else readings


def choose_stations(wanted: tuple[str, ...], names: list[str], source: str) -> list[str]:
    """Return the stations that a user asked for, by their own names."""
    chosen = []
    for name in wanted:
        if (found := closest(name, names)) is None:
            raise InputError(
                f"{source}: there is no station {name!r}. Choose from {quoted(names, 60)}."
            )
        chosen.append(found)
    return list(dict.fromkeys(chosen))


def _name_unnamed(pieces: list[Readings], notes: list[str]) -> list[Readings]:
    """Files with no station are one gauge's, unless they give other rain for the same dates."""
    unnamed = [piece for piece in pieces if not piece.named]
    if len(unnamed) < 2:
        return pieces
    names = distinct(piece.stations[0] for piece in unnamed)
    if not _are_a_network(unnamed):
        names = names[:1] * len(names)
        sources = quoted([piece.source for piece in unnamed], 4)
        notes.append(f"{sources} were joined as pieces of one record, named {names[0]!r}.")
    renamed = iter(names)
    return [piece if piece.named else replace(piece, stations=[next(renamed)]) for piece in pieces]


def _are_a_network(pieces: list[Readings]) -> bool:
    if len(pieces) < 2:
        return False
    spans = [(piece, piece.rows["day"].min(), piece.rows["day"].max()) for piece in pieces]
    return any(
        _are_two_gauges(one, other)
        for (one, first, last), (other, start, end) in combinations(spans, 2)
        if first <= end and start <= last
    )


def _are_two_gauges(one: Readings, other: Readings) -> bool:
    key = "instant" if "instant" in one.rows and "instant" in other.rows else "day"
    times = [piece.rows[key].to_numpy() for piece in (one, other)]
    shared, here, there = np.intersect1d(*times, return_indices=True)
    if len(shared) <= max(min(map(len, times)) / 2, 1) and len(shared) < 60:
        return False
    rain = one.rows["rain"].to_numpy()[here], other.rows["rain"].to_numpy()[there]
    differ = np.count_nonzero(np.abs(rain[0] - rain[1]) > 0.01)
    # Two files of just the same dates are two gauges even if their rain agrees.
    twins = len(shared) == max(map(len, times)) and one.stations != other.stations
    return twins or bool(differ > 0.3 * np.count_nonzero(rain[0] + rain[1] > 0))


def _recoded(piece: Readings, names: list[str]) -> Readings:
    """Return a piece with its stations numbered as in `names`, and without the others."""
    if piece.stations == names:
        return piece
    codes: IntArray = pd.Index(names).get_indexer(piece.stations)
    rows = piece.rows.assign(station=codes[piece.rows["station"]])
    kept = (rows["station"] >= 0).to_numpy()
    faults = []
    for fault in piece.faults:
        stations = codes[fault.stations]
        faults.append(
            fault._replace(stations=stations[stations >= 0], days=fault.days[stations >= 0])
        )
    positions = np.full((len(names), 2), np.nan)
    positions[codes[codes >= 0]] = piece.positions[codes >= 0]
    return replace(
        piece,
        rows=rows[kept],
        weather=piece.weather[kept],
        stations=names,
        positions=positions,
        faults=faults,
    )


def _concatenated(pieces: list[Readings]) -> Readings:
    if len(pieces) == 1:
        return pieces[0]
    attrs = pd.DataFrame([piece.attrs for piece in pieces])
    return Readings(
        f"{pieces[0].source} and {len(pieces) - 1} more",
        max(piece.interval_s for piece in pieces),
        pd.concat([piece.rows for piece in pieces], ignore_index=True),
        weather=pd.concat([piece.weather for piece in pieces], ignore_index=True),
        stations=pieces[0].stations,
        named=pieces[0].named,
        unit_assumed=any(piece.unit_assumed for piece in pieces),
        revised=any(piece.revised for piece in pieces),
        positions=np.fmax.reduce([piece.positions for piece in pieces]),
        faults=[fault for piece in pieces for fault in piece.faults],
        unused=list(dict.fromkeys(name for piece in pieces for name in piece.unused)),
        yes_no=[name for piece in pieces for name in piece.yes_no],
        attrs={key: ", ".join(values.dropna().unique()) for key, values in attrs.items()},
    )


def _days(readings: Readings, options: ReadOptions, notes: list[str]) -> Readings:
    clock = options.timezone or "the clock of the file"
    ends = f"{day_end_text(options.day_ends)} on the date ({clock})"
    notes.append(
        f"{readings.source}: readings every {readings.interval_s / 60:g} minutes were summed into "
        f"days that end at {ends}."
    )
    return replace(sum_to_days(readings, options, notes), attrs=readings.attrs | {"day_ends": ends})
