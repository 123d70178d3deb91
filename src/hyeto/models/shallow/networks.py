"""The one-hidden-layer network under three classical full-batch trainers."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.settings import Count, NonNegative, Positive
from hyeto.models import trainers
from hyeto.models.memory import check_table
from hyeto.models.settings import Fraction, Seed
from hyeto.models.shallow.perceptron import Perceptron, Units
from hyeto.models.shallow.screening import ScreenedRegressor


@dataclass(repr=False, eq=False)
class _Network(ScreenedRegressor):
    """Minimises the squared errors plus `decay` times the squared weights.

    It keeps the epoch that does best on the latest `holdout` of the rows; 0 trains on them all.
    """

    units: Units = 8
    epochs: Count = 300
    decay: NonNegative = 5.0
    holdout: Fraction = 0.2
    inputs: Count | None = 12
    random_state: Seed = 0

    _patience: ClassVar[int]

    def _learn(self, X: FloatArray, y: FloatArray) -> None:
        network = self.network_ = Perceptron(X.shape[1], self.units)
        start = network.start(np.random.default_rng(self.random_state))
        early, late = trainers.split_latest(len(y), self.holdout)
        self.weights_ = trainers.stop_early(
            start,
            self._steps(start, X[early], y[early]),
            lambda weights: float(np.mean((network.outputs(weights, X[late]) - y[late]) ** 2)),
            self.epochs,
            self._patience if self.holdout else self.epochs,
        )

    def _answer(self, X: FloatArray) -> FloatArray:
        return self.network_.outputs(self.weights_, X)

    def _objective(
        self, X: FloatArray, y: FloatArray, weights: FloatArray
    ) -> tuple[float, FloatArray]:
        loss, gradient = self.network_.gradient(weights, X, y)
        penalty = self.decay * weights
        return (loss + float(penalty @ weights) / 2) / len(y), (gradient + penalty) / len(y)

    @abstractmethod
    def _steps(self, start: FloatArray, X: FloatArray, y: FloatArray) -> Iterator[FloatArray]:
        """Yield the weights after each epoch."""


@dataclass(repr=False, eq=False)
class BackpropNetwork(_Network):
    """The network trained by gradient descent with momentum."""

    rate: Positive = 0.1
    momentum: Fraction = 0.9

    _patience = 40

    def _steps(self, start: FloatArray, X: FloatArray, y: FloatArray) -> Iterator[FloatArray]:
        objective = partial(self._objective, X, y)
        return trainers.momentum_descent(objective, start, self.rate, self.momentum)


@dataclass(repr=False, eq=False)
class ConjugateGradientNetwork(_Network):
    """The network trained by scaled conjugate gradient."""

    _patience = 20

    def _steps(self, start: FloatArray, X: FloatArray, y: FloatArray) -> Iterator[FloatArray]:
        return trainers.scaled_conjugate_gradient(partial(self._objective, X, y), start)


@dataclass(repr=False, eq=False)
class MarquardtNetwork(_Network):
    """The network trained by Levenberg-Marquardt."""

    epochs: Count = 50

    _patience = 6

    def _steps(self, start: FloatArray, X: FloatArray, y: FloatArray) -> Iterator[FloatArray]:
        network = self.network_
        what = f"Levenberg-Marquardt on {network.size:,} weights"
        check_table(network.size**2, what, "Use fewer units or inputs, or scg-nn")

        def loss(weights: FloatArray) -> float:
            error = network.outputs(weights, X) - y
            return float(error @ error + self.decay * weights @ weights)

        def normal_equations(weights: FloatArray) -> tuple[FloatArray, FloatArray]:
            curvature, gradient = network.normal_equations(weights, X, y)
            return curvature + self.decay * np.eye(network.size), gradient + self.decay * weights

        return trainers.levenberg_marquardt(loss, normal_equations, start)
