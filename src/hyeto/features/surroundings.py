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
        """Yield each neighbour's rain, and every variable's mean and slope around the station.

        `own` names the variables. The slope says what lies upwind, whichever way that is.
        """
        known = self.known_by(until)
        if not known.names:
            return
        places = [self.record.stations.index(name) for name in known.names]
        for variable in [RAIN, *own]:
            values = self.record.data.variables[variable].data[:, places]
            values = np.sqrt(values) if variable == RAIN else values
            around = seasons.standardise(seasons.anomaly(values, until), until)
            present = np.count_nonzero(~np.isnan(around), axis=1)
            mean = np.nansum(around, axis=1) / (present + 0.5)
            stem = f"neighbours_{variable}"
            role = "neighbours' rain" if variable == RAIN else "neighbours' weather"
            yield Column(f"{stem}[t]", NEIGHBOURS, role), mean
            yield Column(f"{stem}[t-1]", NEIGHBOURS, f"{role} before"), lagged(mean, 2)
            around = np.where(np.isnan(around), mean[:, None], around)
            if known.offsets_km is not None:
                east, north = (
                    _slopes(known.offsets_km) @ (around - own.get(variable, mean)[:, None]).T
                )
                yield Column(f"{stem}_eastward[t]", NEIGHBOURS, "slope"), east
                yield Column(f"{stem}_northward[t]", NEIGHBOURS, "slope"), north
            if variable == RAIN:
                for rank, series in enumerate(around.T, 1):
                    yield Column(f"neighbour{rank}_rain[t]", NEIGHBOURS, "each neighbour"), series
                    column = Column(
                        f"neighbour{rank}_rain[t-1]", NEIGHBOURS, "each neighbour before"
                    )
                    yield column, lagged(series, 2)


def _slopes(offsets_km: FloatArray) -> FloatArray:
    """Return the weights that fit a plane through the station, per typical neighbour's distance."""
    scaled = offsets_km / (np.sqrt(np.mean(offsets_km**2)) + 1e-9)
    # The ridge steadies the slope across a line of stations, such as a coast.
    return np.linalg.solve(scaled.T @ scaled + 0.1 * len(scaled) * np.eye(2), scaled.T)
