"""The inputs of everywhere.py that the real records lack, made from those records.

python benchmarks/everywhere_inputs.py FOLDER RECORD POSITIONS DAYS
"""

import datetime
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from msgspec.structs import replace
from scipy.signal import lfilter

import hyeto
from hyeto.forecasting.archive.store import add, files_of, load

FIELDS = ["humidity", "vorticity", "geopotential", "east_wind", "north_wind"]
FUTURE_DAYS = pd.date_range("2071-01-01", "2100-12-31")


def write_boundary(record: hyeto.Record, folder: Path) -> None:
    """Write the gauges' convex hull, widened by 2 km."""
    gauges = shapely.multipoints(np.c_[record.data["longitude"], record.data["latitude"]])
    (folder / "boundary.geojson").write_text(shapely.to_geojson(gauges.convex_hull.buffer(0.018)))


def write_archive(record: hyeto.Record, days: int, folder: Path) -> None:
    """Issue one forecast, and archive it again for each of the record's last days."""
    with tempfile.TemporaryDirectory() as once:
        hyeto.forecast(record, "persistence", archive=once, jobs=1)
        run = load(files_of(once)[0])
    for back in map(datetime.timedelta, range(days)):
        rows = [replace(row, issued=row.issued - back, date=row.date - back) for row in run.rows]
        written = datetime.datetime.combine(rows[0].issued, datetime.time(9), datetime.UTC)
        add(folder / "archive", replace(run, rows=rows, written=written))


def write_climate(rain: pd.DataFrame, folder: Path) -> None:
    """Write fields that follow the rain, and a climate model whose years are the gauges' shuffled.

    The model drizzles and lacks the gauges' storms, and its future is a tenth wetter.
    """
    rng = np.random.default_rng(0)
    wetness = np.sqrt(rain.mean(axis=1))
    wetness = ((wetness - wetness.mean()) / wetness.std()).fillna(0).to_numpy()
    noise = lfilter([0.8], [1, -0.6], rng.standard_normal((len(rain), len(FIELDS))), axis=0)
    fields = pd.DataFrame(noise + np.outer(wetness, [0.6, 0.4, -0.3, 0.1, 0]), rain.index, FIELDS)
    fields.round(3).to_csv(folder / "reanalysis.csv", index_label="date")

    filled = rain.apply(lambda gauge: gauge.fillna(rain.mean(axis=1))).fillna(0)
    modelled = 1.2 * filled**0.85 + rng.gamma(0.5, 0.4, rain.shape)
    years = rain.index.year.unique()
    for run, days, factor in ("historical", rain.index, 1), ("future", FUTURE_DAYS, 1.1):
        donor = rng.choice(years, len(days.year.unique()))[days.year - days.year[0]]
        starts = rain.index.searchsorted(pd.to_datetime(donor.astype(str)))
        rows = (starts + days.day_of_year - 1) % len(rain)
        tables = {"fields": fields.iloc[rows] + factor - 1, "rain": modelled.iloc[rows] * factor}
        for kind, table in tables.items():
            table.set_axis(days).round(3).to_csv(folder / f"{kind}_{run}.csv", index_label="date")


def main(folder: Path, file: str, positions: str, archived_days: int) -> None:
    """`positions` is a file of them, or a lone gauge's latitude and longitude."""
    if not Path(positions).is_file():
        [station] = hyeto.read(file).stations
        (folder / "stations.csv").write_text(f"station,latitude,longitude\n{station},{positions}\n")
    else:
        (folder / "stations.csv").write_bytes(Path(positions).read_bytes())
    record = hyeto.read(file, stations=folder / "stations.csv")
    rain = pd.DataFrame(record.data["rain_mm"].data, record.dates, record.stations)
    write_boundary(record, folder)
    write_archive(record, archived_days, folder)
    write_climate(rain, folder)
    (folder / "station_days.txt").write_text(str(rain.count().sum()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]))
