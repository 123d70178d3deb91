"""Smoothing a chance or a mean depth around the year, as far as the data call for."""

from typing import Literal

import numpy as np
from scipy.special import expit, logit, softmax

from hyeto.core.arrays import FloatArray

# A parameter costs more than AIC's 2, since neighbouring days and months are not independent.
_COST_PER_PARAMETER = 3


def smooth_cycle(
    sums: FloatArray, counts: FloatArray, kind: Literal["chance", "depth"], dispersion: float
) -> FloatArray:
    """Return sums / counts for each slot of the year, smoothed by a penalised cyclic spline.

    A chance is fitted as a binomial on the logit scale, a depth as a gamma on the log scale.
    Curves of every stiffness are averaged by an information criterion. Empty slots are bridged.
    """
    slots = len(counts)
    same = np.eye(slots)
    curvature = np.roll(same, 1, axis=0) - 2 * same + np.roll(same, -1, axis=0)
    roughness = curvature.T @ curvature * (slots / 12) ** 3
    link, inverse = (logit, expit) if kind == "chance" else (np.log, np.exp)
    curve = np.full(slots, link(sums.sum() / counts.sum()))
    criteria, curves = [], []
    for stiffness in np.logspace(3.5, -1.5, 11):
        for _ in range(3):
            mean = inverse(curve)
            if kind == "chance":
                weight, slope = counts * mean * (1 - mean), sums - counts * mean
            else:
                weight, slope = counts, sums / mean - counts
            penalty = stiffness * dispersion * roughness
            covariance = np.linalg.inv(np.diag(weight + 1e-9) + penalty)
            curve = curve + np.clip(covariance @ (slope - penalty @ curve), -2, 2)
        if kind == "chance":
            loss = counts @ np.logaddexp(0, curve) - sums @ curve
        else:
            loss = sums @ np.exp(-curve) + counts @ curve
        parameters = np.diag(covariance) @ weight
        criteria.append(2 * loss / dispersion + _COST_PER_PARAMETER * parameters)
        curves.append(curve)
    return inverse(softmax(-np.array(criteria) / 2) @ curves)
