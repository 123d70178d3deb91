"""Pairing the stations of another file with a record's."""

from collections.abc import Sequence

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.records.tables.names import fold

_NEAR_KM = 50
EARTH_RADIUS_KM = 6371


def by_name(stations: Sequence[str], names: Sequence[str]) -> IntArray:
    """Return each station's place among names, or -1. Case and leading zeros may differ."""
    found = np.full(len(stations), -1)
    for key in (_loose, str):
        places: dict[str, int] = {}
        for at, name in enumerate(names):
            places[key(name)] = -1 if key(name) in places else at
        here = np.array([places.get(key(station), -1) for station in stations], dtype=int)
        if key is _loose:
            here[np.isin(here, np.flatnonzero(np.bincount(here[here >= 0]) > 1))] = -1
        found = np.where(here >= 0, here, found)
    return found


def _loose(name: str) -> str:
    # Folding keeps only Latin letters, which would make names in other scripts all alike.
    latin = all(fold(letter) for letter in name if letter.isalpha())
    return fold(name).replace(" ", "").lstrip("0") if latin else name.casefold()


def by_position(stations: FloatArray, places: FloatArray) -> IntArray:
    """Return each station's nearest place within 50 km, or -1; rows are latitude and longitude."""
    chords = np.linalg.norm(on_sphere(stations)[:, None] - on_sphere(places), axis=2)
    distance_km = np.nan_to_num(chords * EARTH_RADIUS_KM, nan=np.inf)
    return np.where(distance_km.min(axis=1) <= _NEAR_KM, distance_km.argmin(axis=1), -1)


def on_sphere(degrees: FloatArray) -> FloatArray:
    north, east = np.radians(degrees).T
    return np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
