"""A Gaussian copula, which turns distributions into members that hang together in time and space.

Behind each depth stands a normal score. A wet step reveals its score; a dry step only shows that
the score lay below the chance of no rain. Drawing a score at random there would dilute every
correlation, so the estimate here allows for the censoring instead.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from hyeto.core.arrays import BoolArray, FloatArray
from hyeto.distribution.distribution import Distribution

MAX_STATIONS = 1000

# Hermite terms, and the power that stands for all the higher ones.
_POWERS = (1, 2, 3, 4, 5, 6, 20)
_PRIOR_WORTH = 20  # In pairs of wet steps.
_FEWEST_TO_STRATIFY = 100


@dataclass(frozen=True)
class Copula:
    """How the steps at each station go together, and how the stations do.

    `persistence` holds for each station the correlations between some consecutive steps. A longer
    trace goes on as the autoregression that they imply. `between` is stations by stations.
    """

    persistence: Sequence[FloatArray]
    between: FloatArray

    def sample(
        self, margins: Sequence[Distribution], members: int, seed: int
    ) -> Iterator[FloatArray]:
        """Yield each station's depths in mm, as steps by members."""
        shape = (len(margins), max(map(len, margins)), members)
        rng = np.random.default_rng(seed)
        noise = np.tensordot(np.linalg.cholesky(self.between), rng.standard_normal(shape), 1)
        for margin, window, own in zip(margins, self.persistence, noise, strict=True):
            scores = _persisting(own[: len(margin)], window)
            yield margin.ppf(_stratified(scores, rng))


def correlation(
    level: FloatArray, dry: BoolArray, p_dry: FloatArray, prior: FloatArray | float
) -> FloatArray:
    """Return the correlation matrix of the normal scores behind cases by variables.

    `level` is each outcome's place in its forecast (the PIT), NaN where unknown. A dry case gets
    the mean score below its limit. The covariance of such scores is a power series in the true
    correlation (Mehler's formula), which is solved for it. Pairs with few cases lean on `prior`.
    """
    known = np.isfinite(level)
    limit = ndtri(np.clip(np.where(known, p_dry, 0.5), 1e-4, 1 - 1e-4))
    below = -_density(limit) / ndtr(limit)
    scores = np.where(known, np.where(dry, below, ndtri(np.clip(level, 1e-4, 1 - 1e-4))), 0)
    terms = (term * known for term in _hermite_terms(limit, below))
    series = np.array([term.T @ term for term in terms])

    def sizes(squares: FloatArray) -> FloatArray:
        paired = squares.T @ known
        return np.sqrt(paired * paired.T)

    # The scores' spread is taken as it came, so that ranges a little too wide do not matter.
    expected = sizes(_variance(limit, below) * known)
    covariance = scores.T @ scores * expected / np.maximum(sizes(scores**2), 1e-12)
    estimate = np.zeros_like(covariance)
    for halving in range(1, 11):
        implied = sum(term * estimate**power for term, power in zip(series, _POWERS, strict=True))
        estimate += np.sign(covariance - implied) / 2**halving
    worth = series[0] / (series[0] + _PRIOR_WORTH)
    return _nearest_correlation(worth * estimate + (1 - worth) * prior)


def fading(steps: int, lag_one: float) -> FloatArray:
    """Return the correlations between consecutive steps of a first-order autoregression."""
    return lag_one ** np.abs(np.subtract.outer(np.arange(steps), np.arange(steps)))


def _density(score: FloatArray) -> FloatArray:
    return np.exp(-(score**2) / 2) / np.sqrt(2 * np.pi)


def _variance(limit: FloatArray, below: FloatArray) -> FloatArray:
    return ndtr(-limit) + (limit - below) * _density(limit)


def _hermite_terms(limit: FloatArray, below: FloatArray) -> Iterator[FloatArray]:
    """Yield the censored score's coefficients on the orthonormal Hermite polynomials."""
    density, left = _density(limit), _variance(limit, below)
    # Each of these is a polynomial's integral against the density, from the limit upward.
    earlier, latest, factorial = ndtr(-limit), density, 1
    for degree in _POWERS[:-1]:
        factorial *= degree
        term = (earlier + (limit - below) * latest) / np.sqrt(factorial)
        yield term
        left = left - term**2
        earlier, latest = latest, limit * latest - (degree - 1) * earlier
    yield np.sqrt(np.maximum(left, 0))


def _nearest_correlation(pairwise: FloatArray) -> FloatArray:
    """Make correlations that were estimated pair by pair agree with each other."""
    np.fill_diagonal(pairwise, 1)
    spreads, axes = np.linalg.eigh(pairwise)
    matrix = (axes * np.maximum(spreads, 1e-3)) @ axes.T
    scale = np.sqrt(np.diag(matrix))
    return matrix / np.outer(scale, scale)


def _persisting(noise: FloatArray, window: FloatArray) -> FloatArray:
    root = np.linalg.cholesky(window[: len(noise), : len(noise)])
    size = len(root)
    scores = noise * root[-1, -1]
    scores[:size] = root @ noise[:size]
    memory = -np.linalg.inv(root)[-1, :-1] * root[-1, -1]
    for step in range(size, len(noise)):
        scores[step] += memory @ scores[step - size + 1 : step]
    # Unequal correlations along the window would otherwise let the spread stray from 1.
    if len(noise) > size:
        scores[size:] /= _settled_spread(memory, root[-1, -1])
    return scores


def _settled_spread(memory: FloatArray, shock: float) -> float:
    response = np.fft.rfft(np.append(1, -memory[::-1]), 4096)
    return shock * float(np.sqrt(np.mean(np.abs(response) ** -2)))


def _stratified(scores: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Return levels. A large ensemble has one member in each equally likely slice of a margin."""
    members = scores.shape[1]
    if members < _FEWEST_TO_STRATIFY:
        return ndtr(scores)
    levels = np.empty_like(scores)
    slices = (np.arange(members) + rng.random(scores.shape)) / members
    np.put_along_axis(levels, scores.argsort(axis=1), slices, axis=1)
    return levels
