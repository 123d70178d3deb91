"""Rain over basins, from the gauges that reported at each step."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import shapely
import xarray as xr

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.core.progress import track
from hyeto.records.beyond.positions import positions_of
from hyeto.records.record import GAUGES_ARE_PREDICTORS, RAIN, Record, on_grid
from hyeto.records.tables.table import quoted
from hyeto.spatial.boundaries import Boundaries, read_boundaries
from hyeto.spatial.planes import Plane
from hyeto.spatial.thiessen import Thiessen

MIN_COVERAGE = 0.25
FARTHEST_KM = 300
_HEAVIEST_WHEN_SPREAD = 1 / 3
_QUARTER_OF_THE_GLOBE_KM = 10_000
# Within this distance of its centre, a plane stretches no length by more than 0.2%.
_PLANE_KM = 700
_MOST_PREDICTORS = 8
_NO_WEIGHT = 1e-9


class _Region(NamedTuple):
    """Basins that share a plane, and the gauges in their half of the globe."""

    plane: Plane
    basins: IntArray
    gauges: IntArray
    thiessen: Thiessen


class Mean(NamedTuple):
    """A variable and its coverage on (time, basin)."""

    values: FloatArray
    coverage: FloatArray


@dataclass(frozen=True, eq=False)
class Basins:
    """Basins and the gauges around them.

    A step's coverage is the share of a basin whose nearest gauge reported. With less than
    `min_coverage`, the step is missing. By default it is missing under `MIN_COVERAGE`, unless the
    gauges that reported are so well spread that none stands for more than a third of the basin.
    """

    gauges: Record
    boundaries: Boundaries
    min_coverage: float | None

    @classmethod
    def of(cls, gauges: Record, boundary: Any, min_coverage: float | None = None) -> Self:
        if min_coverage is not None and not 0 <= min_coverage <= 1:
            raise InputError(
                f"Cannot use --min-coverage {min_coverage:g}. Give a share from 0 to 1."
            )
        return cls(gauges, _among_gauges(read_boundaries(boundary), gauges), min_coverage)

    @property
    def least_coverage(self) -> float:
        return MIN_COVERAGE if self.min_coverage is None else self.min_coverage

    @property
    def names(self) -> list[str]:
        return list(self.boundaries.outlines)

    @cached_property
    def weights(self) -> FloatArray:
        """The weights on (gauge, basin) when every gauge reports."""
        weights = np.zeros((len(self.gauges.stations), len(self.names)))
        for _, basins, gauges, thiessen in self._regions:
            everyone = np.ones(len(gauges), dtype=bool)
            weights[np.ix_(gauges, basins)] = thiessen.weights(everyone).toarray()
        return np.where(weights > _NO_WEIGHT, weights, 0)

    @cached_property
    def areas_km2(self) -> FloatArray:
        areas = np.zeros(len(self.names))
        for region in self._regions:
            areas[region.basins] = shapely.area(region.thiessen.basins)
        return areas

    @cached_property
    def rain(self) -> Mean:
        return self.mean(self.gauges.data[RAIN].data)

    def mean(self, values: FloatArray) -> Mean:
        """Return the areal mean of values on (time, gauge), weighted once per pattern of gaps."""
        means, heaviest = np.full((2, len(values), len(self.names)), np.nan)
        for _, basins, gauges, thiessen in self._regions:
            own = values[:, gauges]
            reporting = thiessen.within_reach(np.isfinite(own))
            patterns = _alike(reporting)
            for steps in track(patterns, "Weighting the gauges", len(patterns)):
                weights, largest = thiessen.weights(reporting[steps[0]]), np.zeros(len(basins))
                np.maximum.at(largest, weights.col, weights.data)
                means[np.ix_(steps, basins)] = (weights.T @ own[steps].T).T
                heaviest[np.ix_(steps, basins)] = largest
        coverage = self._coverage(np.isfinite(values))
        enough = coverage >= self.least_coverage
        if self.min_coverage is None:
            # Coverage alone would throw away the years before a network grew, or after it shrank.
            enough |= (coverage > 0) & (heaviest <= _HEAVIEST_WHEN_SPREAD)
        return Mean(np.where(enough, means.round(9), np.nan), coverage)

    def cells(self) -> pd.DataFrame:
        """Return `basin`, `station`, `weight` and the `cell` within the basin, in degrees."""
        gauge, basin = np.nonzero(self.weights)
        cells = np.empty(len(gauge), dtype=object)
        for plane, basins, gauges, thiessen in self._regions:
            own = np.isin(basin, basins)
            weighty = self.weights[np.ix_(gauges, basins)].any(axis=1)
            whole = thiessen.cells(weighty)[gauges[weighty].searchsorted(gauge[own])]
            inside = shapely.intersection(whole, thiessen.basins[basins.searchsorted(basin[own])])
            cells[own] = plane.in_degrees(inside)
        table = pd.DataFrame(
            {
                "basin": np.take(self.names, basin),
                "station": np.take(self.gauges.stations, gauge),
                "weight": self.weights[gauge, basin],
                "cell": cells,
            }
        )
        return table.iloc[np.lexsort((-table["weight"], basin))].reset_index(drop=True)

    def record(self) -> Record:
        """Return the basins as a record's stations, with their rain."""
        kept = np.isfinite(self.rain.values).any(axis=0)
        if not kept.any():
            raise InputError(
                f"The gauges that report never cover {self.least_coverage:.0%} of a basin; the "
                f"most is {self.rain.coverage.max():.0%}. Give a lower --min-coverage."
            )
        notes = [*self.gauges.notes, *self.boundaries.notes]
        if empty := np.compress(~kept, self.names).tolist():
            notes.append(f"Basins that never have enough coverage were left out: {quoted(empty)}.")
        uncovered = f"The gauges that report never cover {self.least_coverage:.0%} of it."
        east, north = shapely.get_coordinates(shapely.centroid(self._outlines)).T
        coords = {
            "time": self.gauges.dates,
            "station": pd.Index(self.names, dtype=object),
            "latitude": on_grid(north),
            "longitude": on_grid((east + 180) % 360 - 180),
        }
        rain = {RAIN: on_grid(self.rain.values)}
        data = xr.Dataset(rain, coords, self.gauges.data.attrs).isel(station=kept)
        return Record(
            data,
            self.gauges.step,
            notes=tuple(notes),
            sources=self.gauges.sources + self.boundaries.paths,
            outlines=self.boundaries.outlines,
            left_out={**self.gauges.left_out, **dict.fromkeys(empty, uncovered)},
        )

    def record_with_predictors(self) -> Record:
        """Return `record`, with each basin's weightiest gauges and the means of other weather."""
        record, rain = self.record(), self.gauges.data[RAIN].data
        kept = pd.Index(self.names).get_indexer(record.stations)
        # Weights from the gauges that reported would let later years choose the predictors.
        weights = self.weights[:, kept]
        # No gauge tells a basin with one gauge anything that its own rain does not.
        weighty = (weights > 0) & (np.count_nonzero(weights, axis=0) > 1)
        ranked = np.argsort(-weights, axis=0, kind="stable")
        grids = {}
        for rank, gauges in enumerate(ranked[:_MOST_PREDICTORS]):
            if (has := weighty[gauges, np.arange(len(kept))]).any():
                name = self.gauges.stations[gauges[0]] if len(kept) == 1 else f"gauge {rank + 1}"
                grids[f"rain at {name}"] = np.where(has, rain[:, gauges], np.nan)
        anywhere = replace(self, min_coverage=0)
        for name in self.gauges.predictors:
            grids[name] = anywhere.mean(self.gauges.data[name].data).values[:, kept]
        data = record.with_values(grids).data
        for name in self.gauges.predictors:
            data[name].attrs = self.gauges.data[name].attrs
        note = "The rain is each basin's mean by Thiessen weights."
        return replace(record, data=data, notes=(*record.notes, note, GAUGES_ARE_PREDICTORS))

    @property
    def _outlines(self) -> np.ndarray:
        return np.array(list(self.boundaries.outlines.values()))

    @cached_property
    def _regions(self) -> list[_Region]:
        north, east = positions_of(self.gauges)
        regions = []
        for basins in _neighbouring(self._outlines):
            plane = Plane.around(self._outlines[basins])
            gauges = np.flatnonzero(plane.distance_km(north, east) < _QUARTER_OF_THE_GLOBE_KM)
            flat = np.array([plane.flat(outline) for outline in self._outlines[basins]])
            thiessen = Thiessen(plane.points(north[gauges], east[gauges]), flat)
            regions.append(_Region(plane, basins, gauges, thiessen))
        return regions

    def _coverage(self, reporting: BoolArray) -> FloatArray:
        spots = np.unique(np.round(positions_of(self.gauges), 5), axis=1, return_inverse=True)[1]
        if len(set(spots)) < len(spots):
            reporting = pd.DataFrame(reporting.T).groupby(spots).transform("any").to_numpy().T
        return (reporting @ self.weights).round(6).clip(max=1)


