"""Which stations say most about which."""

from typing import NamedTuple

import numpy as np

from hyeto.core.arrays import BoolArray, FloatArray, IntArray

EARTH_RADIUS_KM = 6371.0


class Neighbours(NamedTuple):
    """Stations by index, the closest first, and where they lie (east, north) if that is known."""

    stations: IntArray
    offsets_km: FloatArray | None


def choose_neighbours(
    anomalies: FloatArray,
    latitude: FloatArray,
    longitude: FloatArray,
    reporting: BoolArray,
    count: int,
) -> list[Neighbours]:
    """Return up to `count` of the `reporting` stations for every station.

    They are the nearest, or without positions those whose anomaly (steps by stations) goes best
    with the station's own one step later.
    """
    placed = ~np.isnan(latitude + longitude)
    likeness = None if placed.all() else _lagged_likeness(anomalies)
    chosen = []
    for station in range(len(latitude)):
        others = np.flatnonzero(reporting & (np.arange(len(latitude)) != station))
        if likeness is None or (placed[station] and placed[others].any()):
            others = others[placed[others]]
            offsets = _offsets_km(
                latitude[station], longitude[station], latitude[others], longitude[others]
            )
            order = np.argsort(np.hypot(*offsets.T), kind="stable")[:count]
            chosen.append(Neighbours(others[order], offsets[order]))
        else:
            order = np.argsort(-likeness[others, station], kind="stable")[:count]
            chosen.append(Neighbours(others[order], None))
    return chosen


def _lagged_likeness(anomalies: FloatArray) -> FloatArray:
    """Return the correlation of each station (row) with each (column) one step later.

    A gap adds nothing, so a short overlap counts for little.
    """
    known = np.nan_to_num(anomalies).astype(np.float32)
    known /= np.linalg.norm(known, axis=0) + 1e-12
    return known[:-1].T @ known[1:]


def _offsets_km(lat: float, lon: float, lats: FloatArray, lons: FloatArray) -> FloatArray:
    """Return the great-circle distance to each place, split by its bearing into east and north."""
    here, there, across = np.radians(lat), np.radians(lats), np.radians(lons - lon)
    east = np.cos(there) * np.sin(across)
    north = np.cos(here) * np.sin(there) - np.sin(here) * np.cos(there) * np.cos(across)
    up = np.sin(here) * np.sin(there) + np.cos(here) * np.cos(there) * np.cos(across)
    level = np.hypot(east, north)
    per_unit_km = EARTH_RADIUS_KM * np.arctan2(level, up) / np.maximum(level, 1e-12)
    return np.column_stack([east, north]) * per_unit_km[:, None]
