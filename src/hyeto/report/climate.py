"""A record's monthly and annual totals, and what is said of their trend."""

import numpy as np
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.records.months import sum_to_months
from hyeto.records.record import RAIN, Record
from hyeto.report import words
from hyeto.verify.trend import FEWEST_YEARS, Trend, mann_kendall

SIGNIFICANCE = 0.05


def monthly_totals(record: Record) -> pd.DataFrame:
    """Return a column per station, on every month of every year; NaN where one is incomplete."""
    years = range(record.dates[0].year, record.dates[-1].year + 1)
    calendar = pd.MultiIndex.from_product([years, range(1, 13)], names=["year", "month"])
    try:
        months = record if record.step == "month" else sum_to_months(record)
    except InputError:  # No month is complete.
        return pd.DataFrame(np.nan, calendar, record.stations)
    index = [months.dates.year, months.dates.month]
    return pd.DataFrame(months.data[RAIN].data, index, record.stations).reindex(calendar)


def annual_totals(record: Record) -> pd.DataFrame:
    """Return a column per station, by calendar year; NaN where a month is incomplete."""
    return monthly_totals(record).groupby("year").sum(min_count=12).round(6)


def trend_of(annual: pd.Series) -> Trend:
    return mann_kendall(annual.index.to_numpy(), annual.to_numpy())


def trend_sentence(annual: pd.Series) -> str:
    """Say what an average year brings, and whether that is changing."""
    trend = trend_of(annual)
    if not trend.n:
        return "No calendar year is complete, so there is no annual total and no trend test."
    mean = (
        f"A year brings {words.number(annual.mean(), 0)} mm on average, "
        f"over {words.count(trend.n, 'complete year')}."
    )
    if trend.n < FEWEST_YEARS:
        return f"{mean} A trend test needs {FEWEST_YEARS}."
    slope, low, high = (10 * mm for mm in (trend.slope, trend.slope_low, trend.slope_high))
    p = "p < 0.001" if trend.p_value < 0.001 else f"p = {trend.p_value:.3f}"
    if trend.p_value >= SIGNIFICANCE:
        return (
            f"{mean} There is no clear trend: any change is between {words.number(low, 0)} and "
            f"{words.number(high, 0)} mm a decade ({p})."
        )
    direction = "rising" if trend.z > 0 else "falling"
    return f"{mean} It is {direction} by about {words.depth(abs(slope))} mm a decade ({p})."
