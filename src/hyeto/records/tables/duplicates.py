"""Dates and times that appear more than once. The later row is kept."""

import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.records.days import date_of
from hyeto.records.findings import Fault
from hyeto.records.tables.readings import Readings

_MOST_SHOWN_SINGLY = 50


def duplicate_faults(
    readings: Readings, replaced: pd.DataFrame, later: FloatArray, notes: list[str]
) -> list[Fault]:
    """Report the rows that later ones replaced, and refuse a table in which many disagree."""
    what = "time" if "instant" in replaced else "date"
    replaced = replaced.assign(later=later).dropna(subset=["rain", "later"])
    agree = replaced["rain"] == replaced["later"]
    faults = [Fault.on(replaced[agree], f"duplicate {what} with the same value", "kept one")]
    if (differ := replaced[~agree]).empty:
        return faults
    seen = f"{len(differ):,} in all, the first on {date_of(differ['day'].min()):%Y-%m-%d}"
    if not readings.revised and len(differ) > max(10, 0.3 * (readings.rows["rain"] > 0).sum()):
        raise InputError(
            f"{readings.source}: {what}s appear again with other rain ({seen}). If the rows are "
            "of several stations, name that column 'station'; if of hours, add the time of day."
        )
    hint = " If the clocks went back, pass --timezone." if what == "time" else ""
    notes.append(
        f"{readings.source}: where a {what} repeats with other rain, the later row was kept "
        f"({seen}).{hint}"
    )
    finding, action = f"duplicate {what} with different values", "kept the later row"
    if len(differ) > _MOST_SHOWN_SINGLY:
        return [*faults, Fault.on(differ, finding, action)]
    for at, (dropped, kept) in enumerate(zip(differ["rain"], differ["later"], strict=True)):
        faults.append(
            Fault.on(differ.iloc[[at]], f"{finding}: {dropped:g} and {kept:g} mm", action)
        )
    return faults
