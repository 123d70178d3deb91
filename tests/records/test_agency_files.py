"""The real downloads, against totals that were worked out apart from the reader."""

import numpy as np
import pandas as pd
import pytest

from hyeto.core.errors import InputError
from hyeto.records.reader import read


@pytest.mark.parametrize("row", range(23))
def test_agency_file_gives_the_expected_values(shared_data, row):
    expected = pd.read_csv(shared_data / "agency/expected.csv", keep_default_na=False).iloc[row]
    option, _, value = expected["options"].removeprefix("--").partition(" ")
    record = read(shared_data / "agency" / expected["file"], **({option: value} if option else {}))
    rain = pd.Series(record.values(), record.dates.strftime("%Y-%m-%d")).dropna()
    found = [record.step, rain.index[0], rain.index[-1], len(rain)]
    assert found == expected[["step", "first", "last", "values"]].tolist()
    assert rain.sum() == pytest.approx(expected["total_mm"], abs=0.1)


@pytest.mark.parametrize("name", ["noaa_cdo_oakland.csv", "seattleWeather_1948-2017.csv"])
def test_inches_are_not_taken_for_millimetres(shared_data, name):
    with pytest.raises(InputError, match="--units in"):
        read(shared_data / "agency" / name)


def test_positions_and_rain_days_come_from_the_header(shared_data):
    oxford = read(shared_data / "agency/oxforddata.txt").data
    assert (oxford["latitude"].item(), oxford["longitude"].item()) == (51.761, -1.262)
    assert "08:00 UTC" in read(shared_data / "agency/neerslaggeg_ESBEEK_831.txt").data.day_ends


def test_benchmark_files_are_read_unchanged(shared_data):
    for path in shared_data.glob("benchmark/*/*.csv"):
        record, expected = read(path), pd.read_csv(path, parse_dates=["date"])
        found = record.to_frame().drop(columns="station")
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)
        assert (record.stations, record.notes, record.findings) == ([path.stem], (), ())


def test_rain_in_australia_loses_its_target(shared_data):
    record = read(shared_data / "networks/weatherAUS.csv.gz")
    assert len(record.stations) == 49
    assert "Humidity3pm" in record.predictors
    assert not {"RainTomorrow", "RainToday"} & set(record.predictors)
    assert any("'RainTomorrow' gives away" in note for note in record.notes)
    assert record.data["rain_mm"].sel(time="2011-04").isnull().all()


@pytest.mark.parametrize(
    "name", ["networks/singapore_daily_rain.csv", "basin/ebro_monthly_rain.csv"]
)
def test_a_column_per_gauge_is_a_network(shared_data, name):
    record, expected = read(shared_data / name), pd.read_csv(shared_data / name, index_col=0)
    assert record.stations == list(expected.columns)
    np.testing.assert_array_equal(record.data["rain_mm"], expected)


def test_model_output_is_converted_from_a_flux(shared_data):
    import xarray as xr

    path = shared_data / "downscaling/CanESM2_1950-2100.nc"
    record = read(path, station="Vancouver", issued="1950-12-31")
    with xr.open_dataset(path) as data:
        expected = data["pr"].sel(location="Vancouver")[:365] * 86400
    np.testing.assert_allclose(record.values(), expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("name", ["hk_observatory", "br_abaiara_ceara"])
def test_wet_years_in_whole_mm_need_no_unit(shared_data, name):
    path = shared_data / f"benchmark/daily/{name}.csv"
    rain = pd.read_csv(path, index_col="date", parse_dates=True)["rain_mm"].dropna().round()
    for _, year in rain.rename("rain").groupby(rain.index.year):
        [note] = read(year).notes
        assert "mm was assumed" in note
