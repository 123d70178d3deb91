"""A season's runs as the rows of outlook.csv, hindcast.csv and skill.csv."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from hyeto.core.arrays import FloatArray
from hyeto.distribution import LEVELS, QUANTILES
from hyeto.forecasting.seasonal.normals import spi
from hyeto.forecasting.seasonal.runs import Run
from hyeto.forecasting.seasonal.sources import MONTH_END
from hyeto.forecasting.seasonal.years import TOO_SHORT, Outlook
from hyeto.records.days import first_days
from hyeto.records.record import Record
from hyeto.verify.terciles import CHANCES

_DROUGHT_LEVEL = ndtr(-1)  # An SPI of -1.


@dataclass(frozen=True)
class Tables:
    """The runs of one season and lead. Only a daily record has `wet_days`."""

    record: Record
    rain: Run
    wet_days: Run | None
    exceed: list[float]

    def outlook(self) -> pd.DataFrame:
        return self._year(self.rain.outlook, self.wet_days.outlook if self.wet_days else None)

    def hindcast(self) -> pd.DataFrame:
        years = []
        for at, (past, fell) in enumerate(
            zip(self.rain.hindcasts, self.rain.observed, strict=True)
        ):
            observed = {"observed_mm": fell, "observed_spi": spi(past.usual, fell)}
            if self.wet_days:
                observed["observed_wet_days"] = self.wet_days.observed[at]
            wet_days = self.wet_days.hindcasts[at] if self.wet_days else None
            years.append(self._year(past, wet_days, **observed))
        if not years:
            observed_columns = ["observed_mm", "observed_spi"]
            observed_columns += ["observed_wet_days"] if self.wet_days else []
            return self.outlook()[:0].assign(**dict.fromkeys(observed_columns, np.nan))
        table = pd.concat(years, ignore_index=True)
        return table[table["masked"] != TOO_SHORT]

    def skill(self) -> pd.DataFrame:
        names = {"station": self.record.stations, "season": str(self.rain.plan.season)}
        table = pd.DataFrame(names).join(self.rain.skill)
        return table.assign(wet_days_rpss=self.wet_days.skill["rpss"]) if self.wet_days else table

    def _year(self, rain: Outlook, wet_days: Outlook | None, **more: FloatArray) -> pd.DataFrame:
        season, issue = self.rain.plan.season, self.rain.plan.issue
        start = season.starts(np.array(rain.year))
        # Like any month, a whole month of issue is dated the 1st.
        day = first_days(start - issue.lead) if issue.day == MONTH_END else issue.days(start)
        columns = {
            "station": self.record.stations,
            "issued": day.astype("datetime64[D]").astype("datetime64[s]"),
            "season": str(season),
            "year": rain.year,
            **_rain_columns(rain, self.exceed),
        }
        if wet_days:
            days_in_season = first_days(start + season.length) - first_days(start)
            columns |= _wet_day_columns(wet_days, int(days_in_season))
        columns |= {"lead": issue.lead, "base": "-".join(map(str, rain.base)), "masked": rain.masks}
        if "name" in self.record.data.coords:
            columns["name"] = self.record.data["name"].data
        return pd.DataFrame(columns | more)


def _rain_columns(outlook: Outlook, exceed: list[float]) -> dict[str, np.ndarray]:
    """Return an outlook's figures, which all come from its one distribution."""
    forecast, usual = outlook.forecast, outlook.usual
    quantiles, drought_mm = forecast.ppf(LEVELS), usual.ppf(_DROUGHT_LEVEL)[:, 0]
    # Where zeros are so common that their own index is above -1, nothing is drought.
    p_drought = np.where(usual.p_dry / 2 <= _DROUGHT_LEVEL, forecast.cdf(drought_mm), 0)
    figures = {
        **dict(zip(CHANCES, outlook.chances.T, strict=True)),
        **dict(zip(("lower_mm", "upper_mm"), outlook.limits.T, strict=True)),
        "normal_mm": usual.mean(),
        "mean_mm": forecast.mean(),
        "spi": spi(usual, quantiles[:, len(LEVELS) // 2]),
        "p_drought": p_drought,
        **{f"p_over_{depth:g}mm": 1 - forecast.cdf(depth) for depth in exceed},
        **dict(zip(QUANTILES, quantiles.T, strict=True)),
    }
    return _where_known(outlook, figures)


def _wet_day_columns(outlook: Outlook, most: int) -> dict[str, np.ndarray]:
    low, middle, high = outlook.forecast.ppf([0.1, 0.5, 0.9]).T.clip(max=most)
    figures = {"wet_days": middle, "wet_days_low": low, "wet_days_high": high}
    figures["wet_days_normal"] = outlook.usual.ppf(0.5)[:, 0].clip(max=most)
    figures |= {f"wet_days_{x}": p for x, p in zip(CHANCES, outlook.chances.T, strict=True)}
    return _where_known(outlook, figures)


def _where_known(outlook: Outlook, figures: dict[str, FloatArray]) -> dict[str, np.ndarray]:
    return {name: np.where(outlook.masks == TOO_SHORT, np.nan, x) for name, x in figures.items()}
