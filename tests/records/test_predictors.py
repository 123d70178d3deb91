import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyeto
from hyeto import InputError
from hyeto.records.beyond.seasons import Season

MONTHS = pd.date_range("1990-01", "2009-12", freq="MS")
DAYS = pd.date_range("1990-01-01", "1999-12-31")


def rain(dates, seed=0):
    return pd.Series(np.random.default_rng(seed).gamma(1, 40, len(dates)).round(1), dates)


def counter(dates):
    """An index whose value says which step it belongs to."""
    return pd.DataFrame({"date": dates, "x": np.arange(len(dates)) + 0.5})


def joined(record, name="x"):
    return pd.Series(record.values(name), record.dates)


@given(delay=st.integers(0, 90))
def test_a_month_joins_on_the_day_that_it_is_published(delay):
    x = joined(hyeto.read(rain(DAYS[:400]), predictors=counter(MONTHS), delay=delay))
    published = pd.Timestamp("1990-02-28") + pd.Timedelta(days=delay)
    assert x[published] == 1.5
    assert x[published - pd.Timedelta(days=1)] == 0.5


def test_a_monthly_record_gets_the_month_before_unless_there_is_no_delay():
    assert joined(hyeto.read(rain(MONTHS), predictors=counter(MONTHS)))["1990-03-01"] == 1.5
    assert joined(hyeto.read(rain(MONTHS), predictors=counter(MONTHS), delay=0)).iloc[2] == 2.5
    summed = hyeto.read(rain(DAYS), predictors=counter(MONTHS), step="month")
    assert joined(summed)["1990-03-01"] == 1.5


def test_days_are_averaged_for_a_monthly_record():
    assert joined(hyeto.read(rain(MONTHS), predictors=counter(DAYS))).iloc[0] == 15.5


def test_an_index_that_stops_is_not_carried_on():
    record = hyeto.read(rain(MONTHS), predictors=counter(MONTHS[:24]))
    assert joined(record).last_valid_index() == pd.Timestamp("1992-01-01")
    assert any("no value for the record's end" in note for note in record.notes)


def test_stations_get_their_own_values():
    network = pd.DataFrame({"a": rain(MONTHS), "b": rain(MONTHS, 1), "c": rain(MONTHS, 2)})
    table = pd.concat(
        [counter(MONTHS).assign(station="B"), counter(MONTHS[1:]).assign(station="a")]
    )
    values = hyeto.read(network, predictors=table, delay=0).data["x"].data
    np.testing.assert_array_equal(values[5], [4.5, 5.5, np.nan])


def test_pieces_of_an_index_join_and_namesakes_do_not():
    whole = counter(MONTHS)
    assert hyeto.read(rain(MONTHS), predictors=[whole[:99], whole[90:]]).predictors == ["x"]
    other = whole.assign(x=-whole["x"])
    assert hyeto.read(rain(MONTHS), predictors=[whole, other]).predictors == ["x", "x (2)"]


@pytest.mark.parametrize("dates", [MONTHS, DAYS])
def test_the_target_and_the_future_are_left_out_and_named(dates):
    depths = rain(dates)
    totals = depths.resample("MS").sum()
    table = pd.DataFrame(
        {"same": totals / 25.4, "ahead": totals.shift(-2), "fair": rain(MONTHS, 3)}
    )
    record = hyeto.read(depths, predictors=table)
    assert record.predictors == ["fair"]
    assert all(any(name in note for note in record.notes) for name in ("'same'", "'ahead'"))


def test_a_column_named_oni_is_taken_as_centred():
    record = hyeto.read(rain(MONTHS), predictors=counter(MONTHS).rename(columns={"x": "ONI"}))
    assert joined(record, "ONI")["1990-03-01"] == 0.5


def test_running_means_across_and_a_stated_gap_mark(tmp_path):
    labels = [str(Season((month - 1) % 12, 3)) for month in range(12)]
    across = pd.DataFrame(np.arange(24).reshape(2, 12) + 0.5, columns=labels)
    across.assign(Year=[1990, 1991]).to_csv(tmp_path / "running.csv", index=False)
    rows = [f"{year} " + " ".join(["0.25"] * 11 + ["-9.90"]) for year in range(1990, 1996)]
    (tmp_path / "pdo.data").write_text("\n".join(["1990 1995", *rows, " -9.90", "PDO", ""]))
    record = hyeto.read(rain(MONTHS), predictors=sorted(tmp_path.iterdir()), delay=0)
    assert joined(record, "running")["1991-01-01"] == 11.5
    assert joined(record, "pdo").min() == 0.25


def test_the_native_files_agree_with_the_table_made_from_them(shared_data):
    files = sorted((shared_data / "indices").iterdir())
    record = hyeto.read(shared_data / "benchmark/monthly/uk_oxford.csv", predictors=files, delay=0)
    frame = record.to_frame().set_index("date")
    assert set(files) < set(record.sources)
    assert not any("two-digit" in note for note in record.notes)
    np.testing.assert_array_equal(frame["SOI_Bureau_of_Meteorology_au"], frame["soi"])
    assert (frame["nino34 (2)"] - frame["nino34"]).groupby(frame.index.month).std().max() < 0.01
    assert frame["oni"].first_valid_index() == pd.Timestamp("1950-02-01")
    assert frame.loc["1950-02-01", "oni"] == -1.53
    assert frame["oni"].corr(frame["nino34"].rolling(3).mean()) > frame["oni"].corr(
        frame["nino34"].rolling(3, center=True).mean()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictors": "absent.csv"}, "no such file"),
        ({"predictors": counter(MONTHS - pd.DateOffset(years=40))}, "runs from 1950-01"),
        ({"predictors": counter(MONTHS).assign(x="warm")}, "no column holds numbers"),
        ({"predictors": counter(MONTHS.repeat(2))}, "several values on each of 240 dates"),
        ({"predictors": counter(MONTHS), "delay": -1}, "delay"),
    ],
)
def test_bad_predictors_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        hyeto.read(rain(MONTHS), **options)


@pytest.mark.parametrize(
    ("text", "name"),
    [("ond", "OND"), ("DJF", "DJF"), ("Nov-Mar", "NDJFM"), ("6-9", "JJAS"), ("July", "Jul")],
)
def test_seasons_are_read_as_people_write_them(text, name):
    assert str(Season.parse(text)) == name
