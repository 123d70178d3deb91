"""Orca predation (Jiang et al. 2022), and with Gaussian mutation (Ehteram et al. 2024)."""

from dataclasses import dataclass

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.optimize.base import Chance, Factor, Optimizer, Population, Run, Steps


@dataclass(frozen=True, kw_only=True)
class OPA(Optimizer):
    """Each orca drives or encircles the prey, then attacks. It keeps only moves that improve.

    `p1` is the chance of encircling, `q` that a drive heads straight for the best point, and
    `attraction` is the papers' F.
    """

    p1: Chance = 0.5
    q: Chance = 0.9
    attraction: Factor = 2.0

    def steps(self, run: Run) -> Steps:
        pod = yield run.first(self.agents(run))
        while True:
            chasers = pod.improved_by((yield self._chase(pod.x, run)))
            pod = chasers.improved_by((yield self._attack(pod.x, chasers, run)))
            if (mutants := self._mutate(pod.x, run)) is not None:
                pod = pod.improved_by((yield mutants))

    def _chase(self, x: FloatArray, run: Run) -> FloatArray:
        tactic, size, share, step, pull, reach = run.rng.random((6, len(x), 1))
        centre = share * x.mean(axis=0) + (1 - share) * x
        herded = x + step * (pull * run.best - self.attraction * centre)
        driven = np.where(size > self.q, herded, 2 * reach * run.best)
        first, second, third = run.partners(x)
        encircled = first + run.uniform(-1, 1, x.shape) * (1 - run.progress) * (second - third)
        return np.where(tactic > self.p1, driven, encircled)

    def _attack(self, x: FloatArray, chasers: Population, run: Run) -> FloatArray:
        leaders = chasers.x[np.argsort(chasers.loss, kind="stable")[:4]].mean(axis=0)
        others = run.partners(chasers.x).mean(axis=0)
        follow, scatter = run.uniform(0, 2, (len(x), 1)), run.uniform(-2.5, 2.5, (len(x), 1))
        return chasers.x + follow * (leaders - chasers.x) + scatter * (others - x)

    def _mutate(self, x: FloatArray, run: Run) -> FloatArray | None:
        return None


@dataclass(frozen=True, kw_only=True)
class GMOPA(OPA):
    """After the attack, each orca tries a normal draw centred halfway to the best point."""

    def _mutate(self, x: FloatArray, run: Run) -> FloatArray:
        return (run.best + x) / 2 + np.abs(run.best - x) * run.normal(x.shape)
