import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from hyeto.core.errors import InputError
from hyeto.records.reader import read
from hyeto.workflows.components import components

RAIN = np.random.default_rng(0).gamma(0.7, 8, 120).round(1)
DAYS = pd.date_range("2020-01-01", periods=120)


def test_haar_components_of_a_list_by_hand():
    found = components([4, 0, 2, 10, None, 6], "modwt(wavelet=haar)", level=1)
    # The gap is bridged with the mean before it, 4.
    expected = {"d1": [np.nan, -2, 1, 4, np.nan, 1], "a1": [np.nan, 2, 1, 6, np.nan, 5]}
    assert_frame_equal(found, pd.DataFrame(expected))


@pytest.mark.parametrize(
    "index",
    [
        DAYS,
        DAYS.tz_localize("Europe/London"),
        DAYS + pd.to_timedelta(np.arange(120), "min"),
        pd.Index(DAYS.date),
        DAYS.strftime("%Y-%m-%d"),
        pd.date_range("2020-03-27", periods=120, freq="h", tz="Europe/London"),
        *(pd.date_range("1900", periods=120, freq=step) for step in ("MS", "ME", "W", "YS")),
        pd.period_range("2000", periods=120, freq="M"),
    ],
)
def test_an_absent_date_is_a_gap_in_any_order(index):
    kept = np.delete(np.arange(120), [70, 71, 90])[::-1]
    series = pd.Series(RAIN, index).iloc[kept]
    found = components(series, "modwt")
    expected = components(np.where(np.isin(np.arange(120), kept), RAIN, np.nan), "modwt")
    assert found.index.equals(series.index)
    assert_array_equal(found, expected.iloc[kept])


def test_files_records_and_series_agree(tmp_path):
    frame = pd.DataFrame({"date": DAYS, "rain_mm": RAIN})
    frame.to_csv(path := tmp_path / "gauge.csv", index=False)
    series = frame.set_index("date")["rain_mm"]
    for source in (path, str(path), read(path), frame, series.to_xarray()):
        found = components(source, "dwt")
        assert (found.index == DAYS).all()
        assert_array_equal(found, components(series, "dwt"))


def test_a_network_is_indexed_by_station():
    rain = {"a": RAIN, "b": RAIN[::-1]}
    frames = [pd.DataFrame({"station": name, "date": DAYS, "rain_mm": rain[name]}) for name in rain]
    found = components(pd.concat(frames, ignore_index=True), "dwt")
    assert_array_equal(found.loc["b"], components(rain["b"], "dwt"))


def test_seed_sets_the_noise():
    seeded = components(RAIN, "eemd(copies=2)", seed=3)
    assert_frame_equal(seeded, components(RAIN, "eemd(copies=2,random_state=3)"))
    assert not seeded.equals(components(RAIN, "eemd(copies=2)"))


@pytest.mark.parametrize(
    ("series", "name", "message"),
    [
        (RAIN, "modwt(level=5)", "deepest that fits is level=4"),
        (RAIN, "modwt(level=7)", "level=7"),
        (RAIN, "modtw", "Did you mean modwt"),
        (RAIN, "modwt+elm", "decomposition alone"),
        (RAIN.reshape(-1, 2), "dwt", "shape"),
        ([1, "trace"], "dwt", "numbers"),
        ([], "dwt", "no values"),
        ([1, np.inf], "dwt", "infinite at 1"),
        (pd.Series(RAIN, DAYS[:60].repeat(2)), "dwt", "2020-01-01.* repeated"),
        (pd.Series(1.0, pd.to_datetime([0, 1, 10**12])), "dwt", "evenly spaced"),
    ],
)
def test_bad_input_is_explained(series, name, message):
    with pytest.raises(InputError, match=message):
        components(series, name)
