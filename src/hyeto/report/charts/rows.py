"""Picking the rows of a result table that one chart shows."""

from typing import TypedDict

import pandas as pd

from hyeto.core.errors import InputError

CLIMATOLOGY = "climatology"


class Which(TypedDict, total=False):
    """The forecasts that a chart shows, where a table holds several."""

    station: str | None
    model: str | None
    lead: int | None


def pick(table: pd.DataFrame, **wanted: str | int | None) -> pd.DataFrame:
    """Keep one value of each named column. None takes the first, climatology last of all."""
    for column, value in wanted.items():
        present = table[column].unique().tolist()
        if not present:
            raise InputError("There is nothing to draw: the table has no rows with values.")
        if value is None:
            value = min(present, key=lambda name: name == CLIMATOLOGY)
        if value not in present:
            choices = ", ".join(map(str, present[:20]))
            raise InputError(f"The table has no {column} {value!r}. Choose from {choices}.")
        table = table[table[column] == value]
    return table


def scored(hindcast: pd.DataFrame, **wanted: str | int | None) -> pd.DataFrame:
    """Pick among the forecasts whose outcome is known."""
    return pick(hindcast.dropna(subset=["observed_mm", "point_mm"]), **wanted)


def one_model(
    hindcast: pd.DataFrame,
    *,
    station: str | None = None,
    model: str | None = None,
    lead: int | None = None,
) -> pd.DataFrame:
    """Pick one model's scored forecasts, at one station and lead."""
    return scored(hindcast, station=station, model=model, lead=lead)


def step_of(forecasts: pd.DataFrame) -> str:
    """Tell from a forecast's dates whether a lead is a day or a month."""
    first = forecasts.iloc[0]
    return "day" if (first["date"] - first["issued"]).days <= first["lead"] else "month"
