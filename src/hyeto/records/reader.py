"""The one way in: files, pandas and xarray objects to a Record."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from hyeto.core.errors import InputError
from hyeto.records.options import ReadOptions
from hyeto.records.record import RAIN, Record


def read(source: Any, *, issued: pd.Timestamp | str | None = None, **options: Any) -> Record:
    """Return the record in a file, a pandas object or a list of them."""
    settings = ReadOptions.of(**options)
    pieces = source if isinstance(source, list | tuple) else [source]
    if isinstance(pieces[0], Record):
        record = pieces[0]
    else:
        frame = pd.concat([_tidy(piece, settings) for piece in pieces])
        dates = pd.DatetimeIndex(frame["date"])
        monthly = bool((dates.day == 1).all())
        calendar = pd.date_range(dates.min(), dates.max(), freq="MS" if monthly else "D", unit="s")
        table = frame.rename(columns={"date": "time"}).set_index(["time", "station"])
        data = xr.Dataset.from_dataframe(table.select_dtypes("number").astype(float))
        paths = tuple(Path(piece) for piece in pieces if isinstance(piece, str | Path))
        record = Record(data.reindex(time=calendar), "month" if monthly else "day", sources=paths)
    data = record.data
    if settings.station:
        data = data.sel(station=list(settings.station))
    if issued is not None:
        data = data.sel(time=slice(None, pd.Timestamp(issued)))
    if data[RAIN].isnull().all():
        raise InputError("The record has no rain values.")
    return replace(record, data=data)


def _tidy(source: Any, options: ReadOptions) -> pd.DataFrame:
    name = "gauge"
    if isinstance(source, pd.Series):
        name = str(source.name or name)
        frame = source.rename(RAIN).rename_axis("date").reset_index()
    elif isinstance(source, pd.DataFrame):
        indexed = isinstance(source.index, pd.DatetimeIndex)
        frame = source.rename_axis("date").reset_index() if indexed else source
    else:
        name = Path(source).stem
        try:
            frame = pd.read_csv(source, dtype={"station": str})
        except (OSError, ValueError) as error:
            raise InputError(f"{source}: {error}") from None
    frame = frame.rename(columns={options.rain or "rain": RAIN, options.date or "date": "date"})
    if RAIN not in frame or "date" not in frame:
        raise InputError(f"{name}: no date or rain column. Name them with --date and --rain.")
    dates = pd.to_datetime(frame["date"]).astype("datetime64[s]")
    return frame.assign(date=dates, station=frame.get("station", name))
