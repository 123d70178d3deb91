"""One record, written as different people and programs write it."""

import gzip
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyeto.core.errors import InputError
from hyeto.records.reader import read

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


def rows(series, form):
    """Write each step with a form, in which d is the date and r, c, t are the rain's spellings."""
    return [
        form.format(d=date, r=rain, c=str(rain).replace(".", ","), t=round(rain * 10), n=number)
        for number, (date, rain) in enumerate(series.items(), start=1)
    ]


DAILY = [
    ("date,rain_mm", "{d:%Y-%m-%d},{r}"),
    ("Fecha;Precipitación (mm);Observaciones", "{d:%d/%m/%Y};{c};"),
    ("Data\tChuva (mm)", "{d:%d.%m.%Y}\t{c}"),
    ("Jour|Précipitations (l/m²)", "{d:%d-%m-%y}|{r}"),
    ("Datum;Niederschlagshöhe [mm];Niederschlagsform", "{d:%d.%m.%Y};{c};6"),
    ("jaar,maand,dag,neerslag (0.1 mm)", "{d.year},{d.month},{d.day},{t}"),
    ("Año;Mes;Día;Lluvia", "{d.year};{d:%b};{d.day};{c}"),
    ("Year,Month,Date,Rainfall (tenths of mm)", "{d.year},{d:%B},{d.day},{t}"),
    ("year,yday,prcp (mm/day),tmax (deg c)", "{d.year}.0,{d.day_of_year}.0,{r},3"),
    ("YYYY MM DD RR", "{d:%Y %m %d} {r}"),
    ("Date   Daily rain (mm)", "{d:%Y/%m/%d}   {r}"),
    ("date rain", "{d:%Y-%m-%d} {c}"),
    ("Date,Rain", '"{d:%A, %B %d, %Y}",{r}'),
    ("Date,Rain", '{d:%d-%b-%y},"{c}"'),
    ("Date,Rain", "{d.month}/{d.day}/{d:%y} 9:00 AM,{r} mm"),
    ("Date,Rain", "{d:%y%m%d},{r}", {"date_format": "%y%m%d"}),
    ("Date,Rain", "{d:%d%m%Y},{r}", {"date_format": "DDMMYYYY"}),
    ("Date,Rain", "{d:%y-%m-%d},{r}"),
    ("Date,Rain", "{d:%Y%j},{r}"),
    ("Date,Rain", "{d:%Y-%m-%d}T00:00:00+10:00,{r}"),
    ("Date,Time,Rain", "{d:%Y-%m-%d},09:00,{r}"),
    ("Date,Day,mm", "{d:%Y-%m-%d},{d:%a},{r}"),
    ("Date,Rain gauge (mm)", "{d:%F},{r}"),
    ("Date,Rain - mm,High Rain Rate - mm/h", "{d:%F},{r},3"),
    ("name,datetime,precip,precipprob,precipcover,preciptype", "Bath,{d:%F},{r},100,4.2,rain"),
    ("wann,wieviel", "{d:%d%m%Y},{r}", {"date": "wann", "date_format": "%d%m%Y"}),
    ("date        snow  rain  flag\n              cm    mm", "{d:%F}     0 {r:5}     Y"),
    ("         PRECIP  EVAP\n FECHA   (0.1mm)  (MM)", "{d:%d/%m/%Y}  {t}  3.2"),
    (",Evaporation,Rain\nDate,mm,0.1 mm", "{d:%F},3.2,{t}"),
    ("Data;Pioggia;Tmax;Tmin", "{d:%d/%m/%Y};{c};5,0;-0,5"),
    ("Anno;Mese;Giorno;Precipitazione;Tmax", "{d.year};{d.month};{d.day};{c};5,0"),
    ("Rain at the farm\n", "{d:%d %b %Y}: {r} mm"),
    ("Date: Rain", "{d:%B %d, %Y}: {r}"),
    ("Date,Heathrow", "{d:%Y%m%d},{r}"),
    ("Rain (mm),Date", "{r},{d:%d/%m/%Y}"),
    (",0", "{d:%Y-%m-%d},{r}"),
    ('"date" "rain"', '"{n}" "{d:%Y-%m-%d}" {r}'),
    ("日期,降水量", "{d.year}年{d.month}月{d.day}日,{r}"),
    ("Дата;Осадки", "{d:%d.%m.%Y};{c}"),
    ("", "{d:%Y-%m-%d},{r}"),
    ("", "{d:%Y %m %d} {r}"),
    ("| Date | Rain |\n|---|---|", "| {d:%Y-%m-%d} | {r} |"),
    ("Farm diary\nDate:,2021-02-03\n\nDay,Rain,Tmax\n,0.1 mm,°C", "{d:%d %b %Y},{t},20"),
    ("Daily rain in tenths of mm\n# date, value", "{d:%Y-%m-%d}, {t}"),
    ("system:index,date,precipitation,.geo", '{d:%Y%m%d},{d:%Y-%m-%d},{r},"{{""a"":[1,2]}}"'),
    ("system:time_start,precipitation", '"{d:%b} {d.day}, {d.year}",{r}'),
    ("Datum,Uhrzeit,Stationsname,Wert,Einheit", "{d:%d.%m.%Y},07:00,Ort,{t},1/10 mm"),
    ("date,ind,maxt,ind,rain,cbl", "{d:%d-%b-%Y},0,9.1,0,{r},1001.2"),
    ("fecha;indicativo;nombre;altitud;tmed;prec", "{d:%Y-%m-%d};3195;MADRID;667;7,2;{c}"),
    ("DATE,PRCP,RAIN,Rain probability,Rain days", "{d:%Y-%m-%d},{r},TRUE,30,1"),
    ("site_id,date,parameter,value", "1,{d:%Y-%m-%d},rain,{r}\n1,{d:%Y-%m-%d},temperature,-3.5"),
    (
        '"TOA5","Farm","CR1000"\n"TIMESTAMP","RECORD","Rain_mm_Tot"\n"TS","RN","mm"\n"","","Tot"',
        '"{d:%Y-%m-%d} 09:00:00",{n},{r}',
    ),
]


