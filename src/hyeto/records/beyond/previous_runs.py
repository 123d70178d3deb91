"""Open-Meteo's Previous Runs API: its columns to leads.

Each hour of `NAME_previous_dayN` comes from the latest run that started at least N days before that
hour. The last hours of a day at lead N therefore come from runs that were not out when the forecast
was issued, and are taken from `previous_day(N + 1)` instead.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.records.days import DAY_S, HOUR_S

# From a run's initial time until Open-Meteo serves it, with room for the slower global models.
DELAY_S = 8 * HOUR_S
_PREVIOUS = re.compile(r"(.*)_previous_day(\d+)(.*)")
STITCHED = (
    "Open-Meteo's columns without _previous_day, and its Historical Forecast API, stitch together "
    "the freshest runs, made during the very day that they describe, and would flatter the skill"
)


def by_days_back(columns: Iterable[str]) -> dict[str, dict[int, str]]:
    """Return, for each variable, its columns from runs one or more days back."""
    variables: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for column in columns:
        if (found := _PREVIOUS.fullmatch(column)) and int(found[2]) > 0:
            variables[found[1] + found[3]][int(found[2])] = column
    return variables


def at_leads(
    columns: Mapping[str, FloatArray], rows: pd.DataFrame, notes: list[str]
) -> Iterator[tuple[int, dict[str, FloatArray]]]:
    """Yield each lead, and the variables from runs that were out in time for it."""
    variables = by_days_back(columns)
    late = np.asarray(rows.get("opened", np.full(len(rows), DAY_S))) > DAY_S - DELAY_S
    for lead in sorted({back - less for v in variables.values() for back in v for less in (0, 1)}):
        known = {}
        for name, backs in variables.items():
            fresh, older = (columns.get(backs.get(back, "")) for back in (lead, lead + 1))
            if lead and older is not None:
                known[name] = older if fresh is None else np.where(late, older, fresh)
            elif fresh is not None and not late.all():
                early = pd.Series(fresh).mask(late).groupby([rows["station"], rows["date"]])
                known[name] = np.where(late, early.transform("mean"), fresh)
                notes.append(
                    f"Guidance at lead {lead} rests on the first {(DAY_S - DELAY_S) // HOUR_S} "
                    "hours of the day, because the runs for the rest were not out in time. Add "
                    f"the previous_day{lead + 1} columns to cover the whole day."
                )
        if known:
            yield lead, known
