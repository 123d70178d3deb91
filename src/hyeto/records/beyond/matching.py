"""Pairing the places of another file with a record's stations, by distance."""

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray

_NEAR_KM = 50
EARTH_RADIUS_KM = 6371


def by_position(stations: FloatArray, places: FloatArray) -> IntArray:
    """Return each station's nearest place within 50 km, or -1; rows are latitude and longitude."""
    chords = np.linalg.norm(on_sphere(stations)[:, None] - on_sphere(places), axis=2)
    distance_km = np.nan_to_num(chords * EARTH_RADIUS_KM, nan=np.inf)
    return np.where(distance_km.min(axis=1) <= _NEAR_KM, distance_km.argmin(axis=1), -1)


def on_sphere(degrees: FloatArray) -> FloatArray:
    """Return rows of latitude and longitude as points on a sphere of radius 1."""
    north, east = np.radians(degrees).T
    return np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
