"""The predictors of an outlook, and what each said when a year's outlook was issued."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.forecasting.seasonal.candidates import Signal
from hyeto.records import limits
from hyeto.records.beyond.grids import Grid, join_pieces
from hyeto.records.beyond.grids_reading import open_grids
from hyeto.records.beyond.matching import EARTH_RADIUS_KM, on_sphere
from hyeto.records.beyond.positions import positions_of
from hyeto.records.beyond.predictors import Predictor, delay_of, read_predictors
from hyeto.records.beyond.seasons import Season
from hyeto.records.days import first_days, months_of
from hyeto.records.months import days_of
from hyeto.records.options import ReadOptions
from hyeto.records.record import Record
from hyeto.records.sources import path_of, paths_of
from hyeto.records.tables.table import distinct

MONTH_END = 31
# A model puts rain only roughly in the right place, so it is averaged over about this distance.
_NEARBY_KM, _NEARBY_CELLS, _FURTHEST_KM = 200, 25, 400


class Issue(NamedTuple):
    """An outlook is issued `lead` months before its season's first, at the end of this `day`."""

    lead: int = 1
    day: int = MONTH_END

    def days(self, starts: IntArray) -> IntArray:
        months = starts - self.lead
        return np.minimum(first_days(months) + self.day, first_days(months + 1)) - 1


@dataclass(frozen=True, eq=False)
class Sources:
    """`record` has been told of the files. `fields` are observed, and `models` are forecasts."""

    record: Record
    indices: list[Predictor]
    weather: list[Predictor]
    fields: list[tuple[Predictor, Grid]]
    models: dict[str, Grid]

    @classmethod
    def read(
        cls, record: Record, predictors: list[Any], guidance: list[Any], options: ReadOptions
    ) -> Self:
        opened = [[] if _is_table(grids) else grids for grids in map(open_grids, predictors)]
        tables = [source for source, grids in zip(predictors, opened, strict=True) if not grids]
        record, indices = read_predictors(record, tables, options)
        notes, delay = list(record.notes), delay_of(options, monthly=True)
        given = [grid for grids in opened for grid in grids]
        runs = [grid for source in guidance for grid in _runs(source, notes)]
        runs = join_pieces(runs + [grid for grid in given if grid.is_forecast])
        observed = join_pieces([grid for grid in given if not grid.is_forecast])
        names = distinct(_name(grid, runs + observed) for grid in runs + observed)
        fields = []
        for name, grid in zip(names[len(runs) :], observed, strict=True):
            notes.append(
                f"{grid.source}: values are used from {delay} days after their months end."
            )
            whole = _by_last_month(name, grid, delay)
            if grid.layout == "index":
                columns = zip(grid.labels, whole.values.T, strict=True)
                indices += [replace(whole, name=label, values=x[:, None]) for label, x in columns]
            else:
                fields.append((whole, grid))
        return cls(
            replace(
                record, notes=tuple(notes), sources=record.sources + paths_of(predictors + guidance)
            ),
            [each.by_month() for each in indices],
            _weather(record, delay),
            fields,
            dict(zip(names, runs, strict=False)),
        )

    def signals(self, season: Season, years: IntArray, issue: Issue) -> Iterator[Signal]:
        starts = season.starts(years)
        days = issue.days(starts)
        for each in self.indices:
            yield Signal(each.name, "index", _published(each, starts, days))
        for each in self.weather:
            yield Signal(each.name, "weather", _published(each, starts, days))
        for each, grid in self.fields:
            yield Signal(each.name, "field", _published(each, starts, days), _root_area(grid))
        for name, grid in self.models.items():
            values = forecasts_of(grid, season, years, days)
            yield Signal(name, "field", values, _root_area(grid))
            if grid.is_rain and (near := _nearby(grid, values, self.record)) is not None:
                yield Signal(name, "model rain", near)


def forecasts_of(model: Grid, season: Season, years: IntArray, days: IntArray) -> FloatArray:
    """Return, on (year, cell), the latest run for each season that had begun by its day."""
    first, last = months_of(model.first), months_of(model.last)
    values = np.full((len(years), model.values.shape[1]), np.nan)
    for row, (start, day) in enumerate(zip(season.starts(years), days, strict=True)):
        shared = np.minimum(last + 1, start + season.length) - np.maximum(first, start)
        usable = (shared > 0) & (model.started <= day)
        if usable.any():
            exact = usable & (shared == season.length) & (last - first + 1 == season.length)
            usable = exact if exact.any() else usable
            usable &= model.started == model.started[usable].max()
            values[row] = np.average(model.values[usable], axis=0, weights=shared[usable])
    return values


