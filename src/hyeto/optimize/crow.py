"""Crow search (Askarzadeh 2016)."""

from dataclasses import dataclass

import numpy as np

from hyeto.optimize.base import Chance, Factor, Optimizer, Run, Steps


@dataclass(frozen=True, kw_only=True)
class CrowSearch(Optimizer):
    """Each crow flies toward a random crow's best point, up to `flight` times the distance.

    With chance `awareness` it is noticed, and lands anywhere.
    """

    awareness: Chance = 0.1
    flight: Factor = 2.0

    def steps(self, run: Run) -> Steps:
        flock = memory = yield run.first(self.agents(run))
        count = len(flock.x)
        while True:
            noticed, length = run.rng.random((2, count, 1))
            hidden = memory.x[run.picks(count, count)]
            followed = flock.x + length * self.flight * (hidden - flock.x)
            flock = yield np.where(noticed < self.awareness, run.anywhere(count), followed)
            memory = memory.improved_by(flock)
