"""Files as loggers, hand-kept books and less usual services write them."""

import bz2

import numpy as np
import pandas as pd
import pytest

from hyeto.core.errors import InputError
from hyeto.records.reader import read


def rows(series, form):
    return [form.format(d=date, v=round(value, 9)) for date, value in series.items()]


@pytest.fixture(scope="module")
def hours():
    rng = np.random.default_rng(5)
    times = pd.date_range("2021-03-01 01:00", "2021-09-01", freq="h", unit="s")
    return pd.Series(rng.integers(1, 9, len(times)) / 5 * (rng.random(len(times)) < 0.1), times)


def by_day(hours):
    return hours.groupby((hours.index - pd.Timedelta(hours=1)).floor("D").as_unit("s"))


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("@DATE TMAX RAIN", "{d:%y%j} 21.5 {v}"),
        ("date,rain", "{d:%y%j},{v}"),
        ("Station,Date(NZST),Amount(mm)", "25354,{d:%Y%m%d}:0900,{v}"),
        ("Vuosi,Kuukausi,Päivä,Sademäärä", "{d.year},{d.month},{d.day},{v}"),
        ("年,月,日,降水量", "{d.year},{d.month},{d.day},{v}"),
        ("Дата;Осадки, мм;Температура", "{d:%d.%m.%Y};{v};20.{d.month}"),
        ("Data;Pioggia (mm);Temperatura", "{d:%d.%m.%Y};{v};20.{d.month}"),
        ("Reihe:;Niederschlag,Sum,Tag\nEinheit:;[mm]", "{d:%d.%m.%Y} 07:00:00;{v},0"),
        ("ob_date,prcp_amt,prcp_amt_q", "{d:%F},{v},22576"),
        ("date,rain,days", "{d:%F},{v},{d.day}"),
    ],
)
def test_forms_of_daily_rain(read_text, assert_rain, days, header, form):
    days = (days / 2).round().astype(int) if form.endswith(",0") else days
    assert_rain(read_text(header, *rows(days, form)), days)


@pytest.mark.parametrize(
    "header", ["年月日,降水量(mm)", "Дата,Осадки mm", "wann,mm", "Päivä,Sade (mm)"]
)
def test_rain_named_only_by_its_unit_keeps_its_first_rows(read_text, assert_rain, days, header):
    days = days[:60].copy()
    days.iloc[:3] = [1.5, 2.5, 3]
    assert_rain(read_text(header, *rows(days, "{d:%Y/%m/%d},{v}")), days)


def test_a_year_of_spreadsheet_day_counts_is_not_years_and_days(read_text):
    record = read_text("date,rain_mm", *(f"{45001 + n},1.5" for n in range(365)))
    assert record.dates[0] == pd.Timestamp("2023-03-16")


@pytest.mark.parametrize(
    "header",
    [
        "Rok I II III IV V VI VII VIII IX X XI XII",
        "Year J F M A M J J A S O N D",
        "Anno Gen Feb Mar Apr Mag Giu Lug Ago Set Ott Nov Dic",
        "Year Jan Feb Mar Apr Maj Jun Jul Aug Sep Okt Nov Dec",
    ],
)
def test_months_are_known_by_their_places(read_text, assert_rain, months, header):
    lines = [",".join([year, *map(str, months[year])]) for year in ("2019", "2020")]
    assert_rain(read_text(header.replace(" ", ","), *lines), months)


@pytest.mark.parametrize(("unit", "mm"), [("points", 0.254), ("pulg", 25.4)])
def test_local_units(read_text, assert_rain, days, unit, mm):
    assert_rain(read_text(f"date,rain ({unit})", *rows(days / mm, "{d:%F},{v}")), days)


def test_an_unlabelled_flux_is_not_called_metres(read_text, days):
    with pytest.raises(InputError, match="--units kg/m2/s"):
        read_text("time,pr", *rows(days / 86400, "{d:%F},{v}"))


@pytest.mark.parametrize(
    ("header", "form", "dry"),
    [("time,station,rr", "{d:%F},105,{v}", -1), ("fecha,lluvia", "{d:%F},{v}", "s/p")],
)
def test_marks_for_a_dry_day(read_text, assert_rain, days, header, form, dry):
    lines = [form.format(d=date, v=value or dry) for date, value in days.items()]
    assert_rain(read_text(header, *lines), days)


