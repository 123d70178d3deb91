"""Scores of the chances of below, near and above normal, which are rows of three."""

import numpy as np
from scipy.special import ndtri, stdtrit

from hyeto.core.arrays import BoolArray, FloatArray, IntArray
from hyeto.verify.point import ratio
from hyeto.verify.probabilistic import auc
from hyeto.verify.significance import bootstrap_skill

CHANCES = ["p_below", "p_normal", "p_above"]
SCORES = ["n", "rpss", "rpss_low", "rpss_high", "roc_below", "roc_above", "reliability", "hit_rate"]
_BINS = 10
_BLOCK_YEARS = 2


def categories(observed: FloatArray, limits: FloatArray) -> IntArray:
    """Return 0 for below normal, 1 for near and 2 for above. A total on a limit is near normal."""
    return 1 - (observed < limits[:, 0]) + (observed > limits[:, 1])


def rps(chances: FloatArray, category: IntArray) -> FloatArray:
    """Return the ranked probability score: the summed squared errors of the cumulative chances."""
    return ((np.cumsum(chances, axis=-1)[..., :2] - (category[:, None] <= [0, 1])) ** 2).sum(axis=1)


def tercile_scores(
    chances: FloatArray, category: IntArray, years: IntArray, seed: int
) -> dict[str, float]:
    """Return `SCORES`. RPSS is 1 - sum(RPS) / sum(RPS of a third each), with a 95% interval.

    Stations share their weather, so the bootstrap draws whole years. `reliability` is that term of
    the Brier score, 0 at best. `hit_rate` is how often the likeliest category came; ties share.
    """
    if not len(category):
        return dict.fromkeys(SCORES, np.nan) | {"n": 0}
    year = np.unique(years, return_inverse=True)[1]
    thirds = np.full(3, 1 / 3)
    loss, usual = (np.bincount(year, rps(p, category)).astype(float) for p in (chances, thirds))
    happened = category[:, None] == np.arange(3)
    given, came, count = reliability_curve(chances.ravel(), happened.ravel())
    likeliest = chances >= chances.max(axis=1, keepdims=True) - 1e-6
    return {
        "n": len(loss),
        **_rpss(loss, usual, seed),
        "roc_below": auc(chances[:, 0].round(6), happened[:, 0]),
        "roc_above": auc(chances[:, 2].round(6), happened[:, 2]),
        "reliability": float(count @ (given - came) ** 2 / count.sum()),
        "hit_rate": float((likeliest[happened] / likeliest.sum(axis=1)).mean()),
    }


def _rpss(loss: FloatArray, usual: FloatArray, seed: int) -> dict[str, float]:
    """Return the skill and its interval, from each year's summed RPS."""
    rpss, years = 1 - ratio(loss.sum(), usual.sum()), len(loss)
    ends = np.array(bootstrap_skill(loss, usual, _BLOCK_YEARS, seed))
    if years > 1:
        # A bootstrap of few years is too narrow, by as much as the normal is beside Student's t.
        widening = stdtrit(years - 1, 0.975) / ndtri(0.975) * np.sqrt(years / (years - 1))
        ends = np.minimum(rpss + widening * (ends - rpss), 1)
    # Unrounded, a third each could beat itself in the last digit.
    scores = {"rpss": rpss, "rpss_low": ends[0], "rpss_high": ends[1]}
    return {name: round(float(score), 9) for name, score in scores.items()}


def reliability_curve(
    chance: FloatArray, happened: BoolArray
) -> tuple[FloatArray, FloatArray, IntArray]:
    """Return the mean chance, the share that came true and the count, for each tenth in use."""
    bins = np.unique(np.minimum(chance * _BINS, _BINS - 1).astype(int), return_inverse=True)[1]
    count = np.bincount(bins)
    return np.bincount(bins, chance) / count, np.bincount(bins, happened) / count, count


def roc_curve(chance: FloatArray, happened: BoolArray) -> tuple[FloatArray, FloatArray]:
    """Return the false alarm rate and the hit rate, as the chance that warns falls by percents."""
    warned = chance.round(6) >= np.linspace(1.01, 0, 102)[:, None]
    false_alarms, hits = (warned[:, x].sum(axis=1) / max(x.sum(), 1) for x in (~happened, happened))
    return false_alarms, hits
