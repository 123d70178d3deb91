"""Marks, codes, units and dates that other tools misread."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hyeto.core.errors import InputError
from hyeto.records import limits
from hyeto.records.reader import read
from hyeto.records.tables.units import unit_in

NAN = np.nan


def table(*cells, header="date;rain_mm"):
    dates = pd.date_range("2020-01-01", periods=len(cells))
    return [header, *(f"{date:%F};{cell}" for date, cell in zip(dates, cells, strict=True))]


@pytest.mark.parametrize(
    ("cell", "depth"),
    [
        *[(trace, 0) for trace in ["T", "Trace", "tr", "Ip", "<0.1", "-0.001"]],
        *[(gap, NAN) for gap in ["", "NA", "n/a", "---", "-", "M", "#N/A", "***", "nan"]],
        *[(cell, 12.5) for cell in ["12,5", "12.5*", "12.5 mm", "1.25e1", " 12.5", "12.5E"]],
        ("1,012.5", 1012.5),
        ("99.9", 99.9),
    ],
)
def test_cell(read_text, cell, depth):
    record = read_text(*table(0.5, cell, 2))
    np.testing.assert_array_equal(record.values(), [0.5, depth, 2])
    assert record.findings == ()


@pytest.mark.parametrize("cell", [-999, -9999, -99.9, -99, 9999, 999.9, 99999, 1e20, -32768])
def test_a_sentinel_is_a_gap_with_a_finding(read_text, cell):
    record = read_text(*table(1, *[cell] * 5, 2))
    np.testing.assert_array_equal(record.values(), [1, *[NAN] * 5, 2])
    (finding,) = record.findings
    assert (finding.first.day, finding.last.day) == (2, 6)
    assert "missing-value code" in finding.finding


@pytest.mark.parametrize("cell", ["-3.2", "2500", "inf", "about 3"])
def test_a_rare_bad_value_is_dropped_and_named(read_text, cell):
    record = read_text(*table(1, cell, 1800))
    np.testing.assert_array_equal(record.values(), [1, NAN, 1800])
    assert "line 3" in record.notes[0]
    assert cell in record.findings[0].finding


@pytest.mark.parametrize("cell", ["-1", "broken"])
def test_a_common_bad_value_asks_for_missing(read_text, cell):
    lines = table(1, *[cell] * 5, 2)
    with pytest.raises(InputError, match=f"gauge.csv, line 3: .*--missing={cell}"):
        read_text(*lines)
    assert np.isnan(read_text(*lines, missing=cell).values()).sum() == 5


@pytest.mark.parametrize(("mark", "depths"), [("0.0", [NAN, NAN, 1]), ("T", [0, NAN, 1])])
def test_a_mark_for_a_gap_is_a_number_or_a_word(read_text, mark, depths):
    cells = ["0", "T" if mark == "T" else "0.00", 1]
    np.testing.assert_array_equal(read_text(*table(*cells), missing=mark).values(), depths)


def test_a_pressure_of_999_is_kept_and_a_temperature_is_not(read_text):
    cells = ["0;999.9;3", "1;1003.1;999.9", "2;-9999;4", "0;997.0;-99"]
    record = read_text(*table(*cells, header="date;rain_mm;pressure;tmax"))
    np.testing.assert_array_equal(record.values("pressure"), [999.9, 1003.1, NAN, 997])
    np.testing.assert_array_equal(record.values("tmax"), [3, NAN, 4, NAN])


@pytest.mark.parametrize(
    ("text", "mm", "per_s"),
    [
        ("Rain in mm", 1, None),
        ("rainMM", 1, None),
        ("Lluvia (milímetros)", 1, None),
        ("Rain, in (LGR S/N: 1)", 25.4, None),
        ("rain_in", 25.4, None),
        ("Rain (in.)", 25.4, None),
        ("dailyrainin", 25.4, None),
        ("HPCP (hundredths of an inch)", 0.254, None),
        ("rain_tenths_mm", 0.1, None),
        ("RR [1/10 mm]", 0.1, None),
        ("rain_0.1mm", 0.1, None),
        ("rain (mm/10min)", 1, None),
        ("rain_cm", 10, None),
        ("tp (m)", 1000, None),
        ("kg m-2 s-1", 1, 1),
        ("kg m⁻² s⁻¹", 1, 1),
        ("kg/m2/s", 1, 1),
        ("kg m**-2 s**-1", 1, 1),
        ("mm d-1", 1, 86400),
        ("in/hr", 25.4, 3600),
        ("mm/month", 1, None),
    ],
)
def test_unit(text, mm, per_s):
    assert unit_in(text)[1:] == (mm, per_s)


@pytest.mark.parametrize("text", ["rain in London", "dd/mm/yyyy", "summer", "rain", "Tmin"])
def test_no_unit(text):
    assert unit_in(text) is None


@pytest.mark.parametrize(("scale", "places", "unit"), [(1 / 25.4, 2, "in"), (10, 0, "0.1mm")])
def test_other_units_are_not_assumed_to_be_mm(days, scale, places, unit):
    rain = (days * scale).round(places)
    with pytest.raises(InputError, match=f"--units {unit}"):
        read(rain)
    mm = 25.4 if unit == "in" else 0.1
    np.testing.assert_allclose(read(rain, units=unit).values(), rain * mm)
    np.testing.assert_array_equal(read(rain, units="mm").values(), rain)
    assert "mm was assumed" in read(days).notes[0]


@pytest.mark.parametrize(
    ("title", "mm"),
    [
        ("Rainfall from a 5 inch gauge", 1),
        ("Rain gauge 30 cm above the ground", 1),
        ("Rainfall, to the nearest 0.1 mm", 1),
        ("Rain gauge, with peak intensity in mm/h", 1),
        ("Rainfall in cm, from a 127 mm gauge", 10),
        ("Rainfall 2020 (inches)", 25.4),
    ],
)
def test_a_length_in_the_title_is_not_the_unit(read_text, title, mm):
    record = read_text(title, *table(1.5, 0, header="date;rain"))
    np.testing.assert_allclose(record.values(), [1.5 * mm, 0])
    assert "--units" in record.notes[0]


def test_a_wet_gauge_s_whole_numbers_are_mm(days):
    assert read((days * 4).round()).data.attrs["unit"] == "mm (assumed)"


@pytest.mark.parametrize("most", [50, 100, 300])
def test_simulated_whole_numbers_are_mm(days, most):
    rain = days * 0 + np.random.default_rng(0).integers(0, most, len(days))
    np.testing.assert_array_equal(read(rain).values(), rain)


def test_many_different_negatives_are_not_a_code(read_text):
    with pytest.raises(InputError, match="anomalies") as error:
        read_text(*table(1, -2.5, -1.25, -3.1, -0.7, -4.2, 2))
    assert "--missing" not in str(error.value)
    with pytest.raises(InputError, match="--missing=-7;"):
        read_text(*table(1, -2, -7, -7, -7, -7, 2))


def test_columns_named_as_rain_are_told_how_to_be_a_network(read_text):
    with pytest.raises(InputError, match=r"'rain_A', 'rain_B' .* network, .*'Kew \(mm\)'"):
        read_text(*table("1;2", "0;0", header="date;rain_A;rain_B"))
    assert len(read_text(*table("1;2", "0;0", header="date;Kew (mm);Ely (mm)")).stations) == 2


@pytest.mark.parametrize(
    ("name", "period"), [("Cumulative rain (mm)", "Y"), ("Rain so far", "M"), ("Sum", "M")]
)
def test_a_running_total_beside_the_rain_is_left_out(days, assert_rain, name, period):
    total = days.groupby(days.index.to_period(period)).cumsum()
    record = read(days.to_frame("Rain (mm)").assign(**{name: total}))
    assert_rain(record, days)
    assert not record.predictors
    assert f"{name!r} is a running total" in record.notes[0]


def test_day_and_month_are_never_guessed(read_text):
    lines = ["date,rain_mm", "01/02/2020,1", "02/02/2020,2", "03/02/2020,0"]
    with pytest.raises(InputError, match=r"line 2: .*--date-format"):
        read_text(*lines)
    assert read_text(*lines, date_format="%d/%m/%Y").step == "day"
    assert read_text(*lines, date_format="%m/%d/%Y").step == "month"
    assert read_text("Date (dd/mm/yyyy),rain", *lines[1:]).step == "day"


@pytest.mark.parametrize("date_format", [None, "%m/%d/%y"])
def test_two_digit_years_run_on_across_centuries(read_text, date_format):
    dates = pd.date_range("1905-01-01", "2015-12-31", freq="ME")
    record = read_text("date,rain_mm", *dates.strftime("%m/%d/%y,5"), date_format=date_format)
    assert (record.dates[0].year, record.dates[-1].year) == (1905, 2015)


def test_absent_dates_are_gaps(read_text):
    record = read_text("date,rain_mm", "2020-02-27,1", "2020-02-28,2", "2020-03-02,3")
    np.testing.assert_array_equal(record.values(), [1, 2, NAN, NAN, 3])


def test_a_date_that_does_not_exist_is_dropped(read_text):
    record = read_text("date,rain_mm", "2019-02-28,1", "2019-02-29,7", "2019-03-01,3")
    np.testing.assert_array_equal(record.values(), [1, 3])
    assert "does not exist" in record.findings[0].finding


def test_the_later_of_two_values_is_kept_and_both_are_reported(read_text):
    record = read_text(*table(1, 2, 3), "2020-01-02;7", "2020-01-03;3", "2020-01-01;")
    np.testing.assert_array_equal(record.values(), [1, 7, 3])
    assert [(found.first.day, found.finding) for found in record.findings] == [
        (3, "duplicate date with the same value"),
        (2, "duplicate date with different values: 2 and 7 mm"),
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([""], "is empty"),
        (["date,rain"], "no dates with values"),
        ([";2.010;2.011", "Jan;51,8;76,8", "Feb;40,4;42,8"], "no dates with values"),
        (["rain,temp", "1,2", "3,4"], "no date column"),
        (["<html><body>Not found</body></html>"], "no dates with values"),
        (["year,rain", "2019,700", "2020,800"], "no date column"),
        (table(3.5, 4, header="date;temperature"), "--rain"),
        (["Mean temperature", "Year,Jan,Feb,Mar", "2020,4,5,9"], "--rain"),
        (["date,rain", "2019-01-01,700", "2020-01-01,800"], "365 days apart"),
        (table(*range(20, 60), header="date;x"), "--rain"),
        (table("1;2", "0;0", header="date;rain;precip"), "'rain', 'precip' are all named as rain"),
        (table("", "NA", -999), "every rain value is missing"),
        (["date;rain", "2020-01;850", "2020-02;1.234"], "line 3: the point in '1.234'"),
        (table("1,234", 5), "line 2: the comma in '1,234'"),
        (["date,rain", "2020-01-01,0", "2020-01-02,1,5"], "line 3: there are more values"),
        (["date,rain", "2020-01-01,1,5", "2020-01-02,0"], "line 2: there are more values"),
        (["date,rain", "2020-01-01,0", "2020-31-01,1", "2020-01-03,1"], "line 3: '2020-31-01'"),
        (["date,rain", "2020-0l-01,5", "2020-01-02,1", "2020-01-03,1"], "line 2: '2020-0l-01'"),
        (["date,rain", "13/01/2020,0", "01/14/2020,1", "15/01/2020,1"], "line 3: .* orders"),
        ([*table(1, 2), "9999-01-01;3"], "line 4: the date '9999-01-01'"),
        ([*table(*range(9)), "2202-01-10;3"], "line 11: .* years from the rest"),
        ([*table(1, '"2', 3, 4)], "line 3: a quotation mark"),
        ([*table(1, 2), "rain_mm;date", "3;2020-01-03"], "line 4: a second header"),
        (["date,rain", *pd.date_range("2020", periods=9, freq="W").strftime("%F,1")], "7 days"),
        (
            [*table(*range(30)), *table(*range(1, 31))[1:]],
            "appear again with other rain .30 in all",
        ),
    ],
)
def test_bad_file_gets_one_message(read_text, lines, message):
    with pytest.raises(InputError, match=f"gauge.csv.*{message}"):
        read_text(*lines)


@pytest.mark.parametrize(
    "content", [b"PK\x03\x04junk", b"\x1f\x8bjunk", b"PAR1junk", b"CDF\x01junk", bytes(range(256))]
)
def test_damaged_file(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    for path in (tmp_path / "a", tmp_path / "absent", tmp_path):
        with pytest.raises(InputError, match=path.name):
            read(path)


def test_size_limits(tmp_path, monkeypatch, days):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    (tmp_path / "a.csv").write_bytes(b"0" * 6000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"0" * 6000))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="larger than the limit"):
            read(path)
    monkeypatch.undo()
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="cell XFD1000000"):
        read(tmp_path / "a.xlsx")
    monkeypatch.setattr(limits, "MAX_VALUES", 500)
    with pytest.raises(InputError, match="731 values"):
        read(days)