@pytest.mark.parametrize(("name", "one"), [("Days", 1), ("ob_day_cnt", 1), ("Period(Hrs)", 24)])
def test_a_column_of_periods_marks_multi_day_totals(read_text, days, name, one):
    lines = rows(days, f"{{d:%F}},{{v}},{one}")
    lines[8:11] = [f"2019-01-11,61.5,{3 * one}"]
    record = read_text(f"date,rain,{name}", *lines)
    assert np.flatnonzero(np.isnan(record.values())).tolist() == [8, 9, 10]
    assert [total.rain_mm for total in record.accumulations] == [61.5]


def test_a_mistyped_year_does_not_stretch_the_record(read_text, days):
    lines = rows(days, "{d:%F},{v}")
    lines[100] = lines[100].replace("2019", "2009")
    with pytest.raises(InputError, match=r"line 102: the date '2009-04-11' is far from"):
        read_text("date,rain", *lines)


def test_tables_side_by_side_keep_their_own_dates(read_text, assert_rain, days):
    left, right = rows(days[:365], "{d:%F},{v}"), rows(days[365:730], "{d:%F},{v}")
    lines = map(",".join, zip(left, right, strict=True))
    assert_rain(read_text("Date,Rain,Date,Rain", *lines, rain="Rain (2)"), days[365:730])


def test_a_clock_with_one_letter_for_the_half_day(read_text, assert_rain, hours):
    lines = [
        line.replace("AM", "a").replace("PM", "p") for line in rows(hours, "{d:%F,%I:%M %p},{v}")
    ]
    assert_rain(read_text("Date,Time,Rain", *lines), by_day(hours).sum())


@pytest.mark.parametrize(("name", "window"), [("rain", 24), ("rain_3h", 3)])
def test_a_moving_sum_is_refused(read_text, hours, name, window):
    moving = hours.rolling(window, min_periods=1).sum().abs()
    with pytest.raises(InputError, match="moving sum"):
        read_text(f"time,{name}", *rows(moving, "{d},{v}"))


def test_rain_just_after_a_daily_reset_is_counted(read_text, hours):
    hours = hours.copy()
    hours["2021-03-10 01:00":"2021-03-11 00:00"] = [0.2] + [0] * 23
    hours["2021-03-11 01:00"] = 1.0
    record = read_text("time,rain", *rows(by_day(hours).cumsum(), "{d},{v}"))
    np.testing.assert_allclose(record.values()[1:], by_day(hours).sum()[1:], atol=1e-6)


def test_a_counter_that_slips_back_is_no_storm(read_text, hours):
    totals = hours.cumsum()
    totals["2021-08-10 12:00":] -= 2.5
    record = read_text("time,rain", *rows(totals, "{d},{v}"))
    expected = by_day(hours).sum()
    expected[["2021-03-01", "2021-08-10"]] = np.nan
    np.testing.assert_allclose(record.values(), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("Windows-1251", "Москва"),
        ("cp1253", "Αθήνα"),
        ("cp1254", "Şanlıurfa"),  # noqa: RUF001
        ("ISO-8859-2", "Łódź"),
        ("gbk", "北京"),
        ("shift_jis", "東京"),
    ],
)
def test_other_code_pages(read_text, assert_rain, days, tmp_path, encoding, name):
    lines = ["station,date,rain_mm", *rows(days, name + ",{d:%F},{v}")]
    unsaid = read_text(*lines, encoding=encoding)
    assert_rain(unsaid, days)
    assert "--encoding" in unsaid.notes[0]
    # The option holds for the files beside the record, and leaves Unicode alone.
    places = tmp_path / "stations.csv"
    for saved_as in (encoding, "utf-8"):
        places.write_text(f"station,lat,lon\nOther,1,2\n{name},50,30\n", encoding=saved_as)
        record = read(tmp_path / "gauge.csv", encoding=encoding, stations=places)
        assert (record.stations, record.notes) == ([name], ())
        assert record.data["latitude"].item() == 50


def test_a_name_in_another_script_is_not_matched_by_its_number(read_text, days):
    with pytest.raises(InputError, match="there is no station"):
        read_text("station,date,rain_mm", *rows(days, "Казань 1,{d:%F},{v}"), station="Москва 1")


