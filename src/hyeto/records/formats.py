"""What the reader accepts: each container and dialect, with a one-line summary."""

from hyeto.records.tables.dialects import DIALECTS

FORMATS: dict[str, str] = {
    "text": "Tables separated by commas, semicolons, tabs, bars or spaces.",
    "excel": "Workbooks (.xlsx, .xls, .xlsb, .ods); every sheet that holds rain is read.",
    "parquet": "Parquet tables.",
    "netcdf": "CF NetCDF with a time dimension, for one station or many.",
    "cpt": "Stations, grids and indices of IRI's Climate Predictability Tool, version 10.",
    "gzip, zip": "Any of these, compressed.",
} | {dialect.name: dialect.summary for dialect in DIALECTS}
