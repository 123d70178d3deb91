"""Particle swarm optimization."""

from dataclasses import dataclass

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.optimize.base import WIDTH, Factor, Optimizer, Run, Steps

TOP_SPEED = 0.2 * WIDTH


@dataclass(frozen=True, kw_only=True)
class PSO(Optimizer):
    """Each particle is drawn to its own best point by `c1`, and to the swarm's by `c2`.

    Inertia falls from 0.9 to 0.4 over the budget. A particle stops where it meets a wall.
    """

    c1: Factor = 2.0
    c2: Factor = 2.0

    def steps(self, run: Run) -> Steps:
        swarm = memory = yield run.first(self.agents(run))
        velocity = np.zeros_like(swarm.x)
        while True:
            swarm = yield self._fly(swarm.x, velocity, memory.x, run)
            memory = memory.improved_by(swarm)

    def _fly(
        self, x: FloatArray, velocity: FloatArray, own_best: FloatArray, run: Run
    ) -> FloatArray:
        """Update `velocity` in place and return the new positions."""
        own, social = run.rng.random((2, *x.shape))
        own *= self.c1
        own *= own_best - x
        social *= self.c2
        social *= run.best - x
        velocity *= 0.9 - 0.5 * run.progress
        velocity += own
        velocity += social
        velocity.clip(-TOP_SPEED, TOP_SPEED, out=velocity)
        moved = x + velocity
        velocity[np.abs(moved) > 1] = 0.0
        return moved
