"""The adaptive neuro-fuzzy inference system."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.settings import Count, Positive
from hyeto.models import trainers
from hyeto.models.memory import blocks, by_blocks
from hyeto.models.ridge import Ridge, ridge_fit
from hyeto.models.settings import Seed
from hyeto.models.shallow.fuzzy_sets import Membership, Premises
from hyeto.models.shallow.linear import with_ones
from hyeto.models.shallow.screening import ScreenedRegressor, strongest_inputs

MAX_GRID_RULES = 64

# Each training's usual epochs, and how many it may go without gain.
_SCHEDULES = {"hybrid": (15, 3), "gradient": (150, 20)}
# A rule's departure from the line that all rules share pays 1 / this^2 times the ridge.
_DEPARTURE = 0.7
_HOLDOUT = 0.2
_MOMENTUM = 0.9


class Rules(NamedTuple):
    """`lines` is (rule, input + 1): each rule's slopes, then its constant."""

    premises: Premises
    lines: FloatArray


@dataclass(repr=False, eq=False)
class Anfis(ScreenedRegressor):
    """First-order Takagi-Sugeno rules: y is the mean of their lines, weighted by their firing.

    The strongest `premises` inputs (None: all) have `sets` fuzzy sets each, and every combination
    is a rule. Past 64 rules there is instead one for each of `clusters` k-means clusters.
    "least-squares" training solves for the lines and leaves the sets; "hybrid" alternates that
    with a step of length `rate` on the sets; "gradient" moves both by gradient descent.
    """

    sets: Annotated[int, Meta(ge=2, le=MAX_GRID_RULES)] = 2
    membership: Membership = "gaussian"
    training: Literal["hybrid", "least-squares", "gradient"] = "hybrid"
    premises: Count | None = 3
    clusters: Annotated[int, Meta(ge=2, le=MAX_GRID_RULES)] = 8
    epochs: Count | None = None
    rate: Positive = 0.1
    ridge: Ridge = "auto"
    inputs: Count | None = 12
    random_state: Seed = 0

    def _learn(self, X: FloatArray, y: FloatArray) -> None:
        self.read_ = self._premise_columns(X, y)
        # Sets spread over the whole range would spend themselves on a few storms.
        self.limits_ = np.quantile(X[:, self.read_], [0.01, 0.99], axis=0)
        premises = self._first_premises(self._premise_inputs(X))
        if self.training == "least-squares":
            self.rules_ = self._solve(premises, X, y)
            return
        early, late = trainers.split_latest(len(y), _HOLDOUT)
        train = self._hybrid if self.training == "hybrid" else self._descend
        steps = train(premises, X[early], y[early])
        epochs, patience = _SCHEDULES[self.training]
        self.rules_ = trainers.stop_early(
            next(steps),
            steps,
            lambda rules: float(np.mean((self._infer(rules, X[late]) - y[late]) ** 2)),
            self.epochs or epochs,
            patience,
        )
        if self.training == "hybrid":
            self.rules_ = self._solve(self.rules_.premises, X, y)

    def _answer(self, X: FloatArray) -> FloatArray:
        return by_blocks(partial(self._infer, self.rules_), X, self.rules_.lines.size)

    def _premise_columns(self, X: FloatArray, y: FloatArray) -> IntArray:
        if self.premises is None or X.shape[1] <= self.premises:
            return np.arange(X.shape[1])
        return strongest_inputs(X, y, self.premises)[0]

    def _premise_inputs(self, X: FloatArray) -> FloatArray:
        return X[:, self.read_].clip(*self.limits_)

    def _first_premises(self, X: FloatArray) -> Premises:
        self.notes_ = []
        if int(self.sets) ** X.shape[1] <= MAX_GRID_RULES:
            return Premises.grid(self.membership, X, self.sets)
        premises = Premises.clusters(self.membership, X, self.clusters, self.random_state)
        self.notes_ = [
            f"A grid of {self.sets} fuzzy sets on {X.shape[1]} inputs has more than "
            f"{MAX_GRID_RULES} rules, so ANFIS used one for each of {len(premises.rules)} clusters."
        ]
        return premises

    def _infer(self, rules: Rules, X: FloatArray) -> FloatArray:
        firing = rules.premises.firing(self._premise_inputs(X))
        return (firing * (rules.lines @ with_ones(X))).sum(axis=0)

    def _solve(self, premises: Premises, X: FloatArray, y: FloatArray) -> Rules:
        """Fit the lines, shrunk toward a common one so that a rule with few rows stays tame."""

        def terms(x: FloatArray) -> FloatArray:
            firing = _DEPARTURE * premises.firing(self._premise_inputs(x))
            shares = np.vstack([np.ones(len(x)), firing])
            return (shares[:, None] * with_ones(x)).reshape(-1, len(x)).T

        weights, bias = ridge_fit(X, y, self.ridge, terms)
        common, *own = weights.reshape(-1, X.shape[1] + 1)
        common[-1] += bias
        return Rules(premises, common + _DEPARTURE * np.array(own))

    def _gradient(
        self, rules: Rules, X: FloatArray, y: FloatArray
    ) -> tuple[float, FloatArray, FloatArray]:
        """Return half the mean squared error, and its gradients by the sets and by the lines."""
        loss = 0.0
        by_sets, by_lines = np.zeros_like(rules.premises.shape), np.zeros_like(rules.lines)
        for rows in blocks(len(y), rules.premises.shape.size + len(rules.lines)):
            read, x = self._premise_inputs(X[rows]), with_ones(X[rows])
            firing, answers = rules.premises.firing(read), rules.lines @ x
            output = (firing * answers).sum(axis=0)
            error = output - y[rows]
            loss += error @ error / 2
            by_sets += rules.premises.gradient(read, firing * error * (answers - output))
            by_lines += (firing * error) @ x.T
        return loss / len(y), by_sets / len(y), by_lines / len(y)

    def _hybrid(self, premises: Premises, X: FloatArray, y: FloatArray) -> Iterator[Rules]:
        while True:
            rules = self._solve(premises, X, y)
            yield rules
            _, slope, _ = self._gradient(rules, X, y)
            step = self.rate * slope / max(float(np.linalg.norm(slope)), 1e-12)
            premises = premises.moved(premises.shape - step)

    def _descend(self, premises: Premises, X: FloatArray, y: FloatArray) -> Iterator[Rules]:
        def unpack(weights: FloatArray) -> Rules:
            shape, lines = np.split(weights, [premises.shape.size])
            return Rules(premises.moved(shape), lines.reshape(len(premises.rules), -1))

        def objective(weights: FloatArray) -> tuple[float, FloatArray]:
            loss, by_sets, by_lines = self._gradient(unpack(weights), X, y)
            return loss, np.append(by_sets, by_lines)

        start = np.append(premises.shape, np.zeros((len(premises.rules), X.shape[1] + 1)))
        yield unpack(start)
        yield from map(unpack, trainers.momentum_descent(objective, start, self.rate, _MOMENTUM))
