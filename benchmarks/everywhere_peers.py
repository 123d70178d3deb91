"""What a script would do without hyeto, for the cells of everywhere.py that have such a peer.

Both read their files as hyeto does, so only the work after that differs.
"""

from pathlib import Path

import pandas as pd
import shapely
import xarray as xr
from basins import plain_loop
from downscaling import by_xsdba

import hyeto


def shapely_loop(made: Path) -> None:
    record = hyeto.read(made / "record.csv", stations=made / "stations.csv")
    plain_loop(record, shapely.from_geojson((made / "boundary.geojson").read_text()))


def xsdba_mapping(made: Path) -> None:
    """Map the test years, the historical run and the future. Unlike hyeto, it scores nothing."""
    observed = hyeto.read(made / "record.csv").data["rain_mm"]
    past, future = (
        xr.DataArray(
            pd.read_csv(made / f"rain_{run}.csv", index_col=0, parse_dates=True), dims=observed.dims
        ).assign_coords(station=observed["station"])
        for run in ("historical", "future")
    )
    observed, split = observed.assign_coords(time=past["time"]), 3 * len(past) // 4
    by_xsdba(observed[:split], past[:split], past[split:], "time.month")
    for run in past, future:
        by_xsdba(observed, past, run, "time.month")