def _alike(reporting: BoolArray) -> list[IntArray]:
    """Return the steps at which the same gauges reported, for each pattern that has any."""
    steps = defaultdict(list)
    for step in np.flatnonzero(reporting.any(axis=1)):
        steps[np.packbits(reporting[step]).tobytes()].append(step)
    return [np.array(alike) for alike in steps.values()]


def _neighbouring(outlines: np.ndarray) -> Iterator[IntArray]:
    """Yield groups of basins that are close enough together to share a plane."""
    east, north = shapely.get_coordinates(shapely.centroid(outlines)).T
    left = np.arange(len(outlines))
    while len(left):
        first = Plane(north[left[0]], east[left[0]])
        close = first.distance_km(north[left], east[left]) < _PLANE_KM
        yield left[close]
        left = left[~close]


def _among_gauges(boundaries: Boundaries, gauges: Record) -> Boundaries:
    """Refuse positions that are missing or swapped, and leave out basins far from every gauge."""
    names, (north, east) = np.array(gauges.stations), positions_of(gauges)
    if (unknown := np.isnan(north + east)).any():
        raise InputError(
            f"There is no position for {quoted(names[unknown].tolist())}. Give each gauge's "
            "latitude and longitude with --stations, or choose the other gauges with --station."
        )
    outlines = list(boundaries.outlines.values())
    away, exchanged = _outside_km(outlines, north, east), _outside_km(outlines, east, north)
    nearest = away.min(axis=0)
    swapped = (nearest > FARTHEST_KM) & (exchanged.min(axis=0) < np.minimum(nearest / 10, 100))
    if swapped.any():
        raise InputError(
            f"Latitude and longitude look swapped for {quoted(names[swapped].tolist())}: that is "
            f"{nearest[swapped].min():,.0f} km from {boundaries.source}, but close by the other "
            f"way round. Exchange them in --stations{', or in the boundary' * bool(swapped.all())}."
        )
    far = dict(zip(boundaries.outlines, away.min(axis=1) > FARTHEST_KM, strict=True))
    if all(far.values()):
        raise InputError(
            f"{boundaries.source}: the nearest gauge, {str(names[nearest.argmin()])!r}, is "
            f"{nearest.min():,.0f} km away. Check the projection, the signs of the positions, "
            "and that latitude and longitude are not swapped."
        )
    if not any(far.values()):
        return boundaries
    note = f"Basins with no gauge within {FARTHEST_KM} km were left out: "
    return boundaries._replace(
        outlines={name: shape for name, shape in boundaries.outlines.items() if not far[name]},
        notes=[*boundaries.notes, f"{note}{quoted([name for name in far if far[name]])}."],
    )


def _outside_km(
    outlines: list[shapely.Geometry], north: FloatArray, east: FloatArray
) -> FloatArray:
    """Return, on (basin, gauge), how far each gauge is outside a circle around each basin."""
    rows = []
    for outline in outlines:
        plane = Plane.around(outline)
        radius = plane.distance_km(*shapely.get_coordinates(outline.convex_hull).T[::-1]).max()
        rows.append(plane.distance_km(north, east) - radius)
    return np.nan_to_num(np.maximum(rows, 0), nan=np.inf)
