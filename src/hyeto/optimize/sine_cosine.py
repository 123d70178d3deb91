"""The sine-cosine algorithm (Mirjalili 2016)."""

from dataclasses import dataclass

import numpy as np

from hyeto.optimize.base import Factor, Optimizer, Run, Steps


@dataclass(frozen=True, kw_only=True)
class SineCosine(Optimizer):
    """Each coordinate swings by its distance from a random multiple of the best point.

    The swing's `amplitude` falls to zero over the budget.
    """

    amplitude: Factor = 2.0

    def steps(self, run: Run) -> Steps:
        x, _ = yield run.first(self.agents(run))
        while True:
            turn, reach = run.rng.random((2, *x.shape))
            # The sine and the cosine of a uniform angle have one distribution, so a sine serves
            # for both. Single precision is ample for a random factor, and several times faster.
            wave = np.sin(2 * np.pi * turn.astype(np.float32))
            wave *= self.amplitude * (1 - run.progress)
            x, _ = yield x + wave * np.abs(reach * (2 * run.best) - x)