@pytest.mark.parametrize("place", ["12.25 S,130.5 W", "12°15'S,130°30'W", "-12.25,-130.5"])
def test_a_position_beside_the_rain_keeps_its_hemisphere(read_text, days, place):
    data = read_text("date,rain_mm,lat,lon", *rows(days[:9], "{d:%F},{v}," + place)).data
    assert (data["latitude"].item(), data["longitude"].item()) == (-12.25, -130.5)


@pytest.mark.parametrize("dry", [None, "", "-"])
def test_a_diary_of_wet_days_must_be_declared(read_text, days, dry):
    wet = days[days > 0]
    rain = days[wet.index[0] : wet.index[-1]].copy()
    written = wet if dry is None else rain
    lines = ["date,rain_mm", *(f"{date:%F},{depth or dry}" for date, depth in written.items())]
    lines.append("2021-01-05,")
    code = 1 + written.index.get_loc(wet.index[5])
    lines[code], rain[wet.index[5]] = f"{wet.index[5]:%F},-999", np.nan
    with pytest.raises(InputError, match="--blank dry"):
        read_text(*lines)
    for blank, expected in {"dry": rain, "missing": rain.replace(0, np.nan)}.items():
        values = read_text(*lines, blank=blank).values()
        np.testing.assert_array_equal(values[: len(rain)], expected)
        assert np.isnan(values[-1])


def test_a_total_of_the_month_so_far_is_known_by_its_values(read_text, days):
    days = days.copy()
    days["2019-03"], days["2019-03-05"], days["2019-04-01"] = 0, 2, 30
    so_far = days.groupby(days.index.to_period("M")).cumsum()
    record = read_text("date,rain_mm", *rows(so_far, "{d:%F},{v}"))
    np.testing.assert_allclose(record.values()[1:], days[1:], atol=1e-6)


def test_months_that_are_named_as_cumulative(read_text, months):
    so_far = months.groupby(months.index.year).cumsum()
    record = read_text("month,cumulative rain (mm)", *rows(so_far, "{d:%Y-%m},{v}"))
    np.testing.assert_allclose(record.values()[1:], months[1:], atol=1e-6)


def test_a_total_among_gauges_is_named_when_it_is_taken(read_text, days):
    record = read_text("date,A,B,Total", *rows(days, "{d:%F},{v},0,{v}"))
    assert "'Total' was taken as the rain" in record.notes[0]


@pytest.mark.parametrize("period", ["W", "MS"])
def test_days_that_share_a_total_evenly_are_no_running_total(assert_rain, days, period):
    shared = days.resample(period).transform("mean")
    assert_rain(read(shared), shared)


def test_a_counter_row_that_comes_twice_keeps_its_rain(read_text, hours):
    lines = rows(hours.cumsum(), "{d},{v}")
    record = read_text("time,rain", *lines, *lines[500:600])
    np.testing.assert_allclose(record.values()[1:], by_day(hours).sum()[1:], atol=1e-6)


def test_footnotes_under_plain_columns(read_text, assert_rain, days):
    lines = rows(days, "{d:%F},{v}")
    assert_rain(read_text("date,rain", *lines, "", "Source: us, and them", "Issued 2021"), days)


def test_notes_name_the_file_but_not_its_folder(read_text, days):
    record = read_text("date,rain", *rows(days, "{d:%F},{v}"))
    assert record.notes[0].startswith("gauge.csv: no unit")


def test_errors_tell_apart_files_of_one_name(tmp_path):
    for year, text in [("2019", "date,rain\n2019-01-01,1\n"), ("2020", "")]:
        (tmp_path / year).mkdir()
        (tmp_path / year / "rain.csv").write_text(text)
    with pytest.raises(InputError, match=r"^2020/rain\.csv: the file is empty"):
        read(sorted(tmp_path.glob("*/rain.csv")))


def test_other_archives_are_to_be_unpacked(tmp_path):
    (tmp_path / "rain.bz2").write_bytes(bz2.compress(b"date,rain\n2019-01-01,1\n"))
    with pytest.raises(InputError, match="Unpack it first"):
        read(tmp_path / "rain.bz2")
