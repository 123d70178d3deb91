"""Which station each row belongs to, and where the stations are."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.cells import read_numbers
from hyeto.records.dates import DAY_S, Dates
from hyeto.records.names import fold
from hyeto.records.options import ReadOptions
from hyeto.records.table import Table, closest, unescaped

_NAME_KEYS = r"^(?:station(?: ?name)?|nome|estaci[oó]n|esta[cç][aã]o)(?=\s*[:=\t])"
_POSITION_KEYS = {"latitude": "lat|latitude?", "longitude": "lon|long|longitude?"}


class Stations(NamedTuple):
    """Each row's index into `names`. If not `named`, the one name is only the file's stem."""

    codes: IntArray
    names: list[str]
    named: bool = True
    column: str | None = None


def find_stations(table: Table, dates: Dates, used: list[str], options: ReadOptions) -> Stations:
    """Return the stations in a table that has a row per station and date."""
    named = sorted(table.with_role("station"), key=lambda name: fold(name) != "station")
    labels = [name for name in table.with_role("identifier", "other") if name not in used]
    for name in named + labels if options.station else ():
        # People know a station by its name or by its number.
        if name in named or (fold(name).split() or [""])[0] in ("name", "nom", "nome", "nombre"):
            stations = _from_column(table, name)
            if any(closest(wanted, stations.names) for wanted in options.station):
                return stations
    for name in named:
        if (stations := _from_column(table, name)).names != [""]:
            return stations
    return _by_repeats(table, dates, labels) or _from_title(table)


def positions(table: Table, stations: Stations) -> FloatArray:
    """Return each station's latitude and longitude, from columns or the title; NaN if unknown."""
    found = np.full((len(stations.names), 2), np.nan)
    for axis, (kind, key) in enumerate(_POSITION_KEYS.items()):
        if columns := table.with_role(kind):
            values = read_numbers(table.frame[columns[0]]).values
            known = np.isfinite(values)
            found[stations.codes[known], axis] = values[known]
        elif len(found) == 1 and (
            text := table.fact(key, r"-?\d*[.,]?\d+°? ?(?:[NSEW]\b)?(?![°.\d]|\s?\d+')")
        ):
            degrees = float(re.sub(r"[^-.\d]", "", text.replace(",", ".")))
            found[0, axis] = -abs(degrees) if text[-1] in "SW" else degrees
    found[(np.abs(found) > [90, 360]).any(axis=1)] = np.nan
    return found


def _from_column(table: Table, name: str) -> Stations:
    codes, labels = table.frame[name].factorize(use_na_sentinel=False)
    texts = labels.astype("str").fillna("").tolist()
    if labels.dtype.kind == "f":
        texts = [text.removesuffix(".0") for text in texts]
    if "" in texts and len(texts) > 1:
        # People write a station's name once, on its first row.
        carried = pd.Series(codes).where(codes != texts.index("")).ffill().bfill()
        codes, kept = carried.astype(int).factorize()
        texts = [texts[code] for code in kept]
    return Stations(codes, [unescaped(text) for text in texts], column=name)


def _by_repeats(table: Table, dates: Dates, labels: list[str]) -> Stations | None:
    """Where dates repeat, return the stations of the column that tells the repeats apart."""
    times = (dates.days * DAY_S + dates.seconds).astype(np.int64)
    if (np.diff(times) > 0).all() or (count := len(pd.unique(times))) > 0.8 * len(times):
        return None
    words = [
        name
        for name in labels
        if name in table.with_role("identifier") or read_numbers(table.frame[name]).are_text
    ]
    candidates = [_from_column(table, name) for name in words]
    if len(place := table.with_role("latitude")[:1] + table.with_role("longitude")[:1]) == 2:
        north, east = (table.frame[name].astype("str") for name in place)
        codes, names = (north + " " + east).factorize()
        candidates.append(Stations(codes, names.fillna("").tolist()))
    for stations in candidates:
        few = len(stations.names) <= max(len(times) / 3, 3 * len(times) / count)
        apart = len(pd.unique(stations.codes.astype(np.int64) * 2**44 + times))
        if few and len(stations.names) < len(times) and apart > 0.95 * len(times):
            return stations
    return None


def _from_title(table: Table) -> Stations:
    found = table.dialect.station and re.search(table.dialect.station, table.title)
    name = (found[1] if found else table.fact(_NAME_KEYS, r"[^\t\n]*\w[^\t\n]*") or "").strip()
    name = name.replace("\t", ", ")
    return Stations(np.zeros(len(table), dtype=np.int64), [name or table.stem], named=bool(name))
