"""What each agency's export leaves unsaid. The table reader does the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    """An export format. Columns, titles, lines and flags are regular expressions.

    A table is of this dialect when it has all the `columns`, and the text above its header holds
    `title`. A file with no header is recognised by its first `line`, and gets `names`, and
    `widths` if it has no separators. Columns are matched whole, in any letter case. The
    first dialect that fits is taken.
    """

    name: str = "table"
    summary: str = ""
    columns: tuple[str, ...] = ()
    title: str = ""
    line: str | None = None
    names: tuple[str, ...] = ()
    widths: tuple[int, ...] = ()
    rain: tuple[str, ...] = ()  # The first that is present is taken.
    date: str | None = None
    date_order: str | None = None  # "dmy" or "mdy", for dates that do not show it.
    station: str | None = None  # Finds the name above the header.
    ignore: str = ""  # Numbers that are not weather.
    unit: str | None = None
    unit_if_whole: str | None = None  # The unit when no value has decimals.
    trace: float | None = None  # The code for a trace.
    missing: tuple[float, ...] = ()  # Codes for a gap that could pass for rain.
    flag: str | None = None  # The rain's flag column; {} stands for the rain column.
    failed: str | None = None  # Flags that void a value.
    accumulated: str | None = None  # Flags of a total since the last value.
    day_ends: str | None = None  # As "09:00 UTC on the date", or "on the next day".
    utc: bool = False  # Times that state no zone are in UTC.
    stamped: str = "end"  # The end of an hourly reading that its time marks.
    revised: bool = False  # Dates come again with checked values.

    def ignored(self, names: Sequence[str]) -> list[str]:
        """Return the columns that are not weather, the rain's flags among them."""
        flags = [self.flag.format(f"(?:{rain})") for rain in self.rain if self.flag]
        return matching("|".join([self.ignore, *flags]), names)


_GHCN_CODES = r"W[TV]\d\d|MD..|DA(PR|SF|EV|WM|TN|TX)|DWPR|FMTM|PGTM"
_ECCC_RAIN = r"(Total Precip|Pr.cip. tot.) \(mm\)|TOTAL_PRECIPITATION"
_DLY_DAYS = [f"day{day}{part}" for day in range(1, 32) for part in ("", " m", " flag", " s")]

