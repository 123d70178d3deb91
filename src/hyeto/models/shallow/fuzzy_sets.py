"""The premises of fuzzy rules: membership functions, and how strongly each rule fires."""

import itertools
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.cluster.vq import kmeans
from scipy.special import softmax

from hyeto.core.arrays import FloatArray, IntArray

Membership = Literal["gaussian", "triangular", "trapezoidal"]

_NARROWEST = 0.05
# Outside its feet a set still holds this much, so a row that no rule covers gets equal weights.
_TRACE = 1e-12


@dataclass(frozen=True)
class Premises:
    """Fuzzy sets on each input, and the set that each rule takes from each.

    `shape` is (parameter, input, set). The parameters are the centre and then, as logarithms, a
    Gaussian's standard deviation; or the left and right slopes' widths, and a trapezoid's half top.
    `rules` is (rule, input).
    """

    membership: Membership
    shape: FloatArray
    rules: IntArray

    @classmethod
    def grid(cls, membership: Membership, X: FloatArray, sets: int) -> Self:
        """Space the sets evenly over each input, with a rule for every combination."""
        centres = np.linspace(X.min(axis=0), X.max(axis=0), sets, axis=1)
        spacing = np.broadcast_to(centres[:, 1:2] - centres[:, :1], centres.shape)
        rules = np.array(list(itertools.product(range(sets), repeat=X.shape[1])))
        return cls(membership, _shape(membership, centres, spacing), rules)

    @classmethod
    def clusters(cls, membership: Membership, X: FloatArray, count: int, seed: int | None) -> Self:
        """Give each k-means cluster a rule, with a set of its own on every input."""
        centres = kmeans(X, min(count, len(X)), iter=1, thresh=1e-3, rng=seed)[0].T
        reach = np.broadcast_to(4 * X.std(axis=0)[:, None], centres.shape)
        rules = np.repeat(np.arange(centres.shape[1])[:, None], X.shape[1], axis=1)
        return cls(membership, _shape(membership, centres, reach), rules)

    def moved(self, shape: FloatArray) -> Self:
        """Return the same rules on sets of another shape, none of them too narrow."""
        shape = shape.reshape(self.shape.shape)
        return replace(self, shape=np.vstack([shape[:1], shape[1:].clip(np.log(_NARROWEST), 10)]))

    def firing(self, X: FloatArray) -> FloatArray:
        """Return (rule, row): the product of each rule's memberships, as a share of all rules'."""
        logs, _ = self._log_memberships(X, slopes=False)
        return softmax(self._incidence() @ logs.reshape(-1, len(X)), axis=0)

    def gradient(self, X: FloatArray, blame: FloatArray) -> FloatArray:
        """Carry a loss's gradient by the rules' log strengths, (rule, row), back to `shape`."""
        logs, slopes = self._log_memberships(X, slopes=True)
        by_set = (self._incidence().T @ blame).reshape(logs.shape)
        return np.array([np.einsum("isr,isr->is", slope, by_set) for slope in slopes])

    def _incidence(self) -> FloatArray:
        return np.eye(self.shape.shape[2])[self.rules].reshape(len(self.rules), -1)

    def _log_memberships(self, X: FloatArray, slopes: bool) -> tuple[FloatArray, list[FloatArray]]:
        """Return (input, set, row) and, if asked, its derivative by each parameter."""
        offset = X.T.copy()[:, None] - self.shape[0, ..., None]
        widths = np.exp(self.shape[1:, ..., None])
        if self.membership == "gaussian":
            z = offset / widths[0]
            return -(z**2) / 2, [z / widths[0], z**2] if slopes else []
        left = offset < 0
        side = np.where(left, widths[0], widths[1])
        top = widths[2] if self.membership == "trapezoidal" else 0.0
        drop = np.maximum(np.abs(offset) - top, 0) / side
        held = np.maximum(1 - drop, _TRACE)
        if not slopes:
            return np.log(held), []
        rise = ((drop > 0) & (held > _TRACE)) / held
        by = [np.sign(offset) / side, drop * left, drop * ~left, top / side]
        return np.log(held), [rise * part for part in by[: len(self.shape)]]


def _shape(membership: Membership, centres: FloatArray, spacing: FloatArray) -> FloatArray:
    """Return sets that each fall to about a half at half their `spacing` from the centre."""
    shares = {"gaussian": [0.425], "triangular": [1.1, 1.1], "trapezoidal": [0.8, 0.8, 0.15]}
    widths = [np.maximum(share * spacing, _NARROWEST) for share in shares[membership]]
    return np.array([centres, *np.log(widths)])
