"""Picking out the inputs that matter, for learners that irrelevant ones would swamp."""

from abc import abstractmethod

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.settings import Count
from hyeto.models.base import ScaledRegressor

_FEWEST = 2


def strongest_inputs(X: FloatArray, y: FloatArray, most: int) -> tuple[IntArray, FloatArray]:
    """Choose standardised inputs by forward selection; return them and the squares each explains.

    An input may enter as x or as |x|, so that one whose effect is U-shaped is found too. Beyond
    the first two, selection ends when the best gain is no more than chance would give.
    """
    rows, count = X.shape
    terms = np.hstack([X, X])
    sizes = np.abs(X, out=terms[:, count:])
    sizes -= sizes.mean(axis=0)
    # With the chosen terms taken out: each term's product with y and with itself, and y's own.
    pull, room = y @ terms, np.einsum("ij,ij->j", terms, terms)
    left = y @ y
    directions = np.empty((0, 2 * count))
    explained: dict[int, float] = {}
    while len(explained) < most:
        gains = np.where(room > 1e-6 * rows, pull**2 / np.maximum(room, 1e-6), 0.0)
        best = int(gains.argmax())
        chance = 2 * np.log(count) * left / rows
        if gains[best] <= (chance if len(explained) >= _FEWEST else 0):
            break
        # One step of a pivoted Cholesky factorisation takes the chosen term out of all the rest.
        direction = (terms[:, best] @ terms - directions[:, best] @ directions) / room[best] ** 0.5
        pull = pull - direction * pull[best] / room[best] ** 0.5
        room = room - direction**2
        directions = np.vstack([directions, direction])
        left = max(left - gains[best], 1e-12 * rows)
        explained[best % count] = explained.get(best % count, 0.0) + gains[best]
    explained = explained or {0: 1.0}
    return np.array(list(explained)), np.array(list(explained.values()))


class ScreenedRegressor(ScaledRegressor):
    """A learner that reads at most `inputs` of the columns, the strongest first.

    Each is stretched by the fourth root of what it explains, so that distances follow the inputs
    that matter. With `inputs=None`, or no more columns than that, all are read as they stand.
    """

    inputs: Count | None
    columns_: IntArray

    def _fit(self, X: FloatArray, y: FloatArray) -> None:
        count = X.shape[1]
        self.columns_, self.stretch_ = np.arange(count), np.ones(count)
        if self.inputs is not None and count > self.inputs:
            self.columns_, explained = strongest_inputs(X, y, self.inputs)
            self.stretch_ = (explained / explained.max()) ** 0.25
        self._learn(self._screened(X), y)

    def _predict(self, X: FloatArray) -> FloatArray:
        return self._answer(self._screened(X))

    def _screened(self, X: FloatArray) -> FloatArray:
        return X.take(self.columns_, axis=1) * self.stretch_

    @abstractmethod
    def _learn(self, X: FloatArray, y: FloatArray) -> None:
        """Learn from the screened columns."""

    @abstractmethod
    def _answer(self, X: FloatArray) -> FloatArray:
        """Return the standardised target for the screened columns."""