@pytest.mark.parametrize("case", DAILY, ids=lambda case: f"{case[0]} {case[1]}")
def test_daily_table(read_text, assert_rain, days, case):
    header, form, *options = case
    record = read_text(header, *rows(days, form), "", "Source: the farm", **dict(*options))
    assert record.step == "day"
    assert_rain(record, days)


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("month,rain", "{d:%Y-%m},{r}"),
        ("date,rain", "{d:%Y%m},{r}"),
        ("date,rain", "{d:%m/%Y},{r}"),
        ("date,rain", "{d:%b-%y},{r}"),
        ("date,rain", "{d:%Y %B},{r}"),
        ("date,rain", "{d:%d/%m/%Y},{r}"),
        ("date,rain", "{d:%m/%d/%Y},{r}"),
        ("date,rain", "{d:%Y-%m}-15,{r}"),
        ("date,rain", "{d:%Y-%m}-{d.days_in_month},{r}"),
        ("Année;Mois;Pluie", "{d.year};{d.month};{c}"),
        ("", "{d.year} {d.month} {r}"),
    ],
)
def test_monthly_table_however_its_months_are_dated(read_text, assert_rain, months, header, form):
    record = read_text(header, *rows(months, form))
    assert record.step == "month"
    assert_rain(record, months)


@pytest.mark.parametrize(
    "header",
    [
        f"Year {MONTHS} Annual",
        f"Station {MONTHS} Total",
        "Año Ene Feb Mar Abr May Jun Jul Ago Sept Oct Nov Dic Anual",
        "An janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc. Total",
        "Jahr Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez Summe",
        "year 1 2 3 4 5 6 7 8 9 10 11 12 sum",
        "",
    ],
)
def test_a_row_per_year(read_text, assert_rain, months, header):
    years = months.groupby(months.index.year)
    lines = [" ".join(map(str, [year, *rain, round(rain.sum())])) for year, rain in years]
    assert_rain(read_text(header, *lines, "Mean" + " 50.0" * 13), months)


def test_water_years_need_both_their_years(read_text, assert_rain, months):
    header, rain = "Year,Oct,Nov,Dec,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep", months[9:21]
    assert_rain(read_text(header, "2019/20," + ",".join(map(str, rain))), rain)
    with pytest.raises(InputError, match="spans two years"):
        read_text(header, "2020," + ",".join(map(str, rain)))


@pytest.mark.parametrize("day", ["{}", "Dia{}", "D{:02}"])
def test_a_row_per_month(read_text, assert_rain, days, day):
    header = ",".join(["Year", "Month", "Total", *map(day.format, range(1, 32))])
    lines = [
        ",".join(map(str, [date.year if date.month == 1 else "", date.month, 9, *rain]))
        for date, rain in days.resample("MS")
    ]
    assert_rain(read_text(header, *lines), days)


def test_months_padded_with_codes(read_text, assert_rain, days):
    header = "Municipios;Postos;Latitude;Longitude;Anos;Meses;Total;"
    rain = days.mask(days > 30)
    lines = [
        ";".join(
            map(str, ["A;B;-7.3;-39.0", date.year, date.month, 9, *[*depths, 888, 888, 888][:31]])
        )
        for date, depths in rain.fillna(999).resample("MS")
    ]
    record = read_text(header + ";".join(f"Dia{day}" for day in range(1, 32)), *lines)
    assert_rain(record, rain)
    assert (record.stations, record.data["latitude"].item()) == (["B"], -7.3)


