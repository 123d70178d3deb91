"""Refusing a record whose feed has stopped."""

from numbers import Real

import numpy as np
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.records.record import RAIN, Record


def check_age(record: Record, max_age: float | None, issued: pd.Timestamp | None = None) -> None:
    """Refuse a record with no rain value in the `max_age` days before today, or before `issued`.

    Yesterday's value is 1 day old. A month's total dates from the month's last day.
    """
    if max_age is None:
        return
    if not isinstance(max_age, Real) or not max_age >= 0:
        raise InputError(f"Cannot use --max-age {max_age}. Give a number of days, 0 or more.")
    last = np.flatnonzero(~np.isnan(record.data[RAIN].data).all(axis=1))[-1:]
    ended = record.date_at(last + 1)[0] - pd.Timedelta(days=1)
    age = ((pd.Timestamp.now() if issued is None else issued) - ended).days
    if age > max_age:
        source = record.sources[0] if len(record.sources) == 1 else "The record"
        raise InputError(
            f"{source} is stale: its rain values end on {ended:%Y-%m-%d}, {age:,} "
            f"day{'s' * (age > 1)} ago, and --max-age is {max_age}. Check the feed that updates it."
        )
