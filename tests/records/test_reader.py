"""Sources, options, give-away columns and the issue date."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from hyeto.core.errors import InputError
from hyeto.records.options import ReadOptions
from hyeto.records.reader import read


def test_pandas_and_xarray_objects(assert_rain, days, months):
    frame = days.to_frame("rain")
    dated = frame.rename_axis("when").reset_index()
    flux = xr.DataArray(days / 86400, {"time": days.index}, name="x", attrs={"units": "kg m-2 s-1"})
    for source in [
        days,
        days.set_axis(days.index.date),
        days.set_axis(days.index.strftime("%F")),
        days.tz_localize("Asia/Tokyo"),
        days.astype("Float64"),
        frame,
        dated,
        dated.astype(object),
        frame.assign(year=days.index.year, month=days.index.month, day=days.index.day),
        flux,
        flux.expand_dims(lat=[1.0], lon=[2.0]).to_dataset(),
    ]:
        record = read(source)
        assert_rain(record, days)
        assert (record.stations, record.predictors) == (["gauge"], [])
        assert record.data["time"].dtype == "datetime64[s]"
    assert_rain(read(months.to_period("M")), months)
    assert read(days.rename("Oxford")).stations == ["Oxford"]


def test_the_source_is_left_as_it_was(days):
    rain = days.mask(days > 20, -999)
    before = rain.copy()
    read(rain, missing=0.1)
    pd.testing.assert_series_equal(rain, before)


def test_station_netcdf(tmp_path, days):
    rain = {"standard_name": "lwe_thickness_of_precipitation_amount", "units": "cm"}
    xr.Dataset(
        {
            "obs": (("n", "time"), [days / 10, days[::-1] / 10], rain),
            "label": ("n", np.array([b"01", b"02"]), {"cf_role": "timeseries_id"}),
            "lat": ("n", [10.0, 11.0]),
            "lon": ("n", [20.0, 21.0]),
            "bounds": (("time", "side"), np.arange(len(days))[:, None] + [0, 1]),
        },
        {
            "time": (
                "time",
                np.arange(len(days)) + 1,
                {"units": "days since 2019-01-01", "bounds": "bounds"},
            )
        },
    ).to_netcdf(tmp_path / "a.nc")
    record = read(tmp_path / "a.nc")
    assert record.stations == ["01", "02"]
    assert record.dates.equals(days.index)
    assert record.data["longitude"].to_numpy().tolist() == [20, 21]
    np.testing.assert_allclose(record.select("02").values(), days[::-1])


def test_files_are_pieces_or_stations(tmp_path, assert_rain, days):
    def saved(**series):
        for name, rain in series.items():
            rain.rename("rain_mm").to_csv(tmp_path / f"{name}.csv", index_label="date")
        return [tmp_path / f"{name}.csv" for name in series]

    assert_rain(read(saved(late=days[300:], early=days[:400])), days)
    network = read(saved(a=days, b=days[:500] * 2))
    assert network.stations == ["a", "b"]
    assert read(saved(a=days, b=days * 2), station="b").stations == ["b"]
    with pytest.raises(InputError, match=r"a\.csv is daily but .*b\.csv is monthly"):
        read(saved(a=days, b=days.resample("MS").sum()))


@pytest.mark.parametrize("names", [["007", "'=1+1"], ["NA", "a,b"], ["1"]])
def test_a_written_record_reads_back(tmp_path, days, names):
    frames = [
        pd.DataFrame({"station": name, "rain_mm": days, "'@rain": days[::-1].to_numpy() + 1})
        for name in names
    ]
    pd.concat(frames).rename_axis("date").reset_index().iloc[:, [1, 0, 2, 3]].to_csv(
        tmp_path / "record.csv", index=False
    )
    record = read(tmp_path / "record.csv")
    assert record.stations == [name.lstrip("'") for name in names]
    assert record.predictors == ["@rain"]
    xr.testing.assert_equal(read(record.to_frame()).data, record.data)
    xr.testing.assert_equal(read(record.data).data, record.data)


def test_a_record_passes_through(days, months, assert_rain):
    record = read(pd.DataFrame({"a": days, "b": days * 2}))
    assert read(record) is record
    assert_rain(read(record, station="a", step="month", issued="2019-05-30"), months[:4])
    for issued, known in {"2019-05": 5, "2019-05-02": 4, "2019-05-30": 4, "2019-05-31": 5}.items():
        assert_rain(read(months, issued=issued), months[:known])


def test_options():
    with pytest.raises(InputError, match=r"--delay -1\. Give a whole number of at least 0"):
        ReadOptions.of(delay=-1)
    options = ReadOptions.of(missing=-999, station="Kerala", units=None)
    assert options == ReadOptions(missing=("-999",), station=("Kerala",))


@pytest.mark.parametrize(
    "options",
    [
        {"colour": "red"},
        {"step": "week"},
        {"units": "buckets"},
        {"encoding": "runes"},
        {"blank": "wet"},
        {"date_format": 5},
        {"timezone": "Mars/Olympus"},
        {"day_ends": "breakfast"},
        {"issued": "soon"},
        {"issued": "1990-01-01"},
        {"rain": "absent"},
    ],
)
def test_a_bad_option_is_named(days, options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", "-")):
        read(days, **options)


GIVE_AWAYS = {
    "tomorrow": lambda rain: rain.shift(-1),
    "tomorrow in inches": lambda rain: (rain.shift(-1) / 25.4).round(2),
    "next week": lambda rain: rain.shift(-7),
    "logarithm": lambda rain: np.log1p(rain.shift(-2)),
    "yes or no": lambda rain: (rain.shift(-1) > 1).map({True: "Yes", False: "No"}),
    "dry": lambda rain: (rain.shift(-1) == 0).astype(int),
    "class": lambda rain: pd.Series(np.digitize(rain.shift(-1), [1, 10]), rain.index),
    "coming total": lambda rain: rain.rolling(3).sum().shift(-3),
    "centred mean": lambda rain: rain.rolling(7, center=True).mean(),
    "month's total": lambda rain: rain.resample("MS").transform("sum"),
}


@pytest.mark.parametrize("name", GIVE_AWAYS)
def test_a_give_away_is_found_by_its_values(days, name):
    record = read(pd.DataFrame({"rain_mm": days, "x": GIVE_AWAYS[name](days)}))
    assert record.predictors == []
    assert "'x' gives away later rain" in record.notes[0]
    assert record.findings[0].action == "left out"


def test_a_give_away_in_months(months):
    rain = pd.concat([months, (months + 1).shift(24, freq="MS")])
    frame = pd.DataFrame({"rain_mm": rain, "x": rain.shift(-1), "y": np.sqrt(rain.shift(-1))})
    assert read(frame).predictors == []


def test_honest_predictors_are_kept(days):
    noise = np.random.default_rng(0).normal(size=len(days))
    columns = {
        "good forecast": days.shift(-1) + 0.25 * days.std() * noise,
        "wet signal": (days.shift(-1) > 0) * 3 + 0.3 * noise,
        "today": days / 25.4,
        "wet today": (days > 1) * 1.0,
        "yesterday": days.shift(1),
        "past week": days.rolling(7).sum(),
        "last month": days.resample("MS").sum().shift(1).reindex(days.index, method="ffill"),
        "steady": days * 0 + 1,
    }
    assert read(pd.DataFrame({"rain_mm": days, **columns})).predictors == list(columns)


@given(last=st.integers(30, 700), junk=st.sampled_from([-5.0, 0.01, 9999.0, np.nan]))
def test_nothing_after_the_issue_date_changes_the_record(days, last, junk):
    frame = pd.DataFrame({"rain": days, "x": days.shift(-1), "y": days.shift(3), "z": np.nan})
    changed = frame.copy()
    changed.iloc[last + 1 :] = junk
    cut, whole = read(frame[: last + 1]), read(changed, issued=days.index[last])
    xr.testing.assert_identical(whole.data, cut.data)
    assert (whole.notes, whole.findings) == (cut.notes, cut.findings)
