"""A paper's claim, measured with a 95% interval and judged by it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hyeto.core.arrays import FloatArray
from hyeto.verify.point import ratio
from hyeto.verify.scores import FEWEST_TO_TELL, block_of
from hyeto.verify.significance import bootstrap_skill

SAVED = "squared error saved"
NSE = "NSE"
FITNESS = "fall in best fitness"
HELD, CONTRADICTED, NOT_SHOWN, NOT_TESTED = "held", "contradicted", "not shown", "not tested"
ONE_RUN, FEW_DATES = "only one run", "too few dates"
SAME, TIED = "the same forecasts", "runs are tied"
NEGLIGIBLE = 0.001
"""A tenth of a point of skill, in any of the measures."""


class Claim(NamedTuple):
    """That `estimate`, a figure of the kind named in `measure`, is above `needed`.

    A `remark` says why the interval is missing or empty.
    """

    claim: str
    measure: str
    estimate: float
    low: float
    high: float
    needed: float = 0.0
    remark: str = ""

    @property
    def verdict(self) -> str:
        if self.remark in (ONE_RUN, FEW_DATES):
            return NOT_TESTED
        if abs(self.estimate - self.needed) < NEGLIGIBLE:
            return NOT_SHOWN
        if self.low > self.needed:
            return HELD
        return CONTRADICTED if self.high < self.needed else NOT_SHOWN


def claim_table(claims: Iterable[Claim]) -> pd.DataFrame:
    rows = [(*claim, claim.verdict) for claim in claims]
    return pd.DataFrame(rows, columns=[*Claim._fields, "verdict"])


def beats(claim: str, own: pd.DataFrame, rival: pd.DataFrame, step: str, seed: int) -> Claim:
    """Judge that one hindcast's point forecasts have less squared error than another's.

    If they have a column `repeat`, of training runs, the interval allows for those runs' luck too.
    """
    runs = ["repeat"] if "repeat" in own else []
    errors = {"own": _errors(own, runs), "rival": _errors(rival, runs)}
    both = pd.DataFrame(errors).dropna()
    # Stations share their weather, so each date's errors are resampled together.
    loss, reference = both.groupby("date").sum().to_numpy().T
    saved = 1 - ratio(loss.sum(), reference.sum())
    untested = Claim(claim, SAVED, saved, np.nan, np.nan)
    if len(loss) < FEWEST_TO_TELL[step]:
        return untested._replace(remark=FEW_DATES)
    low, high = bootstrap_skill(loss, reference, block_of(step, lead=1), seed)
    if runs:
        totals = both.groupby("repeat").sum()
        if len(totals) < 2:
            return untested._replace(remark=ONE_RUN)
        luck = _training_luck(totals["own"], totals["rival"])
        low, high = saved - np.hypot(saved - low, luck), saved + np.hypot(high - saved, luck)
    same = max(abs(low), abs(high)) < NEGLIGIBLE / 2
    return Claim(claim, SAVED, saved, low, high, remark=SAME if same else "")


def reaches(claim: str, own: pd.DataFrame, nse: float, step: str, seed: int) -> Claim:
    """Judge that a hindcast's NSE, about each station's own mean, is as high as a paper's."""
    flat = own.assign(point_mm=own.groupby("station")["observed_mm"].transform("mean"))
    return beats(claim, own, flat, step, seed)._replace(measure=NSE, needed=nse)


def searches_better(claim: str, own: FloatArray, rival: FloatArray) -> Claim:
    """Judge that one optimizer's runs end at a lower fitness, by Welch's interval."""
    from scipy.stats import ttest_ind

    fall = float(rival.mean() - own.mean())
    if not (np.ptp(own) and np.ptp(rival)):
        remark = TIED if min(len(own), len(rival)) > 1 else ONE_RUN
        return Claim(claim, FITNESS, fall, np.nan, np.nan, remark=remark)
    low, high = ttest_ind(rival, own, equal_var=False).confidence_interval()
    tied = max(abs(low), abs(high)) < NEGLIGIBLE / 20
    return Claim(claim, FITNESS, fall, float(low), float(high), remark=TIED if tied else "")


def _errors(hindcast: pd.DataFrame, runs: list[str]) -> pd.Series:
    rows = hindcast.set_index(["date", "station", *runs])
    return (rows["point_mm"] - rows["observed_mm"]) ** 2


def _training_luck(own: pd.Series, rival: pd.Series) -> float:
    """Return the half-width of a t interval on the ratio of the runs' mean losses."""
    gaps = own - ratio(own.sum(), rival.sum()) * rival
    error = ratio(gaps.std() / np.sqrt(len(gaps)), rival.mean())
    return float(stdtrit(len(gaps) - 1, 0.975) * error)


def nse_grade(nse: pd.Series) -> pd.Series:
    """Return the wavelet paper's grade of each score. The word for one below 0.5 is hyeto's."""
    grades = ["poor", "acceptable", "fair", "good", "very good"]
    return pd.cut(nse, [-np.inf, 0.5, 0.65, 0.75, 0.85, np.inf], right=False, labels=grades)
