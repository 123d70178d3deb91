"""Causal components of any series, on their own."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.core.settings import annotations_of
from hyeto.core.spec import parse
from hyeto.decompose.base import Decomposition
from hyeto.decompose.catalog import DECOMPOSITIONS

MOST_STEPS_PER_VALUE = 100


def components(series: Any, name: str = "modwt", **settings: Any) -> pd.DataFrame:
    """Return a column per component, each value from that step and earlier ones alone.

    `series` is a pandas Series, whose index is kept, or an array; or whatever `read` takes, with
    several stations indexed by station and date. `name` may be a spec such as `modwt(level=2)`.
    Values are NaN at gaps, and at the start until there is enough history. A date that is absent
    from a dated Series is a gap.
    """
    method = _decomposition(name, settings)
    if getattr(series, "ndim", None) == 1 and hasattr(series, "to_series"):
        series = series.to_series()
    if not _is_record(series):
        return _of_series(_numbers(series), method)
    from hyeto.records.reader import read

    record = read(series)
    frames = {
        station: _of_series(pd.Series(record.select(station).values(), record.dates), method)
        for station in record.stations
    }
    frame = pd.concat(frames, names=["station", "date"])
    return frame.droplevel("station") if len(frames) == 1 else frame


def _decomposition(spec: str, settings: Mapping[str, Any]) -> Decomposition:
    part, *others = parse(spec)
    if others:
        raise InputError(f"{spec!r} is a model. Give the decomposition alone, such as modwt.")
    settings = {**part.settings, **settings}
    # `seed` is the name everywhere else, and is harmless where there is no noise.
    seed = settings.pop("seed", None)
    if seed is not None and "random_state" in annotations_of(DECOMPOSITIONS[part.name].load()):
        settings["random_state"] = seed
    return DECOMPOSITIONS.build(part.name, **settings)


def _is_record(source: Any) -> bool:
    if isinstance(source, list | tuple):
        return bool(source) and isinstance(source[0], str | PathLike)
    tables = isinstance(source, pd.DataFrame) or hasattr(source, "dims")
    return tables or isinstance(source, str | PathLike) or hasattr(source, "stations")


def _numbers(values: Any) -> pd.Series:
    try:
        if np.ndim(values) != 1:
            raise ValueError(f"its shape is {np.shape(values)}")
        series = pd.to_numeric(pd.Series(values)).astype(np.float64)
    except (TypeError, ValueError) as cause:
        raise InputError(f"Give one series of numbers, with NaN for gaps: {cause}.") from None
    if (infinite := np.isinf(series)).any():
        raise InputError(f"The series is infinite at {infinite.idxmax()}. Mark a gap with NaN.")
    return series


def _of_series(series: pd.Series, method: Decomposition) -> pd.DataFrame:
    if series.isna().all():
        raise InputError("The series has no values.")
    steps = _steps(series.index)
    values: FloatArray = np.full(steps.max() + 1, np.nan)
    values[steps] = series
    known = np.flatnonzero(~np.isnan(values))
    method.check_length(int(known[-1] - known[0]) + 1)
    parts = method.causal(values)
    return pd.DataFrame({name: part[steps] for name, part in parts.items()}, series.index)


def _steps(index: pd.Index) -> IntArray:
    """Return each row's place on an even calendar; without dates, its place in the series."""
    dates = _dates(index)
    if dates is None or len(dates) < 2:
        return np.arange(len(index))
    if dates.hasnans or dates.has_duplicates:
        bad = dates[dates.isna() | dates.duplicated()][0]
        raise InputError(f"The series' date {bad} is repeated or missing. Give each row its own.")
    ticks = dates.asi8
    if dates.tz_localize(None).normalize().is_unique:
        local = dates.tz_localize(None).to_numpy()
        days, months = (local.astype(f"datetime64[{unit}]").astype(np.int64) for unit in "DM")
        monthly = np.diff(np.sort(days)).min() >= 28 and len(set(months)) == len(months)
        ticks = months if monthly else days
    ticks = ticks - ticks.min()
    steps = ticks // np.gcd.reduce(ticks)
    if steps.max() > MOST_STEPS_PER_VALUE * len(steps):
        raise InputError("The series' dates are not evenly spaced. Resample it to one step first.")
    return steps


def _dates(index: pd.Index) -> pd.DatetimeIndex | None:
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if index.inferred_type not in ("datetime64", "datetime", "date", "string"):
        return None
    try:
        return pd.to_datetime(index, format="ISO8601")
    except (TypeError, ValueError):
        return None
