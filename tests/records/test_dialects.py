"""A few rows in each format that has no real sample among the test data."""

import subprocess
import sys

import numpy as np
import pytest

from hyeto.records.tables import dialects
from hyeto.records.tables.dialects import DIALECTS, Dialect

NAN = np.nan
SAMPLES = {
    "ghcn-dly": (
        "USC00000001202001PRCP   12  7    0T 7  500 X7" + "-9999   " * 28,
        [1.2, 0, *[NAN] * 29],
    ),
    "ghcn-csv": (
        "USC00000001,20200101,PRCP,12,,,7,0700\nUSC00000001,20200101,TMAX,-50,,,7,0700\n"
        "USC00000001,20200102,PRCP,900,,O,7,0700\nUSC00000001,20200103,PRCP,0,T,,7,0700",
        [1.2, NAN, 0],
    ),
    "noaa": (
        '"STATION","DATE","NAME","PRCP","PRCP_ATTRIBUTES"\n"US1","2020-01-01","A,B","   12",",,7"'
        '\n"US1","2020-01-02","A,B","  900",",O,7,0700"\n"US1","2020-01-03","A,B","    0","T,,7"',
        [1.2, NAN, 0],
    ),
    "noaa-gsod": (
        "STATION,DATE,NAME,TEMP,PRCP,PRCP_ATTRIBUTES,FRSHTT\n01001,2020-01-01,A,30.1,0.10,G,010000\n"
        "01001,2020-01-02,A,30.2,99.99,,000000\n01001,2020-01-03,A,30.3,0.00,I,000000",
        [2.54, NAN, NAN],
    ),
    "ecad": (
        "STAID, SOUID, DATE, RR, Q_RR\n1,2,20200101,12,0\n1,2,20200102,900,1\n1,3,20200103,0,0",
        [1.2, NAN, 0],
    ),
    "knmi": (
        "# STN,YYYYMMDD,HH,T,RH\n"
        + "\n".join(f"260,20200101,{h},5,{h % 3 - 1}" for h in range(1, 25)),
        [0.8],
    ),
    "dwd": (
        "STATIONS_ID;MESS_DATUM_BEGINN;MESS_DATUM_ENDE;QN_6;MO_RR;MX_RS;eor\n"
        "44;20200101;20200131;9;31.5;9.0;eor\n44;20200201;20200229;9;-999;-999;eor",
        [31.5, NAN],
    ),
    "eccc": (
        "Climate ID,Date/Time,Total Rain (mm),Total Precip (mm),Total Precip Flag\n"
        "1,2020-01-01,1,3,\n1,2020-01-02,0,0,C\n1,2020-01-03,9,9,A\n1,2020-01-04,0,0,T",
        [3, NAN, NAN, 0],
    ),
    "inmet": (
        "REGIAO:;CO\nESTACAO:;BRASILIA\nLATITUDE:;-15,78\n"
        "Data;Hora UTC;PRECIPITAÇÃO TOTAL, HORÁRIO (mm);UMIDADE (%);\n"
        + "\n".join(f"2020/01/01;{h:02}00 UTC;{',2' if h % 2 else 0};80;" for h in range(1, 25)),
        [2.4],
    ),
    "meteo-france": (
        "NUM_POSTE;NOM_USUEL;LAT;LON;ALTI;AAAAMMJJ;RR;QRR;TN;DRR\n"
        "01014002;ARBENT;46.2;5.6;534;20200101;1.2;1;3.0;60\n"
        "01014002;ARBENT;46.2;5.6;534;20200102;;;3.0;",
        [1.2, NAN],
    ),
    "meteoswiss": (
        "station_abbr;reference_timestamp;tre200d0;rre150d0;rka150d0\n"
        "BER;01.01.2020 00:00;1.0;1.2;2\nBER;02.01.2020 00:00;2.0;0;0",
        [1.2, 0],
    ),
    "smhi": (
        "Stationsnamn;Stationsnummer\nKramfors;127560\n\n"
        "Tidsperiod (fr.o.m);Tidsperiod (t.o.m);Höjd\n"
        "1951-01-01 00:00:00;1993-02-28 23:59:59;87.0\n\n"
        "Från Datum Tid (UTC);Till Datum Tid (UTC);Representativt dygn;"
        "Nederbördsmängd;Kvalitet;;Tid:\n"
        "2020-01-01 06:00:01;2020-01-02 06:00:00;2020-01-01;2.0;G;;Kontrollerade data\n"
        "2020-01-02 06:00:01;2020-01-03 06:00:00;2020-01-02;0.0;G",
        [2, 0],
    ),
    "fmi": (
        "Observation station,Year,Month,Day,Time [Local time],Precipitation amount [mm]\n"
        "Oulu,2020,1,1,02:00,-1\nOulu,2020,1,2,02:00,2\nOulu,2020,1,3,02:00,-",
        [0, 2, NAN],
    ),
    "cocorahs": (
        "ObservationDate,ObservationTime,EntryDateTime,StationNumber,TotalPrecipAmt,NewSnowDepth\n"
        "2020-01-01, 07:00 AM, 2020-01-03 08:10 AM, CO-1, 0.10, NA\n"
        "2020-01-02, 07:00 AM, 2020-01-03 08:11 AM, CO-1, T, NA",
        [2.54, 0],
    ),
    "power": (
        "-BEGIN HEADER-\nNASA/POWER Monthly and Annual\nT2M  Temperature (C)\n"
        "PRECTOTCORR  Precipitation Corrected (mm/day)\n-END HEADER-\n"
        "PARAMETER,YEAR,JAN,FEB,MAR,APR,MAY,JUN,JUL,AUG,SEP,OCT,NOV,DEC,ANN\n"
        f"PRECTOTCORR,2020{',1.0' * 13}\nT2M,2020{',20.5' * 13}",
        [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31],
    ),
    "open-meteo": (
        "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n"
        "52.5,13.4,38.0,3600,Europe/Berlin,GMT+1\n\n"
        "time,rain_sum (inch),precipitation_sum (inch),precipitation_hours (h)\n"
        "2020-01-01,0.000,0.100,2.0\n2020-01-02,0.000,0.000,0.0",
        [2.54, 0],
    ),
    "meteostat": (
        "2020-01-01,3.1,-1.0,5.0,1.2,,210,9.4,,1021.3,60\n2020-01-02,3.1,1.0,5.0,,,,,,,",
        [1.2, NAN],
    ),
    "era5": (
        "valid_time,t2m,tp,latitude,longitude\n"
        + "\n".join(f"2020-01-01 {h:02}:00:00,280,{h % 2}e-4,50,8" for h in range(1, 24))
        + "\n2020-01-02 00:00:00,280,-1e-9,50,8",
        [1.2],
    ),
    "hyeto": (
        "station,date,rain_mm,Total Rain (mm)\nA,2020-01-01,3.0,1.0\nA,2020-01-02,,",
        [3, NAN],
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(read_text, name):
    text, rain = SAMPLES[name]
    record = read_text(text)
    assert record.data.attrs["dialect"] == name
    assert record.dates[0].isoformat() == "2020-01-01T00:00:00"
    np.testing.assert_allclose(record.values(), rain)


def test_noaa_decimals_are_not_tenths_once_a_spreadsheet_has_saved_them(read_text):
    record = read_text("STATION;NAME;DATE;PRCP", "US1;A;2020-01-01;1,2", "US1;A;2020-01-02;3")
    np.testing.assert_array_equal(record.values(), [1.2, 3])


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_a_new_dialect_is_one_entry(read_text, monkeypatch, separator):
    new = Dialect(
        "new",
        line=r"XX\d\W\d{8}\W",
        names=("station", "date", "SRA", "WSRA"),
        rain=("SRA",),
        unit="0.1 mm",
        missing=(5555,),
        flag="W{}",
        failed="8",
    )
    monkeypatch.setattr(dialects, "DIALECTS", (*DIALECTS, new))
    lines = ["XX1,20200101,15,0", "XX1,20200102,5555,0", "XX1,20200103,7,8"]
    record = read_text(*(line.replace(",", separator) for line in lines))
    np.testing.assert_array_equal(record.values(), [1.5, NAN, NAN])
    assert (record.stations, record.predictors) == (["XX1"], [])


def test_a_failed_check_is_a_finding(read_text):
    (finding,) = read_text(SAMPLES["ecad"][0]).findings
    assert (finding.first.day, finding.last.day) == (2, 2)
    assert "900 failed" in finding.finding


def test_formats_are_listed_without_pandas():
    code = "import sys, hyeto.records.formats as f; print(*f.FORMATS, 'pandas' in sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert words[-1] == "False"
    assert {dialect.name for dialect in DIALECTS} <= set(words)
