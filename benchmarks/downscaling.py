"""Downscaling on held-out years: skill, realism, quantile mapping beside xsdba, time and memory."""

import argparse
import sys
import tempfile
import warnings
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import xarray as xr
from baseline import lightgbm_baseline
from measure import DATA, ONE_THREAD, command, print_table

import hyeto
from hyeto.verify.climate import wet_quantiles

FOLDER = DATA / "downscaling"
BLOGSVILLE = FOLDER / "blogsville_obs_ncep_1961_1990.csv"
CASES = {
    "Blogsville": (BLOGSVILLE, 1981, ["uxx", "vxx", "zxx", "xx500", "humxx"]),
    "Taiwan": (FOLDER / "taiwan_obs_ncep_1964_2000.csv", 1991, None),
}


def from_fields(models: list[str]) -> None:
    rows = []
    for case, (file, year, fields) in CASES.items():
        for model in models:
            result = hyeto.downscale(file, model, guidance=file, field=fields, test_from=year)
            seen, made = result.climate.set_index("statistic")[["observed", "downscaled"]].T.iloc
            off = (made / seen - 1)[["mean_mm", "q99_mm", "dry_spell_days", "annual_maximum_mm"]]
            rows.append([case, model, result.scores["skill"][0], (made - seen)["wet_share"], *off])
    header = ["wet share, error", "mean, relative error", "99th percentile", "dry spell", "maxima"]
    print_table(["case", "model", "skill", *header], rows, ".3f")


def by_xsdba(
    observed: xr.DataArray, past: xr.DataArray, run: xr.DataArray, group: str
) -> np.ndarray:
    """Return xsdba's quantile delta mapping, with the dry days jittered as its manual advises."""
    import xsdba

    np.random.seed(0)  # noqa: NPY002
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        observed, past, run = (
            xsdba.processing.jitter_under_thresh(rain.assign_attrs(units="mm/d"), "0.01 mm/d")
            for rain in (observed, past, run)
        )
        mapping = xsdba.QuantileDeltaMapping.train(
            observed, past, nquantiles=50, kind="*", group=group
        )
        return mapping.adjust(run, interp="linear").to_numpy()


def norway() -> None:
    files = FOLDER / "norway_obs_1961_1990.csv", FOLDER / "norway_rcm_1961_1990_360day.csv"
    ours = hyeto.downscale(files[0], historical=files[1], test_from=1976).downscaled
    gauge, model = (pd.read_csv(file, index_col="date") for file in files)
    days = xr.date_range("1961-01-02", periods=len(model), calendar="360_day")
    rows, shares = [], []
    for station in gauge:
        seen = gauge[station]["1976":].to_numpy()
        rain = xr.DataArray(model[station].to_numpy(), {"time": days})
        past, later = rain.sel(time=slice("1975")), rain.sel(time=slice("1976", None))
        # xsdba needs one calendar, so five or six observed days a year are dropped for it.
        observed = xr.DataArray(
            gauge[station].to_numpy(), {"time": pd.to_datetime(gauge.index).values}
        )
        observed = observed.convert_calendar("360_day", align_on="year").sel(time=past["time"])
        made = [ours.loc[ours["station"] == station, "rain_mm"].to_numpy(), later.to_numpy()]
        made += [by_xsdba(observed, past, later, group) for group in ("time", "time.month")]
        errors = [np.abs(wet_quantiles(each, 1) - wet_quantiles(seen, 1)).mean() for each in made]
        rows.append([station, *errors])
        wet_before, wet_after = wet_share(gauge[station][:"1976"]), wet_share(seen)
        # The model drizzles, so its days count as wet above the depth of the gauge's rank.
        model_drift = np.mean(later.data > np.quantile(past, 1 - wet_before)) - wet_before
        drifts = wet_after - wet_before, model_drift
        wet_errors = [wet_share(each) - wet_after for each in (made[0], made[-1])]
        shares.append([station, wet_before, *drifts, *wet_errors])
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0)])
    header = ["hyeto", "raw", "xsdba, whole year", "xsdba, by month"]
    print_table(["wet-day quantile error (mm)", *header], rows, ".3f")
    header = ["1961-1975", "gauge's change", "model's change", "hyeto's error", "xsdba's error"]
    print_table(["wet-day share", *header], shares, ".3f")


