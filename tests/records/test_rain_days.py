"""Readings summed to rain days, and days to months."""

import numpy as np
import pandas as pd
import pytest

from hyeto.core.errors import InputError
from hyeto.records.reader import read

ZONE = "Europe/Amsterdam"


@pytest.fixture(scope="module")
def hours():
    """Hourly rain over both clock changes, stamped at the end of each hour."""
    times = pd.date_range("2021-03-20", "2021-11-05", freq="h", tz=ZONE, unit="s")
    rng = np.random.default_rng(0)
    return pd.Series(rng.integers(0, 9, len(times)) * (rng.random(len(times)) < 0.3) / 5, times)


def totals(hours, ends):
    """Sum each day on its own, between its two ends on the wall clock."""
    sums = {}
    for day in pd.date_range("2021-03-22", "2021-11-03"):
        start, end = ((day + pd.Timedelta(hours=h)).tz_localize(ZONE) for h in (ends - 24, ends))
        sums[day] = hours[(hours.index > start) & (hours.index <= end)].sum()
    return pd.Series(sums)


def middle(record):
    return pd.Series(record.values(), record.dates)["2021-03-22":"2021-11-03"]


@pytest.mark.parametrize(
    ("header", "zone", "form", "timezone"),
    [
        ("time,rain_mm", ZONE, "%F %H:%M", ZONE),
        ("time,rain_mm", ZONE, "%FT%H:%M:%S%z", None),
        ("time,rain_mm", "UTC", "%FT%H:%MZ", ZONE),
        ("Time (UTC),rain_mm", "UTC", "%Y%m%d%H", ZONE),
        ('"Date Time, GMT+01:00",rain_mm', "Etc/GMT-1", "%m/%d/%y %I:%M:%S %p", ZONE),
        ("Date,Time,rain_mm", ZONE, "%d.%m.%Y,%H:%M", ZONE),
        ("Year,Month,Day,Hour,rain_mm", ZONE, "%Y,%m,%d,%H", ZONE),
    ],
)
def test_rain_days_follow_the_clock_changes(read_text, hours, header, zone, form, timezone):
    lines = hours.index.tz_convert(zone).strftime(form) + "," + hours.astype(str).to_numpy()
    record = read_text(header, *lines, day_ends="09:00", timezone=timezone)
    np.testing.assert_allclose(middle(record), totals(hours, 9))


def test_days_end_at_midnight_and_a_part_day_has_no_total(hours):
    record = read(hours.drop(pd.Timestamp("2021-06-01 12:00", tz=ZONE)))
    expected = totals(hours, 24).mask(lambda days: days.index == "2021-06-01")
    np.testing.assert_allclose(middle(record), expected)
    assert [f"{found.first:%m-%d}" for found in record.findings] == ["03-19", "06-01"]


def test_stamps_may_mark_the_start(hours):
    starts = hours.shift(-1, freq="h")
    np.testing.assert_allclose(middle(read(starts, stamped="start")), totals(hours, 24))


@pytest.mark.parametrize("zone", [ZONE, "Etc/GMT-1"])
def test_open_meteo_hours(read_text, hours, zone):
    above = "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation"
    lines = hours.index.tz_convert(zone).strftime("%FT%H:%M,4.5,") + hours.astype(str).to_numpy()
    record = read_text(
        f"{above}\n52.1,5.2,3.0,3600,{ZONE},CET\n\ntime,temperature_2m (°C),precipitation (mm)",
        *lines,
        "\ntime,precipitation_sum (mm),a,b\n2021-03-20,9,1,1",
        timezone=ZONE,
    )
    np.testing.assert_allclose(middle(record), totals(hours, 24))
    assert record.data["latitude"].item() == 52.1
    assert set(record.values("temperature_2m (°C)")) == {4.5}


def test_a_logger_without_summer_time_is_not_put_in_a_zone_that_has_it(hours):
    with pytest.raises(InputError, match=r"did not exist.*--timezone \+01:00"):
        read(hours.tz_convert("Etc/GMT-1").tz_localize(None), timezone=ZONE)


def test_pieces_share_the_day_that_they_split(hours):
    record = read([hours[:1000], hours[1000:]], day_ends="09:00")
    np.testing.assert_allclose(middle(record), totals(hours, 9))


def test_a_logger_whose_interval_changes(hours):
    hours = hours[:-1]
    coarse = hours[3000:].groupby(np.arange(len(hours) - 3000) // 2).sum()
    coarse.index = hours.index[3001::2]
    record = read(pd.concat([hours[:3000], coarse]))
    assert not middle(record).isna().any()
    assert middle(record).sum() == pytest.approx(totals(hours, 24).sum(), abs=2)


def test_a_running_total_is_differenced(hours):
    np.testing.assert_allclose(middle(read(hours.cumsum())), totals(hours, 24))


def test_the_repeated_hour_of_autumn_is_reported_without_a_zone(hours):
    rain = hours["2021-10-30":"2021-11-01"].copy()
    rain.iloc[26:28] = [1, 2]
    record = read(rain.tz_localize(None))
    assert "duplicate time with different values: 1 and 2 mm" in str(record.findings)
    assert "--timezone" in str(record.notes)


def test_a_log_of_tips(read_text):
    times = ["01 10:00:05", "01 10:03:00", "01 17:40:10", "03 08:00:00", "03 08:00:40"]
    record = read_text("time,rain_mm", *(f"2021-05-{time},0.2" for time in times))
    np.testing.assert_allclose(record.values(), [0.6, 0, 0.4])


def test_an_outage_in_a_log_of_tips_is_not_dry_but_a_dry_season_is():
    seconds = np.random.default_rng(0).integers(0, 3 * 365 * 86400, 3000)
    tips = pd.Series(0.2, pd.Timestamp("2019") + pd.to_timedelta(np.sort(seconds), "s"))
    seasonal = read(tips[~tips.index.month.isin([5, 6, 7, 8])])
    assert not np.isnan(seasonal.values()).any()
    record = read(tips.drop(tips["2020-05":"2020-08"].index))
    rain = pd.Series(record.values(), record.dates)
    assert rain["2020-05":"2020-08"].isna().all()
    assert rain["2019"].notna().all()
    assert "outage" in record.findings[0].action


def test_only_whole_months_have_a_total(days, months):
    rain = days["2019-01-02":"2019-06-29"].drop(days["2019-03":"2019-03"].index)
    rain["2019-04-10"] = np.nan
    record = read(rain, step="month")
    np.testing.assert_allclose(record.values(), months[:5].where([False, True, False, False, True]))


def test_a_multi_day_total_counts_only_toward_a_month_that_holds_it(read_text):
    lines = {f"{date:%Y,%m,%d}": "1,1" for date in pd.date_range("2020-01-01", "2020-03-31")}
    lines |= {"2020,01,10": ",", "2020,01,11": "50,3", "2020,03,01": "20,2"}
    header = "Year,Month,Day,Rainfall (mm),Period over which rainfall was measured (days)"
    record = read_text(header, *map(",".join, lines.items()))
    missing = record.dates[np.isnan(record.values())].strftime("%m-%d")
    assert missing.tolist() == ["01-09", "01-10", "01-11", "02-29", "03-01"]
    assert "50 mm over 3 days" in record.findings[0].finding
    np.testing.assert_array_equal(read(record, step="month").values(), [78, np.nan, np.nan])
