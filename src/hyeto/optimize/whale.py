"""Whale optimization (Mirjalili and Lewis 2016), and the variants of Elshewey et al. (2025)."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.optimize.base import Optimizer, Run, Steps
from hyeto.optimize.swarm import PSO

PATIENCE = 3


@dataclass(frozen=True, kw_only=True)
class WOA(Optimizer):
    """Half the whales spiral in on the best point. The rest encircle it, or a random whale."""

    circles_guides: ClassVar[bool] = True

    def steps(self, run: Run) -> Steps:
        x, _ = yield run.first(self.agents(run))
        while True:
            x, _ = yield self._swim(x, run)

    def _swim(self, x: FloatArray, run: Run) -> FloatArray:
        tactic, turn = run.uniform(-1, 1, (2, len(x), 1))
        # Tiled once, because broadcasting a short row takes twice as long.
        best = run.best[None].repeat(len(x), axis=0)
        moved = best - x
        np.abs(moved, out=moved)
        moved *= np.exp(turn) * np.cos(2 * np.pi * turn)
        moved += best
        (rows,) = (tactic[:, 0] < 0).nonzero()
        moved[rows] = self._encircle(x, rows, best[: len(rows)], run)
        return moved

    def _encircle(self, x: FloatArray, rows: IntArray, prey: FloatArray, run: Run) -> FloatArray:
        """Return prey - A |C prey - x| for these rows; where |A| >= 1 the prey is a guide."""
        own, limit = x.take(rows, axis=0), 2 * (1 - run.progress)
        step, moved = run.uniform(-limit, limit, own.shape), run.uniform(0, 2, own.shape)
        if limit > 1:
            far = np.abs(step) >= 1
            prey = np.where(far, self._guides(x, rows, run), prey)
            if not self.circles_guides:
                step[far] = 0.0
        moved *= prey
        moved -= own
        np.abs(moved, out=moved)
        moved *= step
        return np.subtract(prey, moved, out=moved)

    def _guides(self, x: FloatArray, rows: IntArray, run: Run) -> FloatArray:
        """Return the points that these whales explore."""
        return x.take(run.picks(len(x), len(rows)), axis=0)


@dataclass(frozen=True, kw_only=True)
class GuidedWOA(WOA):
    """An explorer lands on a blend of three random whales. The equation is a reconstruction."""

    circles_guides: ClassVar[bool] = False

    def _guides(self, x: FloatArray, rows: IntArray, run: Run) -> FloatArray:
        first, second, third = run.partners(x)[:, rows]
        w1, w2, w3 = run.rng.random((3, len(rows), 1))
        z = 1 - run.progress**2
        return w1 / 2 * first + z * w2 * (second - third) + (1 - z) * w3 * (x[rows] - first)


@dataclass(frozen=True, kw_only=True)
class ADPSOGuidedWOA(PSO, GuidedWOA):
    """Explorers take the guided whale's step, and the rest the particle's.

    The explorers start as half the agents, and range from 30% while the best point improves to
    70% while it stalls. These rules are a reconstruction.
    """

    def steps(self, run: Run) -> Steps:
        swarm = memory = yield run.first(self.agents(run))
        velocity, agents = np.zeros_like(swarm.x), len(swarm.x)
        fewest, most = math.ceil(3 * agents / 10), 7 * agents // 10
        explorers, stalled = agents // 2, 0
        while True:
            exploring = np.argsort(run.rng.random(agents), kind="stable")[:explorers]
            moved = self._fly(swarm.x, velocity, memory.x, run)
            moved[exploring], velocity[exploring] = self._swim(swarm.x, run)[exploring], 0.0
            best_before = run.best_loss
            swarm = yield moved
            memory = memory.improved_by(swarm)
            if run.best_loss < best_before:
                explorers, stalled = max(explorers - 1, fewest), 0
            elif (stalled := stalled + 1) == PATIENCE:
                explorers, stalled = min(explorers + 1, most), 0
