import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.made_up import record_of

import hyeto
from hyeto.records.quality import KEPT, findings_of

DATES = pd.date_range("1990-01-01", "2019-12-31")


def daily_rain(seed=0, monsoon=False):
    rng = np.random.default_rng(seed)
    chance = np.where(DATES.month.isin([6, 7, 8, 9]), 0.5, 0.002) if monsoon else 0.45
    wet = rng.random(len(DATES)) < chance
    return pd.Series((wet * (0.1 + rng.gamma(0.8, 6, len(DATES)))).round(1), DATES)


def doubts(rain, step="day"):
    """Return the kind and dates of each finding on values that were kept."""
    rain = rain if step == "day" else rain.resample("MS").sum()
    found = findings_of(record_of(rain, step=step)).query(f"action == {KEPT!r}")
    kinds = found["finding"].str.split(":").str[0]
    return list(zip(kinds, found["first"].astype(str), found["last"].astype(str), strict=True))


@pytest.mark.parametrize("step", ["day", "month"])
@pytest.mark.parametrize("monsoon", [False, True])
def test_sound_records_raise_almost_no_alarms(step, monsoon):
    assert sum(len(doubts(daily_rain(seed, monsoon), step)) for seed in range(30)) <= 1


def test_each_gap_is_reported_with_its_dates():
    found = findings_of(record_of([1, np.nan, np.nan, 0, 2, np.nan]))
    assert list(found) == ["station", "first", "last", "finding", "action"]
    assert list(found["finding"]) == ["gap: 2 days missing", "gap: 1 day missing"]
    assert list(found["first"].dt.day) == [2, 6]
    assert list(found["last"].dt.day) == [3, 6]


@pytest.mark.parametrize(
    ("first", "last", "value", "kind"),
    [
        ("2001-05-04", "2001-05-04", 480.0, "suspect value"),
        ("2001-05-04", "2001-05-08", 12.3, "repeated value"),
        ("2001-05-04", "2001-06-20", 0.0, "run of zeros, probably missing"),
        ("2001-01-01", "2003-12-31", 0.0, "run of zeros, probably missing"),
    ],
)
def test_a_planted_fault_is_found_once_with_its_dates(first, last, value, kind):
    rain, day = daily_rain(), pd.Timedelta(days=1)
    rain[[pd.Timestamp(first) - day, pd.Timestamp(last) + day]] = 1.0
    rain[first:last] = value
    assert doubts(rain) == [(kind, first, last)]


def test_a_copied_month_names_its_source():
    rain = daily_rain()
    rain["1995-05-01":"1995-05-30"] = rain["1995-04"].to_numpy()
    assert list(findings_of(record_of(rain))["finding"]) == ["repeated values: a copy of 1995-04"]


@pytest.mark.parametrize("step", ["day", "month"])
def test_zeros_are_doubted_in_the_wet_season_only(step):
    rain = daily_rain(monsoon=True)
    rain["2001-11":"2002-04"] = 0
    assert doubts(rain, step) == []
    rain["2005-07":"2005-08"] = 0
    [(kind, first, last)] = doubts(rain, step)
    assert "zeros" in kind
    assert first <= "2005-07-01" < "2005-08-01" <= last


@pytest.mark.parametrize("step", ["day", "month"])
@pytest.mark.parametrize(("factor", "unit"), [(10, "tenths"), (1 / 25.4, "inches")])
@pytest.mark.parametrize(("first", "last"), [("2012-03", "2019-12"), ("1999-01", "2000-06")])
def test_a_change_of_unit_is_dated_and_named(step, factor, unit, first, last):
    rain = daily_rain()
    rain[first:last] *= factor
    rain = rain if step == "day" else rain.resample("MS").sum()
    [found] = findings_of(record_of(rain, step=step)).itertuples()
    assert found.finding.startswith("step change in the unit")
    assert unit in found.finding
    assert (f"{found.first:%Y-%m}", f"{found.last:%Y-%m}") == (first, last)


def test_a_change_of_unit_is_found_in_a_short_record():
    rain = daily_rain()[:"1992"]
    rain["1992-04":] *= 10
    assert doubts(rain) == [("step change in the unit", "1992-04-01", "1992-12-31")]


@pytest.mark.parametrize("step", ["day", "month"])
def test_a_step_in_the_mean_is_dated(step):
    rain = daily_rain()
    rain["2008":] *= 1.5
    [(kind, first, _)] = doubts(rain, step)
    assert (kind, first) == ("step change in the mean", "2008-01-01")


@pytest.mark.parametrize("unread", [0, np.nan])
def test_weekend_rain_booked_to_monday_is_found(unread):
    rain = daily_rain()
    years = DATES.year.isin([2003, 2004, 2005])
    rain[years & (DATES.day_of_week == 0)] = rain.rolling(3).sum()
    rain[years & (DATES.day_of_week >= 5)] = unread
    assert doubts(rain) == [("weekend accumulations", "2003-01-01", "2005-12-31")]


@pytest.mark.filterwarnings("error")
@given(
    spells=st.lists(
        st.tuples(st.sampled_from([0, 0.2, 7, 900, np.nan]), st.integers(1, 150)),
        min_size=1,
        max_size=12,
    ),
    step=st.sampled_from(["day", "month"]),
)
def test_any_record_is_checked_quietly_and_left_as_it_was(spells, step):
    rain = np.repeat(*map(list, zip(*spells, strict=True))).astype(float)
    record = record_of(rain.copy(), step=step, start="1850-06-01")
    found = findings_of(record)
    np.testing.assert_array_equal(record.values(), rain)
    assert (found["first"] <= found["last"]).all()
    assert found["finding"].str.startswith("gap").any() == np.isnan(rain).any()


def test_the_benchmark_records_raise_one_alarm_which_is_a_real_fault(shared_data):
    records = [hyeto.read(path) for path in sorted(shared_data.glob("benchmark/*/*.csv"))]
    found = pd.concat(map(findings_of, records)).query(f"action == {KEPT!r}")
    # August, Niamey's wettest month, holds 31 zeros in 1965.
    assert list(found["station"] + " " + found["first"].astype(str)) == ["ne_niamey 1965-08-01"]
