import cftime
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import hyeto
from hyeto.records.climate.calendars import Timeline, step_number
from hyeto.records.climate.reading import files_of, read_reanalysis, read_runs


def gauge(latitude=None, longitude=None, step=None):
    dates = pd.date_range("2000-01-01", periods=100, name="date")
    place = {"station": ["gauge"], "latitude": latitude, "longitude": longitude}
    stations = None if latitude is None else pd.DataFrame(place)
    return hyeto.read(pd.Series(np.arange(100.0) % 7, dates), stations=stations, step=step)


def runs(*sources, record=None, role="future"):
    return read_runs(files_of(sources), role, record or gauge(52, -1), [])


def grid(name="ta", first=2041, longitudes=(-10, 0, 10), **attributes):
    """Two years of a field whose value is 100 x level + 10 x row + column."""
    cells = np.add.outer(np.add.outer([100, 200], [0, 10, 20]), [0, 1, 2])
    coords = {
        "time": xr.date_range(f"{first}-01-01", periods=730, calendar="noleap"),
        "plev": ("plev", [85000, 50000], {"units": "Pa"}),
        "lat": [60.0, 50, 40],
        "lon": np.array(longitudes, float),
    }
    field = xr.DataArray(np.tile(cells, (730, 1, 1, 1)), coords, list(coords), attrs={"units": "K"})
    return xr.Dataset({name: field}, attrs=attributes)


@given(st.sampled_from(["standard", "noleap", "all_leap", "360_day"]), st.integers(-40_000, 60_000))
def test_calendars_agree_with_cftime(calendar, first):
    timeline = Timeline(calendar, first, 400)
    dates = cftime.num2date(timeline.numbers, "days since 1970-01-01", calendar)
    assert timeline.labels == [date.strftime("%Y-%m-%d") for date in dates]
    np.testing.assert_array_equal(step_number(calendar, *timeline.parts), timeline.numbers)


@pytest.mark.parametrize("calendar", ["standard", "noleap", "all_leap", "360_day"])
def test_a_table_shows_its_calendar_and_its_unit(calendar, tmp_path):
    timeline = Timeline(calendar, 800, 1500)
    flux = np.arange(1500) / 86400
    table = pd.DataFrame({"date": timeline.labels, "pr (kg m-2 s-1)": flux})
    table.to_csv(tmp_path / "run.csv", index=False)
    [run] = runs(tmp_path / "run.csv")
    assert run.timeline == timeline
    np.testing.assert_allclose(run.fields["pr"][:, 0], np.arange(1500))


def test_a_long_table_gives_each_station_its_rows():
    dates = pd.date_range("2000-01-01", periods=60)
    record = hyeto.read(
        pd.DataFrame({"a": 1.0, "b": 0.0, "c": 0.0}, dates) * (dates.day % 2).values[:, None]
    )
    rows = [(name, date, height) for height, name in enumerate("dcba") for date in dates]
    table = pd.DataFrame(rows, columns=["station", "date", "zg500"])
    assert runs(table, record=record)[0].fields["zg500"][5].tolist() == [3, 2, 1]


@pytest.mark.parametrize("longitudes", [(-10, 0, 10), (350, 0, 10)])
@pytest.mark.parametrize("longitude", [-9, 351])
def test_the_nearest_cell_is_read_at_each_level(longitudes, longitude, tmp_path):
    grid("t", longitudes=longitudes).to_netcdf(tmp_path / "t.nc")
    [run] = runs(tmp_path / "t.nc", record=gauge(52, longitude))
    assert {name: x[0, 0] for name, x in run.fields.items()} == {"ta850": 110, "ta500": 210}


@pytest.mark.parametrize(
    ("record", "cause"), [(gauge(52, 25), "'gauge'.* outside the grid"), (gauge(), "--stations")]
)
def test_a_gauge_that_cannot_be_placed_is_named(record, cause):
    with pytest.raises(hyeto.InputError, match=cause):
        runs(grid(), record=record)


def test_files_are_grouped_by_their_attributes():
    a, b = ({"source_id": name, "experiment_id": "ssp585"} for name in "AB")
    pieces = grid(**a), grid(**b), grid(first=2043, **a), grid("hus", **a)
    first, second, third = runs(*pieces, grid(**a | {"experiment_id": "ssp126"}))
    assert [first.name, second.name, third.name] == ["A ssp585", "B ssp585", "A ssp126"]
    assert (first.timeline.years, len(first.fields)) == ("2041-2044", 4)


def test_a_free_running_model_is_not_guidance():
    with pytest.raises(hyeto.InputError, match="free-running"):
        read_reanalysis([grid(experiment_id="historical")], gauge(52, 0), [])


def test_hourly_depths_are_summed_to_days():
    time = pd.date_range("2000-01-01", periods=96, freq="h")
    era5 = xr.Dataset({"tp": ("time", np.full(96, 0.001), {"units": "m"})}, {"time": time})
    np.testing.assert_allclose(runs(era5)[0].fields["pr"], np.full((4, 1), 24))


@pytest.mark.parametrize(
    ("folder", "days", "calendar"),
    [("H3A2a_2070-99", 10800, "360_day"), ("NCEP_1961_1970", 3652, "standard")],
)
def test_sdsm_files_take_their_years_from_the_folder(folder, days, calendar, tmp_path):
    (tmp_path / folder).mkdir()
    for name in "mslp", "p__u":
        np.savetxt(tmp_path / folder / f"h3a2{name}eu.dat", [-999, *np.ones(days - 1)], "%10.3f")
    [run] = runs(tmp_path / folder)
    assert (list(run.fields), run.timeline.calendar) == (["mslp", "p__u"], calendar)
    assert str(run.timeline.year[0]) in folder
    assert np.isnan(run.fields["mslp"][0, 0])


@pytest.mark.parametrize("dropped", [[], ["lat", "lon"]])
def test_a_rotated_grid_is_searched_by_true_position(dropped, shared_data):
    data = xr.load_dataset(shared_data / "downscaling" / "CRCM5_rotated_pole_noleap.nc")
    data["rotated_pole"].attrs |= {"grid_north_pole_latitude": 42.5}
    cell = data.isel(rlat=1, rlon=2)
    [run] = runs(data.drop_vars(dropped), record=gauge(float(cell.lat) + 2, float(cell.lon)))
    np.testing.assert_allclose(run.fields["pr"][:, 0], cell["pr"].clip(0) * 86400, rtol=1e-5)


def test_monthly_output_needs_a_monthly_record(shared_data):
    path = shared_data / "downscaling" / "HadGEM3_monthly_360day.nc"
    [run] = runs(path, record=gauge(21, -109, "month"))
    cell = xr.load_dataset(path)["pr"].sel(lat=21, lon=251, method="nearest")
    np.testing.assert_allclose(run.fields["pr"][:, 0], cell * 86400, rtol=1e-5)
    with pytest.raises(hyeto.InputError, match="--step month"):
        runs(path, record=gauge(21, -109))


def test_a_column_that_rises_and_falls_is_a_field_whatever_its_name():
    wave = np.sin(np.arange(60.0))
    columns = {"height": 5500 + wave, "q850": wave, "id": range(60), "elevation": 25, "note": "ok"}
    table = pd.DataFrame(columns, pd.date_range("2000-01-01", periods=60))
    notes = []
    run = read_reanalysis([table], gauge(), notes)
    assert list(run.fields) == ["height", "q850"]
    np.testing.assert_allclose(run.fields["height"][:, 0], 5500 + wave)
    assert "left out: 'id', 'elevation', 'note'" in notes[0]