def calendar(days):
    frame = days.to_frame("rain").assign(Day=days.index.day, month=days.index.month)
    return frame.pivot(index="Day", columns="month", values="rain").set_axis(MONTHS.split(), axis=1)


@pytest.mark.parametrize("aligned", [False, True])
def test_days_down_and_months_across_in_a_block_per_year(read_text, assert_rain, days, aligned):
    lines = []
    for year, rain in days.groupby(days.index.year):
        table = calendar(rain).rename(str)
        table.loc["Total"] = table.sum().round(1)
        table = table.reset_index()
        text = table.to_string(index=False, na_rep="") if aligned else table.to_csv(index=False)
        lines += [f"Rainfall (mm) for {year}", text, ""]
    assert_rain(read_text(*lines), days)


def test_years_across(read_text, assert_rain, days, months):
    by_month = months.groupby([months.index.month, months.index.year]).sum().unstack()
    assert_rain(read_text(by_month.set_axis(MONTHS.split()).to_csv(index_label="Month")), months)
    by_day = days.groupby([days.index.strftime("%d-%b"), days.index.year]).sum().unstack()
    assert_rain(read_text(by_day.to_csv(index_label="Date")), days)


def test_a_gap_in_unaligned_columns_is_refused(read_text):
    with pytest.raises(InputError, match="line 3: there are 2 values for 3 columns"):
        read_text("date rain tmax", "2020-01-01 0 12.5", "2020-01-02 4", "2020-01-03 10.25 3")


@pytest.mark.parametrize("column", ["station", "Estación", "City", "id"])
def test_long_table_of_stations(read_text, days, column):
    lines = rows(days, "007,{d:%F},{r}") + rows(days[5:] + 1, "A,{d:%F},{r}")
    record = read_text(f"{column},date,rain", *lines)
    assert record.stations == ["007", "A"]
    np.testing.assert_allclose(record.select("A").values()[4:], [np.nan, *days[5:] + 1])
    assert read_text(f"{column},date,rain", *lines, station="a").dates[0] == days.index[5]
    with pytest.raises(InputError, match=r"no station 'B'\. Choose from '007', 'A'"):
        read_text(f"{column},date,rain", *lines, station="B")


def test_a_name_typed_in_two_ways_is_one_station_unless_dates_overlap(read_text):
    lines = ["station,date,rain", "LA  PAZ.,2020-01-01,1", "La Paz,2020-01-02,2", ",2020-01-03,3"]
    assert read_text(*lines).stations == ["La Paz"]
    assert read_text(*lines[::2], "la paz,2020-01-02,5").stations == ["La Paz", "la paz"]


def test_thirty_one_gauges_are_not_the_days_of_a_month(read_text, months):
    table = pd.DataFrame({f"G{number}": months + number / 10 for number in range(1, 32)})
    assert len(read_text(table.to_csv(index_label="date")).stations) == 31


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read_text, days, encoding):
    lines = rows(days, "Peñíscola;{d:%F};{c}")
    record = read_text("Estação;Data;Precipitação", *lines, encoding=encoding)
    assert record.stations == ["Peñíscola"]


def test_a_few_symbols_among_numbers_stay_utf8(read_text, days):
    record = read_text("date,rain,tmin", *rows(days, "{d:%F},{r},\N{MINUS SIGN}1.5"))
    assert set(record.values("tmin")) == {-1.5}


def test_containers(tmp_path, assert_rain, days):
    frame = days.rename("rain").rename_axis("date").reset_index()
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(frame.to_csv(index=False).encode()))
    frame.to_parquet(tmp_path / "a.parquet")
    frame.set_index("date").to_xarray().to_netcdf(tmp_path / "a.nc")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("readme.txt", "Daily rain since 2019.")
        archive.writestr("history.txt", "from_date;height\n20190101;12\n20200101;14")
        archive.writestr("data/a.csv", frame.to_csv(index=False))
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Notes": ["Read at nine"]}).to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Daily", startrow=2, startcol=1, index=False)
        pd.DataFrame({"Year": [2019], "Rain": [9]}).to_excel(book, sheet_name="Annual")
        frame.resample("MS", on="date").sum().to_excel(book, sheet_name="Monthly")
    for path in tmp_path.iterdir():
        record = read(path)
        assert_rain(record, days)
        assert (record.stations, record.sources) == (["a"], (path,))


