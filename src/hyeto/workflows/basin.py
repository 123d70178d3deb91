"""`basin`: gauges to rain over an area."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from hyeto.records.quality.faults import without_long_faults
from hyeto.records.reader import read
from hyeto.records.record import Record
from hyeto.report.basin import basin_page, basin_table, basin_text, basin_verdict
from hyeto.report.page import Page
from hyeto.spatial.areal import Basins
from hyeto.workflows.result import Result, failure_table


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BasinResult(Result):
    """`record` has the basins as its stations, and any other command takes it."""

    record: Record
    thiessen: Basins

    @cached_property
    def areal(self) -> pd.DataFrame:
        """Each basin's rain, and the share of it whose nearest gauge reported."""
        coverage = pd.DataFrame(self.thiessen.rain.coverage, columns=self.thiessen.names)
        return self.record.to_frame().assign(
            coverage=coverage[self.record.stations].T.to_numpy().ravel()
        )

    @cached_property
    def cells(self) -> pd.DataFrame:
        """`weights`, with each gauge's `cell` as a shapely shape in degrees."""
        cells = self.thiessen.cells()
        return cells[cells["basin"].isin(self.record.stations)]

    @cached_property
    def weights(self) -> pd.DataFrame:
        """The gauges that carry weight when every gauge reports."""
        return self.cells.drop(columns="cell")

    @cached_property
    def basins(self) -> pd.DataFrame:
        """Each basin's area, gauges, mean annual rain, share of steps known and mean coverage."""
        return basin_table(self.thiessen, self.record)

    @property
    def verdict(self) -> str:
        return basin_verdict(self.record, self.basins, self.weights["station"].nunique())

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"areal": self.areal, "weights": self.weights, "basins": self.basins}

    def shapes(self) -> dict[str, pd.Series]:
        return {"weights": self.cells["cell"]}

    def page(self) -> Page:
        return basin_page(self.thiessen, self.record, self.basins, self.cells, self.verdict)

    def summary(self) -> str:
        return basin_text(self.record, self.basins, self.verdict)


def basin(
    source: Any,
    *,
    boundary: Any,
    stations: Any = None,
    min_coverage: float | None = None,
    **reading: Any,
) -> BasinResult:
    """Turn gauges into the rain over each basin, by Thiessen weights.

    `source` holds the gauges, `stations` their positions if it lacks them, and `reading` the other
    options of `read`. `boundary` is GeoJSON, a Shapefile or a GeoPackage, or a GeoDataFrame or a
    shapely shape. The weights are those of the gauges that reported at each step. A step is missing
    if less than `min_coverage` of the basin has its nearest gauge reporting. The default is 0.25,
    or less where no gauge then stands for more than a third of the basin.
    """
    gauges = read(source, stations=stations, **reading)
    thiessen = Basins.of(without_long_faults(gauges, len(gauges)), boundary, min_coverage)
    record = thiessen.record()
    return BasinResult(
        record=record, thiessen=thiessen, sources=record.sources, failures=failure_table(record)
    )
