"""Tables that set downscaled rain against the observed, and the future against the past."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.core.parallel import seed_for
from hyeto.forecasting.downscaling.projections import OBSERVED
from hyeto.forecasting.downscaling.series import Downscaled, Future, Series, Setup
from hyeto.records.climate.calendars import Timeline
from hyeto.records.record import RAIN, Record
from hyeto.verify import climate, extremes
from hyeto.verify.point import point_scores

_MONTHLY_MEAN = "month{:02d}_mm_per_day"
_CLIMATE = ["station", "run", "statistic", "observed", "downscaled", "low", "high", "raw"]
_CHANGE = ["station", "run", "years", "scenario", "month", "baseline_mm", "future_mm", "change"]
_EXTREMES = ["station", "run", "days", "return_years", "depth_mm", "low_mm", "high_mm"]
_FACTORS = ["change_factor", "change_low", "change_high"]


def tables_of(result: Downscaled, record: Record, setup: Setup) -> dict[str, pd.DataFrame]:
    """Return the result's tables by name. `record` is whole; the setup's may have been cut."""
    observed = Series.of_columns(
        OBSERVED, Timeline.of_record(record), record.stations, record.data[RAIN].data
    )
    first = record.step_at(setup.record.dates[setup.first_test])
    scores = _climate_scores(observed[first:], observed[:first], result, setup)
    paired = result.scores
    if paired.empty:
        no_skill = dict.fromkeys(["skill", "skill_low", "skill_high"], np.nan)
        paired = scores[["station", "model", "run"]].assign(lead=0, **no_skill)
    return {
        "downscaled": result.table(),
        "scores": paired.merge(scores),
        "climate": _climate_table(observed[first:], result, setup.wet_mm),
        "extremes": _extremes_table(observed, result, setup.seed),
        "change": _change_table(result.futures),
        "outside": result.outside,
    }


def _climate_table(observed: Series, result: Downscaled, wet_mm: float) -> pd.DataFrame:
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


def _climate_scores(
    observed: Series, training: Series, result: Downscaled, setup: Setup
) -> pd.DataFrame:
    """Return the scores that need no pairing, beside the training years' and the raw model's.

    `cycle_` scores compare the 12 monthly means in mm per day. `wet_quantile_mae` is the mean
    distance in mm between the 19 quantiles of wet steps.
    """
    rows, wet_mm = [], setup.wet_mm
    for at, test in enumerate(result.tests):
        seen, made = _alike(observed, test)
        rivals = {setup.model_name: made, "climatology": training}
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


def _change_table(futures: Sequence[Future]) -> pd.DataFrame:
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


class _Levels(NamedTuple):
    """A value per return period, and the same from each of many resampled records."""

    estimate: FloatArray
    resampled: FloatArray

    def over(self, other: "_Levels") -> "_Levels":
        pairs = zip(self, other, strict=True)
        return _Levels(*(top / np.where(bottom > 0, bottom, np.nan) for top, bottom in pairs))

    def with_interval(self) -> list[FloatArray]:
        low, high = np.quantile(self.resampled, [0.05, 0.95], axis=0)
        return [self.estimate, np.minimum(low, self.estimate), np.maximum(high, self.estimate)]


def _extremes_table(observed: Series, result: Downscaled, seed: int) -> pd.DataFrame:
    """Return return levels with 90% intervals, and each future's as a factor on its baseline's."""
    baselines = {future.baseline.name: future.baseline for future in result.futures}
    baseline_of = {future.series.name: future.baseline.name for future in result.futures}
    runs = [observed, *result.tests, *baselines.values(), *(x.later for x in result.futures)]
    no_factors, rows = list(np.full((3, len(extremes.RETURN_YEARS)), np.nan)), []
    for station in result.tests[0].depths if observed.timeline.daily else ():
        fitted = {run.name: _storms(run, station, seed) for run in runs}
        for name, storms in fitted.items():
            before = fitted[baseline_of[name]] if name in baseline_of else {}
            for days, levels in storms.items():
                factors = levels.over(before[days]).with_interval() if before else no_factors
                periods = zip(extremes.RETURN_YEARS, *levels.with_interval(), *factors, strict=True)
                rows += [(station, name, days, *period) for period in periods]
    return pd.DataFrame(rows, columns=_EXTREMES + _FACTORS)


def _storms(series: Series, station: str, seed: int) -> dict[int, _Levels]:
    """Return the levels by duration in days, or nothing if the series has too few whole years."""
    storms: dict[int, _Levels] = {}
    for days in extremes.DURATIONS_DAYS:
        maxima = extremes.annual_maxima(series.depths[station], series.timeline.year, days)
        if len(maxima) < extremes.FEWEST_YEARS:
            return {}
        resampled = extremes.resampled_levels(maxima, seed_for(seed, series.name))
        levels = _Levels(extremes.return_levels(maxima.ravel()), resampled)
        # Fitted one by one, the durations could cross far out in the tail.
        storms[days] = _Levels(*map(np.maximum, levels, storms.get(days - 1, levels)))
    return storms


def _alike(observed: Series, test: Series) -> tuple[Series, Series]:
    """Return both over the same years and, if they share their steps, with the same gaps."""
    year = test.timeline.year
    observed = observed[observed.timeline.rows_between((year[0], 1, 1), (year[-1], 12, 31))]
    if observed.timeline != test.timeline:
        return observed, test
    gaps = {s: np.isnan(observed.depths[s] + each[:, :1]) for s, each in test.depths.items()}

    def with_gaps(series: Series) -> Series:
        depths = {s: np.where(gaps[s], np.nan, series.depths[s]) for s in gaps}
        return Series(series.name, series.timeline, depths)

    return with_gaps(observed), with_gaps(test)


def _statistics(series: Series, station: str, wet_mm: float) -> dict[str, FloatArray]:
    timeline = series.timeline
    found = climate.statistics(series.depths[station], timeline.year, wet_mm, timeline.daily)
    months = enumerate(_cycle(series, station), 1)
    return found | {_MONTHLY_MEAN.format(month): means for month, means in months}


def _cycle(series: Series, station: str) -> FloatArray:
    rates = series.depths[station] / series.timeline.days[:, None]
    return climate.monthly_means(rates, series.timeline.month)


def _means(series: Series, station: str) -> Iterator[tuple[float, float]]:
    timeline = series.timeline
    rates = series.depths[station] / timeline.days[:, None]
    for month in range(13):
        rows = (timeline.month == month) | (month == 0 and len(set(timeline.month)) == 12)
        yield climate.mean_and_noise(rates[rows], timeline.year[rows])