def test_dates_that_a_spreadsheet_half_converted(tmp_path, assert_rain, days):
    dates = [
        date.replace(month=date.day, day=date.month) if date.day <= 12 else f"{date:%d/%m/%Y}"
        for date in days.index
    ]
    days.set_axis(dates).rename("Rain").to_excel(tmp_path / "farm.xlsx", index_label="Date")
    assert_rain(read(tmp_path / "farm.xlsx"), days)


def test_a_sheet_per_gauge(tmp_path, days):
    with pd.ExcelWriter(tmp_path / "farm.xlsx") as book:
        for name, rain in {"North": days, "South": days * 2}.items():
            rain.rename("Rain").to_excel(book, sheet_name=name, index_label="Date")
    assert read(tmp_path / "farm.xlsx").stations == ["North", "South"]


def test_a_sheet_per_year(tmp_path, assert_rain, days):
    with pd.ExcelWriter(tmp_path / "farm.xlsx") as book:
        for year, rain in days.groupby(days.index.year):
            calendar(rain).to_excel(book, sheet_name=str(year))
    record = read(tmp_path / "farm.xlsx")
    assert_rain(record, days)
    assert record.stations == ["farm"]


@given(
    rain=st.lists(st.one_of(st.none(), st.integers(0, 900)), min_size=40, max_size=60),
    start=st.dates(pd.Timestamp("1800").date(), pd.Timestamp("2100").date()),
    form=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y%m%d"]),
    marks=st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("|", ".")]),
    gap=st.sampled_from(["", "NA", "-999", "---", "null"]),
    seed=st.integers(0, 9),
)
def test_any_spelling_and_row_order_give_the_same_rain(
    tmp_path_factory, rain, start, form, marks, gap, seed
):
    dates = pd.date_range(start, periods=len(rain) + 1, name="date")
    series = pd.Series([5, *rain], dates, float, "rain_mm") / 10
    path = tmp_path_factory.mktemp("spelling") / "gauge.txt"
    shuffled = series.sample(frac=1, random_state=seed)
    shuffled.to_csv(path, sep=marks[0], decimal=marks[1], date_format=form, na_rep=gap)
    record = read(path, blank="missing")
    assert record.dates.equals(dates)
    np.testing.assert_array_equal(record.values(), series)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Year,Month,Rain (mm),Days", "{d.year},{d.month},{r},{n}"),
        ("Jahr,Monat,Tag,Regen", "{d.year},{d.month},{n},{r}"),
        ("Date,Rain (mm),Days", "{d:%Y-%m},{r},{n}"),
        ("Station,Year,Month,Rain,Days", "A,{d:%Y,%m},{r},{n}\nB,{d:%Y,%m},{r},{n}"),
    ],
)
def test_a_count_of_rain_days_is_not_the_day(read_text, assert_rain, months, header, row):
    rows = [row.format(d=d, r=r, n=int(r) % 25) for d, r in months.items()]
    options = {"station": "A"} if "Station" in header else {}
    assert_rain(read_text(header, *rows, **options), months)


@pytest.mark.parametrize("corner", [None, "date"])
@pytest.mark.parametrize(
    ("down", "across"),
    [
        ("%b", "%Y"),
        ("%m", "%Y"),
        ("%b", "%Y.0"),
        ("%Y", "%b"),
        ("%Y", "%m"),
        ("%d-%b", "%Y"),
        ("%j", "%Y"),
        ("%Y-%m", "%d"),
    ],
)
def test_a_pivot_needs_no_name_in_its_corner(
    read_text, assert_rain, days, months, down, across, corner
):
    rain = days if re.search("[dj]", down + across) else months
    keys = [rain.index.strftime(part).str.lstrip("0") for part in (down, across)]
    pivot = rain.set_axis(keys).unstack().reindex(columns=keys[1].unique(), index=keys[0].unique())
    assert_rain(read_text(pivot.to_csv(index_label=corner)), rain)


def test_a_pivot_may_start_in_the_second_column(read_text):
    record = read_text(",,2019,2020", ",Jan,51.8,76.8", ",Feb,100.4,42.8")
    assert record.values()[[0, 1, 12, 13]].tolist() == [51.8, 100.4, 76.8, 42.8]


def test_days_down_and_gauges_across_need_no_name_in_the_corner(read_text, assert_rain, days):
    year = days["2019"]
    pivot = year.set_axis([year.index.day, year.index.month]).unstack()
    pivot.columns = year.index.strftime("%b").unique()
    assert_rain(read_text("Rain in 2019", pivot.to_csv()), year)
    network = days.to_frame("Kew").assign(Ely=days * 2)
    assert_rain(read_text(network.to_csv(), station="Kew"), days)
