"""A paper's claim, measured with a 95% interval and judged by it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.verify.point import ratio
from hyeto.verify.scores import FEWEST_TO_TELL, block_of
from hyeto.verify.significance import bootstrap_skill

SAVED = "squared error saved"
NSE = "NSE"
FITNESS = "fall in best fitness"
HELD, CONTRADICTED, NOT_SHOWN = "held", "contradicted", "not shown"


class Claim(NamedTuple):
    """That `estimate`, a figure of the kind named in `measure`, is above `needed`."""

    claim: str
    measure: str
    estimate: float
    low: float
    high: float
    needed: float = 0.0

    @property
    def verdict(self) -> str:
        if self.low > self.needed:
            return HELD
        return CONTRADICTED if self.high < self.needed else NOT_SHOWN


def claim_table(claims: Iterable[Claim]) -> pd.DataFrame:
    rows = [(*claim, claim.verdict) for claim in claims]
    return pd.DataFrame(rows, columns=[*Claim._fields, "verdict"])


def beats(claim: str, own: pd.DataFrame, rival: pd.DataFrame, step: str, seed: int) -> Claim:
    """Judge that one hindcast's point forecasts have less squared error than another's."""
    return Claim(claim, SAVED, *_saved(_errors(own), _errors(rival), step, seed))


def reaches(claim: str, own: pd.DataFrame, nse: float, step: str, seed: int) -> Claim:
    """Judge that a hindcast's NSE, about each station's own mean, is as high as a paper's."""
    flat = own.assign(point_mm=own.groupby("station")["observed_mm"].transform("mean"))
    return Claim(claim, NSE, *_saved(_errors(own), _errors(flat), step, seed), nse)


def searches_better(claim: str, own: FloatArray, rival: FloatArray) -> Claim:
    """Judge that one optimizer's runs end at a lower fitness, by Welch's interval."""
    from scipy.stats import ttest_ind

    low = high = np.nan
    if min(len(own), len(rival)) > 1 and np.ptp(own) and np.ptp(rival):
        low, high = ttest_ind(rival, own, equal_var=False).confidence_interval()
    return Claim(claim, FITNESS, float(rival.mean() - own.mean()), float(low), float(high))


def _errors(hindcast: pd.DataFrame) -> pd.Series:
    rows = hindcast.set_index(["date", "station"])
    return (rows["point_mm"] - rows["observed_mm"]) ** 2


def _saved(own: pd.Series, rival: pd.Series, step: str, seed: int) -> tuple[float, float, float]:
    # Stations share their weather, so each date's errors are resampled together.
    both = pd.DataFrame({"own": own, "rival": rival}).dropna().groupby("date").sum()
    loss, reference = both.to_numpy().T
    interval = (np.nan, np.nan)
    if len(both) >= FEWEST_TO_TELL[step]:
        interval = bootstrap_skill(loss, reference, block_of(step, lead=1), seed)
    return 1 - ratio(loss.sum(), reference.sum()), *interval


def nse_grade(nse: pd.Series) -> pd.Series:
    """Return the wavelet paper's grade of each score. The word for one below 0.5 is hyeto's."""
    grades = ["poor", "acceptable", "fair", "good", "very good"]
    return pd.cut(nse, [-np.inf, 0.5, 0.65, 0.75, 0.85, np.inf], right=False, labels=grades)
