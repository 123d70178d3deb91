"""Tables that set downscaled rain against the observed, and the future against the past."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.parallel import seed_for
from hyeto.forecasting.downscaling.series import Downscaled, Future, Series
from hyeto.verify import climate, extremes
from hyeto.verify.point import point_scores

MONTHLY_MEAN = "month{:02d}_mm_per_day"
_CLIMATE = ["station", "run", "statistic", "observed", "downscaled", "low", "high", "raw"]
_CHANGE = ["station", "run", "years", "scenario", "month", "baseline_mm", "future_mm", "change"]
_EXTREMES = ["station", "run", "days", "return_years", "depth_mm", "low_mm", "high_mm"]
_FACTORS = ["change_factor", "change_low", "change_high"]


def climate_table(observed: Series, result: Downscaled, wet_mm: float) -> pd.DataFrame:
    """Return the held-out years' statistics: the members' mean, and their 5% to 95% range."""
    rows = []
    for at, test in enumerate(result.tests):
        for station in test.depths:
            seen, made = (_statistics(each, station, wet_mm) for each in _alike(observed, test))
            raw = _statistics(result.raw[at], station, wet_mm) if result.raw else {}
            for name in (name for name in made if name in seen):
                spread = made[name].mean(), *np.quantile(made[name], [0.05, 0.95])
                before = raw.get(name, [np.nan])[0]
                rows.append((station, test.name, name, seen[name][0], *spread, before))
    return pd.DataFrame(rows, columns=_CLIMATE)


def climate_scores(
    observed: Series, training: Series, result: Downscaled, model: str, wet_mm: float
) -> pd.DataFrame:
    """Return the scores that need no pairing, beside the training years' and the raw model's.

    `cycle_` scores compare the 12 monthly means in mm per day. `wet_quantile_mae` is the mean
    distance in mm between the 19 quantiles of wet steps.
    """
    rows = []
    for at, test in enumerate(result.tests):
        seen, made = _alike(observed, test)
        rivals = {model: made, "climatology": training}
        rivals |= {"raw": result.raw[at]} if result.raw else {}
        for station in test.depths:
            truth = _cycle(seen, station)[:, 0]
            quantiles = climate.wet_quantiles(seen.depths[station], wet_mm)
            for name, series in rivals.items():
                cycle = _cycle(series, station).mean(axis=1)
                known = ~np.isnan(cycle + truth)
                found = point_scores(cycle[known], truth[known])
                error = climate.wet_quantiles(series.depths[station], wet_mm) - quantiles
                rows.append(
                    {"station": station, "model": name, "run": test.name}
                    | {f"cycle_{score}": found[score] for score in ("r", "rmse", "mae", "nse")}
                    | {"wet_quantile_mae": np.abs(error).mean()}
                )
    return pd.DataFrame(rows)


def change_table(futures: Sequence[Future]) -> pd.DataFrame:
    """Return the change in mean rain for each month, and as month 0 for the whole year.

    Depths are in mm per day, and the change is a share of the baseline. `noise` is its standard
    error in one member, from having few years; `model_spread` is the standard deviation between
    the runs of one scenario.
    """
    rows = []
    for future in futures:
        later = future.later
        about = later.name, later.timeline.years, future.scenario or later.timeline.years
        for station in later.depths:
            pairs = zip(_means(future.baseline, station), _means(later, station), strict=True)
            for month, ((before, noise_before), (after, noise_after)) in enumerate(pairs):
                base = before or np.nan
                noise = np.hypot(noise_after, noise_before * after / base) / base
                rows.append((station, *about, month, before, after, after / base - 1, noise))
    table = pd.DataFrame(rows, columns=[*_CHANGE, "noise"]).astype({"change": float})
    return table.assign(
        model_spread=table.groupby(["station", "scenario", "month"])["change"].transform("std")
    )


def extremes_table(observed: Series, result: Downscaled, seed: int) -> pd.DataFrame:
    """Return return levels with 90% intervals, and each future's as a factor on its baseline's."""
    baselines = {future.baseline.name: future.baseline for future in result.futures}
    plain = [observed, *result.tests, *baselines.values()]
    runs = [(each, "") for each in plain] + [(f.later, f.baseline.name) for f in result.futures]
    parts = []
    for station in result.tests[0].depths if observed.timeline.daily else ():
        fitted: dict[tuple[str, int], tuple[FloatArray, FloatArray]] = {}
        for series, baseline in runs:
            for days in extremes.DURATIONS_DAYS:
                maxima = extremes.annual_maxima(series.depths[station], series.timeline.year, days)
                if len(maxima) < extremes.FEWEST_YEARS:
                    continue
                levels = extremes.return_levels(maxima.ravel())
                drawn = extremes.resampled_levels(maxima, seed_for(seed, series.name))
                # Fitted one by one, the durations could cross far out in the tail.
                if shorter := fitted.get((series.name, days - 1)):
                    levels, drawn = np.maximum(levels, shorter[0]), np.maximum(drawn, shorter[1])
                fitted[series.name, days] = levels, drawn
                columns = [
                    station,
                    series.name,
                    days,
                    extremes.RETURN_YEARS,
                    *_interval(levels, drawn),
                ]
                if before := fitted.get((baseline, days)):
                    columns += _interval(_ratio(levels, before[0]), _ratio(drawn, before[1]))
                parts.append(pd.DataFrame(dict(zip(_EXTREMES + _FACTORS, columns, strict=False))))
    return pd.concat(parts or [pd.DataFrame()], ignore_index=True).reindex(
        columns=_EXTREMES + _FACTORS
    )


def _interval(estimate: FloatArray, drawn: FloatArray) -> list[FloatArray]:
    low, high = np.quantile(drawn, [0.05, 0.95], axis=0)
    return [estimate, np.minimum(low, estimate), np.maximum(high, estimate)]


def _ratio(top: FloatArray, bottom: FloatArray) -> FloatArray:
    return top / np.where(bottom > 0, bottom, np.nan)


def _alike(observed: Series, test: Series) -> tuple[Series, Series]:
    """Return both over the same years and, if they share their steps, with the same gaps."""
    year = test.timeline.year
    observed = observed[observed.timeline.rows_between((year[0], 1, 1), (year[-1], 12, 31))]
    if observed.timeline != test.timeline:
        return observed, test
    gaps = {s: np.isnan(observed.depths[s] + each[:, :1]) for s, each in test.depths.items()}
    seen, made = (
        Series(
            each.name, each.timeline, {s: np.where(gaps[s], np.nan, each.depths[s]) for s in gaps}
        )
        for each in (observed, test)
    )
    return seen, made


def _statistics(series: Series, station: str, wet_mm: float) -> dict[str, FloatArray]:
    timeline = series.timeline
    found = climate.statistics(series.depths[station], timeline.year, wet_mm, timeline.daily)
    months = enumerate(_cycle(series, station), 1)
    return found | {MONTHLY_MEAN.format(month): means for month, means in months}


def _cycle(series: Series, station: str) -> FloatArray:
    rates = series.depths[station] / series.timeline.days[:, None]
    return climate.monthly_means(rates, series.timeline.month)


def _means(series: Series, station: str) -> Iterator[tuple[float, float]]:
    timeline = series.timeline
    rates = series.depths[station] / timeline.days[:, None]
    for month in range(13):
        rows = (timeline.month == month) | (month == 0 and len(set(timeline.month)) == 12)
        yield climate.mean_and_noise(rates[rows], timeline.year[rows])