def _weather(record: Record, delay_days: int) -> list[Predictor]:
    """Return the record's other variables as monthly means."""
    monthly, day = record.step == "month", days_of(record)[:1]
    first = int((months_of(day) if monthly else day)[0])
    return [
        Predictor(name, monthly, first, record.data[name].data, delay_days).by_month()
        for name in record.predictors
    ]


def _is_table(grids: list[Grid]) -> bool:
    """Indices for every month are read, and checked, like those of any other table."""
    return all(x.layout == "index" and len(x.seasons) == 12 and not x.is_forecast for x in grids)


def _runs(source: Any, notes: list[str]) -> Iterator[Grid]:
    grids = open_grids(source)
    if not grids:
        shown = path_of(source) or f"A {type(source).__name__}"
        raise InputError(
            f"{shown}: an outlook's --guidance is a seasonal model in a CPT v10 file, or on a "
            "grid in NetCDF. Give tables of observed indices to --predictors."
        )
    for grid in grids:
        if not grid.is_forecast:
            notes.append(
                f"{grid.source} has no start dates, so each run was taken to begin in the month "
                "before its season. If these are observations, give them to --predictors instead."
            )
            months = months_of(grid.first)
            # Months in a row, up to a season's worth, are one run's. More are a run each.
            opens = ~np.isin(months - 1, months) | (len(grid.seasons) > 6)
            started = first_days(np.maximum.accumulate(np.where(opens, months, months[0])) - 1)
            grid = replace(grid, started=started)
        yield grid


def _name(grid: Grid, grids: list[Grid]) -> str:
    alone = sum(other.stem == grid.stem for other in grids) == 1
    return grid.stem if alone else f"{grid.stem} {grid.variable}"


def _by_last_month(name: str, grid: Grid, delay_days: int) -> Predictor:
    months = months_of(grid.last)
    limits.check_values(grid.source, (int(np.ptp(months)) + 1) * grid.values.shape[1])
    values = np.full((np.ptp(months) + 1, grid.values.shape[1]), np.nan)
    values[months - months.min()] = grid.values
    return Predictor(name, True, int(months.min()), values, delay_days)


def _published(predictor: Predictor, starts: IntArray, days: IntArray) -> FloatArray:
    """Return the latest value, of the same month every year. A file may hold only some months."""
    lag = (starts - predictor.latest(days)).max()
    held = (predictor.first + np.flatnonzero(np.isfinite(predictor.values).any(axis=1))) % 12
    back_to_a_held_month = ((starts[0] - lag - held) % 12).min(initial=11)
    return predictor.at(starts - lag - back_to_a_held_month)


def _root_area(grid: Grid) -> FloatArray | float:
    """Return the weights under which each cell's variance counts by its area."""
    return np.sqrt(np.cos(np.radians(grid.positions[:, 0])).clip(0)) if grid.layout == "grid" else 1


def _nearby(grid: Grid, values: FloatArray, record: Record) -> FloatArray | None:
    """Return the rain around each station, on (year, station); NaN for one off the grid."""
    stations = np.column_stack(positions_of(record))
    placed = np.isfinite(stations).all(axis=1)
    cells = np.flatnonzero(np.isfinite(grid.positions).all(axis=1))
    if not placed.any() or not len(cells):
        return None
    from scipy.spatial import KDTree

    ranks = range(1, min(_NEARBY_CELLS, len(cells)) + 1)
    chords, at = KDTree(on_sphere(grid.positions[cells])).query(on_sphere(stations[placed]), ranks)
    distance_km, around = chords * EARTH_RADIUS_KM, values[:, cells[at]]
    weights = np.exp(-((distance_km / _NEARBY_KM) ** 2) / 2) * (distance_km < _FURTHEST_KM)
    total = (weights * np.isfinite(around)).sum(axis=2)
    near = np.full((len(values), len(stations)), np.nan)
    near[:, placed] = np.nansum(weights * around, axis=2) / np.where(total > 0, total, np.nan)
    return near