DIALECTS = (
    Dialect(
        "bom",
        "Australia's Bureau of Meteorology: daily and monthly rainfall.",
        columns=("Product code", ".*station number", "Year"),
        unit="mm",
        day_ends="09:00 local time on the date",
    ),
    Dialect(
        "ghcn-dly",
        "NOAA's GHCN-Daily station files (.dly).",
        line=r"[A-Z]{2}[\w-]{9}\d{6}[A-Z][A-Z\d]{3}[ \d-]{5}",
        names=("station", "year", "month", "element", *_DLY_DAYS),
        widths=(11, 4, 2, 4, *(5, 1, 1, 1) * 31),
        rain=("PRCP",),
        ignore=_GHCN_CODES,
        unit="0.1 mm",
        flag="{} flag",
        failed="[A-Z]",
    ),
    Dialect(
        "ghcn-csv",
        "NOAA's GHCN-Daily by station or by year, a row per element.",
        columns=("ID", "ELEMENT", "DATA_VALUE", "Q_FLAG"),
        line=r"[A-Z]{2}[\w-]{9},\d{8},[A-Z][A-Z\d]{3},",
        names=("station", "date", "element", "value", "m_flag", "q_flag", "s_flag", "obs_time"),
        rain=("PRCP",),
        ignore=f"{_GHCN_CODES}|obs_time",
        unit="0.1 mm",
        flag="q_flag",
        failed="[A-Z]",
    ),
    Dialect(
        "noaa-gsod",
        "NOAA's Global Summary of the Day.",
        columns=("PRCP", "FRSHTT"),
        rain=("PRCP",),
        ignore="FRSHTT",
        unit="in",
        missing=(99.99,),
        flag="PRCP_ATTRIBUTES",
        failed="[HI]",
        day_ends="24:00 UTC",
    ),
    Dialect(
        "noaa",
        "NOAA's Climate Data Online: daily and monthly summaries.",
        columns=("(?-i:STATION)", "(STATION_)?NAME|PRCP_ATTRIBUTES", "(?-i:DATE)", "(?-i:PRCP)"),
        rain=("PRCP",),
        ignore=f"{_GHCN_CODES}|DY..",
        unit_if_whole="0.1 mm",
        flag="PRCP_ATTRIBUTES",
        failed=r"[A-Z]?,[A-Z],\w.*",
    ),
    Dialect(
        "ecad",
        "European Climate Assessment & Dataset.",
        columns=("DATE", "RR", "Q_RR"),
        rain=("RR",),
        station=r"series of station (.+?) \(STAID",
        unit="0.1 mm",
        flag="Q_RR",
        failed="[1-9]",
    ),
    Dialect(
        "knmi-gauge",
        "KNMI (Netherlands): manual rain gauges.",
        columns=("STN", "YYYYMMDD", "RD"),
        rain=("RD",),
        ignore="SX",
        unit="0.1 mm",
        day_ends="08:00 UTC on the date",
    ),
    Dialect(
        "knmi",
        "KNMI (Netherlands): daily and hourly weather stations.",
        columns=("STN", "YYYYMMDD", "RH"),
        rain=("RH",),
        ignore=r"\w{2,4}H|WW|IX|[MRSOY]",
        unit="0.1 mm",
        trace=-1,
        day_ends="24:00 UTC",
        utc=True,
    ),
    Dialect(
        "dwd",
        "Deutscher Wetterdienst: 10-minute, hourly, daily and monthly products.",
        columns=("STATIONS_ID", "MESS_DATUM(_BEGINN)?"),
        rain=("RSK", "RS", "R1", "RWS_10", "MO_RR"),
        ignore=r"RSK?F|WRTR|\w+_IND|MESS_DATUM_ENDE|eor",
        unit="mm",
        day_ends="05:50 UTC on the next day",
        utc=True,
    ),
    Dialect(
        "eccc",
        "Environment and Climate Change Canada: daily and monthly data.",
        columns=("Date/Time|Date/Heure|LOCAL_DATE", _ECCC_RAIN),
        rain=(_ECCC_RAIN,),
        unit="mm",
        flag="Total Precip Flag|Pr.cip. tot. Indicateur|{}_FLAG",
        failed="[CLMI^]",
        accumulated="[AF]",
        day_ends="06:00 UTC on the next day",
    ),
    Dialect(
        "met-office",
        "UK Met Office: historic station data.",
        columns=("yyyy", "mm", "af", "rain"),
        station=r"\A(.+)\n+Location",
        unit="mm",
    ),
    Dialect(
        "midas",
        "UK Met Office: MIDAS Open daily and hourly rain.",
        columns=("ob_date|ob_end_time", "prcp_amt"),
        rain=("prcp_amt",),
        ignore=r"\w+_[qj]|version_num|ob_end_ctime|ob_hour_count|\w+_stmp_e?time",
        unit="mm",
        utc=True,
    ),
    Dialect(
        "hadukp",
        "Met Office Hadley Centre: UK regional precipitation.",
        title=r"precipitation \(mm\)[\s\S]*Alexander & Jones",
        unit="mm",
    ),
    Dialect(
        "imd",
        "India Meteorological Department: monthly rain by subdivision.",
        columns=("SUBDIVISION", "YEAR", "JAN"),
        unit="mm",
    ),
    Dialect(
        "ana",
        "Brazil's water agency, ANA (HidroWeb).",
        columns=("EstacaoCodigo", "Chuva01"),
        unit="mm",
        flag="{}Status",
        accumulated="4",
        date_order="dmy",
        revised=True,
        day_ends="07:00 local time on the date",
    ),
    Dialect(
        "inmet",
        "Brazil's INMET: hourly, daily and monthly data.",
        columns=("Data( Medicao)?", "PRECIPITA..O TOTAL, .*"),
        rain=("PRECIPITA..O TOTAL, .*",),
        date_order="dmy",
        day_ends="12:00 UTC on the date",
        utc=True,
    ),
    Dialect(
        "hko",
        "Hong Kong Observatory: daily total rainfall.",
        columns=(".*Value", ".*data Completeness"),
        title=r"Rainfall \(mm\)",
        rain=(".*Value",),
        station=r"\(mm\) (?:at (?:the )?|- )(.+)",
        unit="mm",
        flag=".*data Completeness",
        failed="#",
        day_ends="24:00 local time",
    ),
    Dialect(
        "meteo-france",
        "Météo-France: hourly, daily and monthly climate data.",
        columns=("NUM_POSTE", "AAAAMM.*"),
        rain=("RR", "RR1"),
        ignore=r"Q\w+|H[TXFU]\w+|\w+DAT",
        unit="mm",
        day_ends="06:00 UTC on the next day",
    ),
    Dialect(
        "meteoswiss",
        "MeteoSwiss: open data from ground stations.",
        columns=(r"rre150[dhmz]0",),
        rain=(r"rre150[dhmz]0",),
        date_order="dmy",
        unit="mm",
        day_ends="06:00 UTC on the next day",
        utc=True,
    ),
    Dialect(
        "geosphere",
        "GeoSphere Austria: station data from its Data Hub.",
        columns=("(?-i:time)", "(?-i:station)", "(?-i:rr)"),
        rain=("rr",),
        unit="mm",
        trace=-1,
    ),
    Dialect(
        "smhi",
        "SMHI (Sweden): daily and monthly precipitation.",
        columns=("Representativ.*", "Nederb.rdsm.ngd"),
        rain=("Nederb.rdsm.ngd",),
        date="Representativ.*",
        station=r"\AStationsnamn.*\n([^\t\n]+)",
        unit="mm",
        day_ends="06:00 UTC on the next day",
    ),
    Dialect(
        "fmi",
        "Finnish Meteorological Institute: downloaded observations.",
        columns=(r"Precipitation amount [(\[]mm[)\]]", "Observation station|Time zone"),
        rain=("Precipitation amount .*",),
        trace=-1,
    ),
    Dialect(
        "cocorahs",
        "CoCoRaHS volunteers' daily reports.",
        columns=("ObservationDate", "TotalPrecipAmt"),
        rain=("TotalPrecipAmt",),
        unit="in",
    ),
    Dialect(
        "power",
        "NASA POWER point data.",
        title="NASA/POWER",
        rain=("PRECTOTCORR_SUM", "PRECTOTCORR", "PRECTOT"),
        stamped="start",
    ),
    Dialect(
        "open-meteo",
        "Open-Meteo's CSV, hourly or daily.",
        title="utc_offset_seconds",
        rain=(r"precipitation(_sum)? \(.*\)", r"rain(_sum)? \(.*\)"),
    ),
    Dialect(
        "meteostat",
        "Meteostat, hourly, daily or monthly.",
        columns=("prcp", "wspd", "pres"),
        line=r"\d{4}-\d\d-\d\d(,[\d.-]*){3},[\d.]*,\d*,\d*(,[\d.]*){2},(\d{3,4}\.\d)?,\d*$",
        names=tuple("date tavg tmin tmax prcp snow wdir wspd wpgt pres tsun".split()),  # noqa: SIM905
        rain=("prcp",),
        ignore="coco",
        unit="mm",
    ),
    Dialect(
        "era5",
        "ERA5 at a point, from the Climate Data Store or Earth Engine.",
        columns=("valid_time|system:.*", "tp|total_precipitation(_sum|_hourly)?"),
        rain=("tp", "total_precipitation_(sum|hourly)", "total_precipitation"),
        ignore="number|expver",
        unit="m",
        utc=True,
    ),
    Dialect(
        "hyeto",
        "hyeto's own record.csv and areal.csv.",
        title=r"\A\Z",
        columns=("(?-i:station)", "(?-i:date)", "(?-i:rain_mm)"),
        rain=("rain_mm",),
        ignore="coverage",
    ),
)


def matching(pattern: str | None, names: Sequence[str]) -> list[str]:
    """Return the names that a dialect's pattern matches."""
    return [name for name in names if pattern and re.fullmatch(pattern, name, re.IGNORECASE)]


def recognise(names: Sequence[str], title: str) -> Dialect:
    """Return the dialect of a table with these columns under this title."""
    for dialect in DIALECTS:
        has_columns = all(matching(pattern, names) for pattern in dialect.columns)
        if (dialect.columns or dialect.title) and has_columns and re.search(dialect.title, title):
            return dialect
    return Dialect()


def recognise_line(line: str) -> Dialect | None:
    """Return the dialect of a file that has no header and starts with this line."""
    return next((known for known in DIALECTS if known.line and re.match(known.line, line)), None)