def wet_share(rain: np.ndarray) -> float:
    return float(np.mean(rain >= 1))


def vancouver() -> None:
    files = FOLDER / "ahccd_1950-2013.nc", FOLDER / "CanESM2_1950-2100.nc"
    gauge, model = (xr.load_dataset(file)["pr"].sel(location="Vancouver") for file in files)
    past, observed = (model * 86400).sel(time=slice("2013")), gauge.reset_coords(drop=True)
    rows = []
    for years in ("2041", "2070"), ("2071", "2100"):
        runs = {"historical": files[1], "future": files[1], "period": "-".join(years)}
        result = hyeto.downscale(files[0], station="Vancouver", **runs)
        later = (model * 86400).sel(time=slice(*years))
        theirs = [by_xsdba(observed, past, run, "time.month").mean() for run in (later, past)]
        changes = [
            float(later.mean() / past.mean()),
            result.change["change"][0] + 1,
            np.divide(*theirs),
        ]
        ours = result.downscaled.query("run != 'test'")["rain_mm"]
        depths = ours.min(), ours.max(), float(observed.max())
        rows.append([runs["period"], *(100 * (float(c) - 1) for c in changes), *depths])
    header = ["raw change (%)", "hyeto", "xsdba", "least (mm)", "most (mm)", "most observed (mm)"]
    print_table(["Vancouver", *header], rows, ".1f")


def write_grid(path: Path, gigabytes: float) -> None:
    """Write 30 years of daily maps, stored map by map as climate models store them."""
    side, rng = int(np.sqrt(gigabytes * 1e9 / 4 / 10950)), np.random.default_rng(0)
    with netCDF4.Dataset(path, "w") as file:
        axes = {"time": np.arange(10950), "lat": np.linspace(-89, 89, side)}
        for name, values in (axes | {"lon": np.linspace(0, 359, side)}).items():
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name)[:] = values
        file["time"].setncatts({"units": "days since 1961-01-01", "calendar": "noleap"})
        rain = file.createVariable("pr", "f4", ("time", "lat", "lon"), chunksizes=(1, side, side))
        rain.units = "kg m-2 s-1"
        for day in range(10950):
            rain[day] = np.full((side, side), rng.gamma(0.4, 5) / 86400, "f4")


def costs(gigabytes: float) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_grid(folder / "grid.nc", gigabytes)
        (folder / "at.csv").write_text(f"station,latitude,longitude\n{BLOGSVILLE.stem},53,-1\n")
        start = [sys.executable, "-m", "hyeto", "downscale", BLOGSVILLE, "--out", folder / "out"]
        past, future = (
            FOLDER / f"blogsville_gcm_{y}_360day.csv" for y in ("1961_1990", "2070_2099")
        )
        ensemble = [*start, "--historical", past, "--future", future, "--members", 100]
        commands = {
            "100 members of 30 years": ensemble,
            "the same, --no-report": [*ensemble, "--no-report"],
            f"a {gigabytes:g} GB grid": [
                *start,
                "--historical",
                folder / "grid.nc",
                "--stations",
                folder / "at.csv",
            ],
        }
        rows = [[job, *command(words, **ONE_THREAD)[:3]] for job, words in commands.items()]
    rows.append(["the LightGBM baseline, fits alone", *lightgbm_baseline()[:3]])
    print_table(["whole command", "wall (s)", "CPU (s)", "peak (MB)"], rows, ".1f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="append", help="a spec; repeatable (default: auto, sdsm)")
    parser.add_argument("--only", choices=["fields", "mapping", "costs"])
    parser.add_argument("--gigabytes", type=float, default=5, help="the size of the made-up grid")
    options = parser.parse_args()
    if options.only in (None, "fields"):
        from_fields(options.model or ["auto", "sdsm"])
    if options.only in (None, "mapping"):
        norway()
        vancouver()
    if options.only in (None, "costs"):
        costs(options.gigabytes)


if __name__ == "__main__":
    main()
