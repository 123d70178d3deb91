"""`hyeto basin` on the Ebro and on Singapore, against the LightGBM baseline and a plain loop.

The Ebro has 57 basins and 331 gauges. Singapore has 63 gauges and 42 years with 45% gaps; its
outline is the gauges' convex hull, widened by 2 km. The loop is what a script would do with
shapely: new cells for every pattern of gaps. Last come made-up networks over the Ebro, whose gauges
open and close and miss 3% of their days at random.

    python benchmarks/basins.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj
import shapely
from baseline import lightgbm_baseline
from measure import DATA, ONE_THREAD, call, command, print_table

import hyeto

EBRO = [
    DATA / "basin" / f"ebro_{n}" for n in ("monthly_rain.csv", "gauges.csv", "subbasins.geojson")
]
SINGAPORE = [DATA / "networks" / f"singapore_{n}.csv" for n in ("daily_rain", "gauges")]


def plain_loop(record, outline):
    project = pyproj.Proj(proj="laea", lat_0=1.35, lon_0=103.8, ellps="WGS84")
    basin = shapely.transform(outline, project, interleaved=False)
    sites = np.column_stack(project(record.data["longitude"], record.data["latitude"]))
    weights, means = {}, np.full(len(record), np.nan)
    for step, rain in enumerate(record.data["rain_mm"].to_numpy()):
        known = np.isfinite(rain)
        if known.sum() > 1:
            if known.tobytes() not in weights:
                gauges = shapely.multipoints(sites[known])
                cells = shapely.voronoi_polygons(gauges, extend_to=basin, ordered=True).geoms
                weights[known.tobytes()] = shapely.area(shapely.intersection(cells, basin))
            means[step] = rain[known] @ weights[known.tobytes()] / basin.area
    return means, len(weights)


def whole_commands(cases, folder):
    baseline, rows = lightgbm_baseline().cpu_s, []
    for name, (rain, stations, boundary) in cases.items():
        files = [rain, "--stations", stations, "--boundary", boundary, "--out", folder / name]
        for label, more in (("tables", ["--no-report"]), ("with report", [])):
            cost = command([sys.executable, "-m", "hyeto", "basin", *files, *more], **ONE_THREAD)
            rows.append([f"{name}, {label}", cost.cpu_s, cost.cpu_s / baseline, int(cost.peak_mb)])
    print_table(["Whole command", "CPU s", f"Share of LightGBM's {baseline:.1f} s", "MB"], rows)


def ebro_error(folder):
    ours, theirs = (
        pd.read_csv(path, index_col=["basin", "station"])["weight"]
        for path in (folder / "Ebro" / "weights.csv", DATA / "basin" / "ebro_weights.csv")
    )
    return ours.sub(theirs, fill_value=0).abs().max()


def made_up_network(gauges, years):
    rng, days = np.random.default_rng(0), 365 * years
    places = pd.DataFrame({"station": [f"G{n}" for n in range(gauges)]})
    places = places.assign(lat=rng.uniform(40.3, 43.2, gauges), lon=rng.uniform(-4.5, 2.2, gauges))
    rain = (rng.gamma(0.7, 6, (days, gauges)) * (rng.random((days, gauges)) < 0.4)).round(1)
    along = np.linspace(0, 1, days)[:, None]
    closed = (along < rng.uniform(-1, 0.5, gauges)) | (along > rng.uniform(0.6, 3, gauges))
    rain[closed | (rng.random(rain.shape) < 0.03)] = np.nan
    dates = pd.date_range("1980", periods=days, name="date")
    return pd.DataFrame(rain, dates, places["station"]), places


def growth(folder):
    rain_file, stations, rows = folder / "rain.csv", folder / "gauges.csv", []
    files = [rain_file, "--stations", stations, "--boundary", EBRO[2], "--out", folder / "made-up"]
    for gauges, years in (100, 3), (100, 30), (500, 3), (500, 30):
        rain, places = made_up_network(gauges, years)
        rain.to_csv(rain_file)
        places.to_csv(stations, index=False)
        cost = command([sys.executable, "-m", "hyeto", "basin", *files], **ONE_THREAD)
        rows.append([gauges, years, cost.cpu_s, int(cost.peak_mb)])
    print_table(["Gauges", "Years", "CPU s, with report", "MB"], rows)


def main():
    record = hyeto.read(SINGAPORE[0], stations=SINGAPORE[1])
    gauges = shapely.multipoints(np.c_[record.data["longitude"], record.data["latitude"]])
    outline = gauges.convex_hull.buffer(0.018)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (island := folder / "singapore.geojson").write_text(shapely.to_geojson(outline))
        whole_commands({"Ebro": EBRO, "Singapore": [*SINGAPORE, island]}, folder)
        print(f"Largest difference from ebro_weights.csv: {ebro_error(folder):.5f}\n")

    def areal():
        return hyeto.basin(record, boundary=outline).record.values()

    (means, patterns), rain = plain_loop(record, outline), areal()
    ours, loop = call(areal, 3).cpu_s, call(lambda: plain_loop(record, outline), 3).cpu_s
    print_table(
        [
            "Singapore's patterns",
            "hyeto, CPU s",
            "Loop, CPU s",
            "Largest difference, mm",
            "Missing",
        ],
        [[patterns, ours, loop, np.nanmax(np.abs(rain - means)), f"{np.isnan(rain).mean():.1%}"]],
    )
    with tempfile.TemporaryDirectory() as name:
        growth(Path(name))


if __name__ == "__main__":
    main()
