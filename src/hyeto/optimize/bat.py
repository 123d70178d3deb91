"""The bat algorithm (Yang 2010), with Levy flights."""

import itertools
import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.optimize.base import WIDTH, Factor, Optimizer, Run, Steps
from hyeto.optimize.swarm import TOP_SPEED

BETA = 1.5
SIGMA = (
    math.gamma(1 + BETA)
    * math.sin(math.pi * BETA / 2)
    / (math.gamma((1 + BETA) / 2) * BETA * 2 ** ((BETA - 1) / 2))
) ** (1 / BETA)


@dataclass(frozen=True, kw_only=True)
class Bat(Optimizer):
    """Each bat flies toward the best point, or takes a small walk around it, then a Levy flight.

    The pull is a frequency from `f_min` to `f_max`, `rate` scales the flight, and the walk is
    `alpha` of the range. A bat grows quieter, and so moves less often, with each move it accepts.
    """

    usual_population: ClassVar[int] = 20

    f_min: Factor = 0.0
    f_max: Factor = 4.0
    alpha: Factor = 1e-3
    rate: Factor = 1.0

    def __post_init__(self) -> None:
        if self.f_min > self.f_max:
            raise InputError(f"bat cannot take f_min={self.f_min:g} above f_max={self.f_max:g}.")

    def steps(self, run: Run) -> Steps:
        x, loss = yield run.first(self.agents(run))
        velocity, loudness, pulse = np.zeros_like(x), np.ones(len(x)), np.zeros(len(x))
        for iteration in itertools.count(1):
            to_best = run.best - x
            velocity += run.uniform(self.f_min, self.f_max, (len(x), 1)) * to_best
            velocity.clip(-TOP_SPEED, TOP_SPEED, out=velocity)
            moved = x + self.rate * velocity
            walking = run.rng.random(len(x)) > pulse
            walk = run.normal((walking.sum(), x.shape[1]))
            moved[walking] = run.best + self.alpha * WIDTH * walk
            moved -= 0.01 * levy(x.shape, run) * to_best
            trial = yield moved
            accepted = (trial.loss <= loss) & (run.rng.random(len(x)) < loudness)
            x[accepted], loss[accepted] = trial.x[accepted], trial.loss[accepted]
            loudness[accepted] *= 0.9
            pulse[accepted] = 0.5 * (1 - math.exp(-0.9 * iteration))


def levy(shape: tuple[int, ...], run: Run) -> FloatArray:
    """Return heavy-tailed steps by Mantegna's method: sigma u / |v|^(1 / beta), u and v normal."""
    u, v = run.normal((2, *shape))
    return SIGMA * u / (np.abs(v) + 1e-12) ** (1 / BETA)
