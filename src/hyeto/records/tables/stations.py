"""Which station each row belongs to, and where the stations are."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.options import ReadOptions
from hyeto.records.tables.cells import Kind, read_numbers
from hyeto.records.tables.dates import Dates
from hyeto.records.tables.degrees import degrees_in, read_degrees
from hyeto.records.tables.matching import closest
from hyeto.records.tables.names import fold, role
from hyeto.records.tables.table import Table, unescaped

STATION_STRIDE = 2**44
_NAME_KEYS = r"^(?:station(?: ?name)?|nome|estaci[oó]n|esta[cç][aã]o)(?=\s*[:=\t])"
_DECIMAL_DEGREES = r"-?\d*[.,]?\d+°? ?(?:[NSEW]\b)?(?![°.\d]|\s?\d+')"
_POSITION_KEYS = {"latitude": "lat|latitude?", "longitude": "lon|long|longitude?"}


class Stations(NamedTuple):
    """Each row's index into `names`. If not `named`, the one name is only the file's stem."""

    codes: IntArray
    names: list[str]
    named: bool = True
    column: str | None = None


def find_stations(table: Table, dates: Dates, used: list[str], options: ReadOptions) -> Stations:
    """Return the stations in a table that has a row per station and date."""
    named = [_from_column(table, name, dates) for name in table.with_role("station")]
    named = sorted((found for found in named if found.names != [""]), key=_preference)
    labels = [name for name in table.with_role("identifier", "other") if name not in used]
    if options.station:
        # People know a station by its name or by its number.
        aliases = [name for name in labels if re.match(r"(name|nom|nome|nombre)\b", fold(name))]
        for stations in named + [_from_column(table, name, dates) for name in aliases]:
            if any(closest(wanted, stations.names) for wanted in options.station):
                return stations
    return named[0] if named else _by_repeats(table, dates, labels) or _from_title(table)


def station_times(stations: IntArray, times: IntArray) -> IntArray:
    """Return one number for each pair, which sorts by station and then by time."""
    if not stations.any():
        return times
    return np.multiply(stations, STATION_STRIDE, dtype=np.int64) + times


def _count_readings(stations: IntArray, times: IntArray) -> int:
    return len(pd.unique(station_times(stations, times)))


def _preference(stations: Stations) -> tuple[int, bool, bool]:
    """Rank first the column with most stations, then "station", then one of names."""
    name = fold(stations.column or "")
    return -len(stations.names), name != "station", "name" not in name


def positions(table: Table, stations: Stations) -> FloatArray:
    """Return each station's latitude and longitude, from columns or the title; NaN if unknown."""
    found = np.full((len(stations.names), 2), np.nan)
    for axis, (kind, key) in enumerate(_POSITION_KEYS.items()):
        if columns := table.with_role(kind):
            values = read_degrees(table.frame[columns[0]]).values
            known = np.isfinite(values)
            found[stations.codes[known], axis] = values[known]
        elif len(found) == 1 and (text := table.fact(key, _DECIMAL_DEGREES)):
            found[0, axis] = degrees_in(text)
    found[(np.abs(found) > [90, 360]).any(axis=1)] = np.nan
    return found


def _from_column(table: Table, name: str, dates: Dates) -> Stations:
    codes, labels = table.frame[name].factorize(use_na_sentinel=False)
    texts = [clean_name(text) for text in labels.astype("str").fillna("").tolist()]
    if labels.dtype.kind == "f":
        texts = [text.removesuffix(".0") for text in texts]
    keys = [unicodedata.normalize("NFKC", text).casefold().rstrip(".") for text in texts]
    if len(set(keys)) == len(keys) and ("" not in texts or len(texts) == 1):
        return Stations(codes, texts, column=name)
    # People write a name once, on its first row, and do not always type it alike.
    carried = pd.Series(codes).mask((np.array(texts) == "")[codes]).ffill().bfill().fillna(0)
    codes, times = carried.to_numpy(dtype=np.int64), dates.wall
    merged = pd.Index(keys).factorize()[0][codes]
    if _count_readings(merged, times) < _count_readings(codes, times):
        # Names that are alike but share dates are different stations.
        merged = pd.Index(texts).factorize()[0][codes]
    merged = pd.factorize(merged)[0]
    usual = pd.Series(codes).groupby(merged).agg(lambda same: same.mode().iloc[0])
    return Stations(merged, [texts[code] for code in usual], column=name)


def clean_name(name: str) -> str:
    """Return a name on one line, without the codes that control a terminal."""
    name = re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f]", "", unescaped(name))
    return " ".join(unicodedata.normalize("NFC", name).split())


def _by_repeats(table: Table, dates: Dates, labels: list[str]) -> Stations | None:
    """Where dates repeat, return the stations of the column that tells the repeats apart."""
    if not labels and not table.with_role("latitude"):
        return None
    times = dates.wall
    if (np.diff(times) > 0).all() or (count := len(pd.unique(times))) > 0.8 * len(times):
        return None
    candidates = [
        _from_column(table, name, dates)
        for name in labels
        if role(name) == "identifier" or (read_numbers(table.frame[name]).kinds == Kind.TEXT).any()
    ]
    if len(place := table.with_role("latitude")[:1] + table.with_role("longitude")[:1]) == 2:
        north, east = (table.frame[name].astype("str").fillna("") for name in place)
        codes, names = (north + " " + east).factorize()
        candidates.append(Stations(codes, names.tolist()))
    for stations in candidates:
        few = len(stations.names) <= max(len(times) / 3, 3 * len(times) / count)
        apart = _count_readings(stations.codes, times)
        if few and len(stations.names) < len(times) and apart > 0.95 * len(times):
            return stations
    return None


def _from_title(table: Table) -> Stations:
    found = table.dialect.station and re.search(table.dialect.station, table.title)
    stated = found[1] if found else table.fact(_NAME_KEYS, r"[^\t\n]*\w[^\t\n]*")
    name = clean_name((stated or "").replace("\t", ", "))
    return Stations(np.zeros(len(table), dtype=np.int64), [name or table.stem], named=bool(name))
