"""The audit of a user's own feature function: its data in, and whatever it returns out."""

import random
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.records.reader import read
from hyeto.records.record import RAIN
from hyeto.records.tables.table import distinct
from hyeto.report import lookahead
from hyeto.report.page import Page
from hyeto.verify.lookahead import FEWEST_STEPS, Outputs, look_ahead
from hyeto.workflows.result import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LookaheadResult(Result):
    """`outputs` has a row for each output of the function."""

    name: str
    outputs: pd.DataFrame

    @property
    def leaky(self) -> list[str]:
        """The outputs that depend on later values."""
        return self.outputs.loc[self.outputs["looks_ahead"], "output"].tolist()

    @property
    def verdict(self) -> str:
        return lookahead.verdict(self.outputs)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"lookahead": self.outputs}

    def page(self) -> Page:
        return lookahead.page(self.name, self.outputs)

    def summary(self) -> str:
        return lookahead.summary(self.name, self.outputs)


def audit_function(
    source: Any, function: Callable[[Any], Any], seed: int, **reading: Any
) -> LookaheadResult:
    """Call `function` on `source` as it stands, or on the dated rain of a file or a record."""
    sources: tuple[Path, ...] = ()
    if isinstance(source, list | tuple) and source and not isinstance(source[0], str | Path):
        source = np.asarray(source)
    if reading or not isinstance(source, pd.Series | pd.DataFrame | np.ndarray):
        record = read(source, **reading)
        if len(record.stations) > 1:
            raise InputError(
                "A function is audited on one station's rain. Choose one, as in "
                f"station={record.stations[0]!r}."
            )
        source, sources = pd.Series(record.values(), record.dates, name=RAIN), record.sources
    values, dressed = _numbers_of(source)

    def outputs_of(numbers: FloatArray) -> Outputs:
        data = dressed(numbers.copy())
        steps = getattr(data, "index", pd.RangeIndex(len(numbers)))
        try:
            with _repeatable(seed):
                returned = function(data)
        except Exception as cause:
            raise InputError(f"The function raised {type(cause).__name__}: {cause}") from cause
        found = list(_outputs(returned, steps, ""))
        if not found:
            raise InputError("The function returned no outputs. Return a value for each step.")
        return dict(zip(distinct(name for name, _ in found), (x for _, x in found), strict=True))

    outputs = pd.DataFrame(look_ahead(outputs_of, values, seed))
    outputs["finding"] = lookahead.findings(outputs)
    name = getattr(function, "__name__", "<").partition("<")[0] or "the function"
    return LookaheadResult(name=name, outputs=outputs, sources=sources)


def _numbers_of(data: Any) -> tuple[FloatArray, Callable[[FloatArray], Any]]:
    """Return the numbers as steps by variables, and a way to put others in their place."""
    if data.ndim not in (1, 2) or len(data) < FEWEST_STEPS:
        raise InputError(
            f"Cannot audit on data of shape {data.shape}. Give a series or a table with a row per "
            f"step, and at least {FEWEST_STEPS} of them."
        )
    frame = pd.DataFrame(data).infer_objects()
    dated = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
    if not frame.index.is_unique or (dated and not frame.index.is_monotonic_increasing):
        raise InputError("The index is repeated or out of order. Give one station, in time order.")
    numeric = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "iuf"]
    values = frame.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    if np.isnan(values).all() or np.isinf(values).any():
        raise InputError("The data have no numbers, or infinite ones. Mark a gap with NaN.")

    def dressed(numbers: FloatArray) -> Any:
        if isinstance(data, np.ndarray):
            return numbers if data.ndim == 2 else numbers[:, 0]
        if isinstance(data, pd.Series):
            return pd.Series(numbers[:, 0], data.index[: len(numbers)], name=data.name)
        table = data.iloc[: len(numbers)].copy()
        for place, column in zip(numeric, numbers.T, strict=True):
            table.isetitem(place, column)
        return table

    return values, dressed


@contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Give the global random generators the same draws at every call, and then restore them."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


def _outputs(returned: Any, steps: pd.Index, name: str) -> Iterator[tuple[str, np.ma.MaskedArray]]:
    """Yield each output by name. pandas objects are aligned by their index, the rest by place."""
    if isinstance(returned, pd.Series):
        own = "output" if returned.name is None else str(returned.name)
        yield name or own, _aligned(returned, steps)
    elif isinstance(returned, Mapping | pd.DataFrame):
        for key, part in returned.items():
            yield from _outputs(part, steps, f"{name}.{key}" if name else str(key))
    elif isinstance(returned, list | tuple) and 0 < len(returned) != len(steps):
        parts = {f"{name or 'output'}[{place}]": part for place, part in enumerate(returned)}
        yield from _outputs(parts, steps, "")
    else:
        array = np.asarray(returned)
        if len(steps) not in array.shape:
            raise InputError(
                f"The function's {name or 'output'} has shape {array.shape} for {len(steps)} "
                "steps. Return a value for each step, padded with NaN, or a pandas object whose "
                "index says which step each row belongs to."
            )
        columns = np.moveaxis(array, array.shape.index(len(steps)), 0).reshape(len(steps), -1).T
        for place, column in enumerate(columns):
            label = (name or "output") + f"[{place}]" * (array.ndim > 1)
            yield label, _aligned(pd.Series(column, steps), steps)


def _aligned(series: pd.Series, steps: pd.Index) -> np.ma.MaskedArray:
    rows = np.arange(len(steps))
    if not series.index.equals(steps):
        labelled = series.index.get_indexer(steps) if series.index.is_unique else -1 - rows
        if len(series) != len(steps) or (labelled >= 0).all():
            rows = labelled
        if (rows < 0).all():
            raise InputError(
                f"The function returned {len(series)} rows for {len(steps)} steps, and its index "
                "does not say which they are. Keep the index of the data that it is given."
            )
    return np.ma.MaskedArray(_comparable(series.infer_objects())[rows], rows < 0)


def _comparable(series: pd.Series) -> np.ndarray:
    """Return numbers as they are, and text, dates or categories as a number each."""
    if series.dtype == np.float32 or series.dtype.kind == "c":
        return series.to_numpy(copy=True)
    if series.dtype.kind in "biuf":
        return series.to_numpy(float, na_value=np.nan, copy=True)
    return pd.util.hash_pandas_object(series.astype(str), index=False).to_numpy(float)
