"""Outlooks on their way into the archive, and out of it beside the rain that fell."""

from collections.abc import Sequence

import msgspec
import numpy as np
import pandas as pd

from hyeto.forecasting.archive.store import Outlook, OutlookRun
from hyeto.forecasting.seasonal.totals import Totals
from hyeto.records.beyond.seasons import Season, month_dates
from hyeto.verify.terciles import CHANCES, categories, tercile_scores

KEYS = ["station", "season", "year", "issued"]
LIMITS = ["lower_mm", "upper_mm"]


def run_of(outlook: pd.DataFrame) -> OutlookRun:
    """Return the rows of outlook.csv as a run of the archive."""
    table = outlook.assign(issued=outlook["issued"].dt.date)
    named = [name for name in Outlook.__struct_fields__ if name != "figures"]
    figures = table.drop(columns=named).select_dtypes("number").to_dict("records")
    rows = zip(table[named].to_dict("records"), figures, strict=True)
    return OutlookRun(rows=[Outlook(**row, figures=others) for row, others in rows])


def verified(runs: Sequence[OutlookRun], totals: Totals) -> pd.DataFrame:
    """Return runs as a hindcast, with when each row was `written` and when its season `ended`."""
    rows = [
        msgspec.structs.asdict(row) | {"written": run.written} for run in runs for row in run.rows
    ]
    stored = pd.DataFrame(rows).astype({"issued": "datetime64[s]"})
    figures = stored[CHANCES + LIMITS].join(pd.DataFrame(stored["figures"].tolist()))
    table = stored[["station", "issued", "season", "year"]].join(
        [figures.astype(float), stored[["lead", "base", "masked"]]]
    )
    table["written"] = pd.to_datetime(stored["written"], utc=True)
    parts = []
    for (name, year), own in table.groupby(["season", "year"]):
        season, stations = Season.parse(name), totals.record.stations
        fell = pd.Series(totals.of(totals.rain, season, np.array([year]))[0], stations)
        ended = month_dates(season.starts(year) + season.length)[()]
        parts.append(own.assign(observed_mm=own["station"].map(fell), ended=ended))
    return pd.concat(parts)


def pooled_scores(hindcast: pd.DataFrame) -> dict[str, float]:
    """Return the scores of all the rows together. `n` counts years, which are resampled whole."""
    rows = hindcast.dropna(subset=[*CHANCES, "observed_mm"])
    category = categories(rows["observed_mm"].to_numpy(), rows[LIMITS].to_numpy())
    return tercile_scores(rows[CHANCES].to_numpy(), category, rows["year"].to_numpy(), seed=0)


def scores_of(hindcast: pd.DataFrame) -> pd.DataFrame:
    """Return a row per station, season and lead, with the columns of an outlook's skill.csv."""
    keys = ["station", "season", "lead"]
    groups = hindcast.groupby(keys)
    return pd.DataFrame(dict(zip(keys, at, strict=True)) | pooled_scores(own) for at, own in groups)
