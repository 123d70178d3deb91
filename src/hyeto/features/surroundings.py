"""What a station of a network knows of the others, and the features that come of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.features.lags import lagged
from hyeto.features.season import Seasons
from hyeto.features.table import Column, Feature
from hyeto.records.record import RAIN, Record

NEIGHBOURS = "neighbours"
NEAR, REGION = 8, 20
"""How many stations make up the near ring, and the wider one that shows what is on its way."""


@dataclass(frozen=True)
class Learnt:
    """What the network had learnt by one step: a station's neighbours, and the pooled fits."""

    names: Sequence[str] = ()
    offsets_km: FloatArray | None = None
    pooled: Sequence[Any] = ()


@dataclass(frozen=True)
class Surroundings:
    """The neighbours' record, and what the network had learnt by the end of each fold."""

    record: Record
    learnt: Mapping[int, Learnt]

    def known_by(self, until: int) -> Learnt:
        ends = [end for end in self.learnt if end <= until]
        return self.learnt[max(ends)] if ends else Learnt()

    def features(
        self, own: Mapping[str, FloatArray], seasons: Seasons, until: int
    ) -> Iterator[Feature]:
        """Yield the near neighbours' rain, and every variable's mean and slope over each ring.

        `own` holds the station's other variables, standardised. The slope says what lies upwind,
        whichever way that is.
        """
        known = self.known_by(until)
        places = [self.record.stations.index(name) for name in known.names]
        rings = {NEIGHBOURS: NEAR} | ({"region": REGION} if len(places) > NEAR else {})
        for variable in [RAIN, *own] if places else []:
            values = self.record.data.variables[variable].data[:, places]
            values = np.sqrt(values) if variable == RAIN else values
            anomalies = seasons.standardise(seasons.anomaly(values, until), until)
            for ring, count in rings.items():
                around, stem = anomalies[:, :count], f"{ring}_{variable}"
                mean = np.nansum(around, axis=1) / (
                    np.count_nonzero(~np.isnan(around), axis=1) + 0.5
                )
                role = f"{ring} {'rain' if variable == RAIN else 'weather'}"
                yield Column(f"{stem}[t]", NEIGHBOURS, role), mean
                if ring == NEIGHBOURS:
                    yield Column(f"{stem}[t-1]", NEIGHBOURS, f"{role} before"), lagged(mean, 2)
                around = np.where(np.isnan(around), mean[:, None], around)
                if known.offsets_km is not None:
                    relative = around - own.get(variable, mean)[:, None]
                    east, north = _slopes(known.offsets_km[:count]) @ relative.T
                    yield Column(f"{stem}_eastward[t]", NEIGHBOURS, f"{ring} slope"), east
                    yield Column(f"{stem}_northward[t]", NEIGHBOURS, f"{ring} slope"), north
                if variable == RAIN and ring == NEIGHBOURS:
                    yield from _one_by_one(around)


def _one_by_one(rain: FloatArray) -> Iterator[Feature]:
    for rank, series in enumerate(rain.T, 1):
        yield Column(f"neighbour{rank}_rain[t]", NEIGHBOURS, "each neighbour"), series
        column = Column(f"neighbour{rank}_rain[t-1]", NEIGHBOURS, "each neighbour before")
        yield column, lagged(series, 2)


def _slopes(offsets_km: FloatArray) -> FloatArray:
    """Return the weights that fit a plane through the station, per typical neighbour's distance."""
    scaled = offsets_km / (np.sqrt(np.mean(offsets_km**2)) + 1e-9)
    # The ridge steadies the slope across a line of stations, such as a coast.
    return np.linalg.solve(scaled.T @ scaled + 0.1 * len(scaled) * np.eye(2), scaled.T)
