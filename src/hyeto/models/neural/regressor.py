"""What every network does as a scikit-learn regressor."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.core.settings import NonNegative, Positive
from hyeto.distribution import Distribution
from hyeto.models.base import Regressor
from hyeto.models.memory import check_room
from hyeto.models.neural.columns import Columns, rounded_up
from hyeto.models.neural.losses import HurdleGamma, SquaredError
from hyeto.models.neural.network import Layout, Network, Trunk
from hyeto.models.neural.training import CHUNK, Examples, Model, Plan, apply, train
from hyeto.models.settings import Seed

Epochs = Annotated[int, Meta(ge=1, le=100_000)]
Dropout = Annotated[float, Meta(ge=0, le=0.9)]

_X_RULES = {"dtype": np.float64}
_Y_RULES = {"dtype": np.float64, "ensure_2d": False, "ensure_all_finite": "allow-nan"}


@dataclass(repr=False, eq=False, kw_only=True)
class NetworkRegressor(Regressor, ABC):
    """A network with an output for each column of y, which is NaN where unknown.

    The last `holdout` of the rows judge each epoch. Training stops after `patience` epochs with
    no gain and keeps the best, which `progress_` names. The weights that are judged and kept are
    a running mean over about the last `averaging` epochs. `penalty` times half the sum of squared
    weights is added to the cost summed over rows, so it matters less as the record grows. `skip`
    adds a linear path from every input to the outputs.

    `roles` labels each column of X. Those labelled `odds`, one per column of y, hold the usual
    log odds of rain, which a network of the distribution only adjusts.
    """

    loss: Literal["squared", "distribution"] = "squared"
    optimizer: Literal["adam", "rmsprop", "sgd"] = "adam"
    rate: Positive = 0.003
    batch: Annotated[int, Meta(ge=2, le=4096)] = 64
    epochs: Epochs = 100
    patience: Epochs = 10
    holdout: Annotated[float, Meta(ge=0, le=0.5)] = 0.15
    dropout: Dropout = 0.1
    penalty: NonNegative = 20.0
    averaging: NonNegative = 1.0
    skip: bool = False
    roles: tuple[str, ...] | None = None
    random_state: Seed = 0

    shares_leads: ClassVar[bool] = True
    forecast_defaults: ClassVar[dict[str, Any]] = {"loss": "distribution"}

    @property
    def gives_distribution(self) -> bool:
        return self.loss == "distribution"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, target = self._training_rows(X, y, validate_separately=(_X_RULES, _Y_RULES))
        check_consistent_length(table, target)
        self.y_shape_ = target.shape[1:]
        target = target.reshape(len(table), -1)
        known = ~np.isnan(target)
        if not known.any(axis=0).all():
            raise InputError("A column of y is all NaN. Each needs at least one known value.")
        used = known.any(axis=1)
        self._fit(table[used], target[used])
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Return the mean of y, in y's shape."""
        outputs = self._outputs(self._new_rows(X))
        return self.loss_.mean(outputs).reshape(-1, *self.y_shape_)

    @available_if(lambda self: self.gives_distribution)
    def predict_distribution(self, X: ArrayLike) -> list[Distribution]:
        """Return a hurdle gamma for each column of y."""
        outputs = self._outputs(self._new_rows(X))
        return self.loss_.distributions(outputs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _fit(self, table: FloatArray, target: FloatArray) -> None:
        self.columns_ = Columns(table, *self._window(table.shape[1]))
        layout, self.leads_ = self.columns_.layout, target.shape[1]
        size_bytes = 4 * max(self.batch, CHUNK) * self._values_per_row(layout)
        check_room(size_bytes, "This network", "Choose a smaller network, batch or window")
        self.loss_: Any = (HurdleGamma if self.gives_distribution else SquaredError)(target)
        self.odds_ = self._odds_columns(table.shape[1])
        examples = Examples(
            self.columns_.arrange(table),
            _with_spare_leads(self._start(table), 0),
            _with_spare_leads(self.loss_.scaled(target), np.nan),
        )
        rng = np.random.default_rng(self.random_state)
        network = Network(
            self._trunk(rng, layout), layout.columns, examples.start[0].size, self.skip
        )
        self.model_, self.progress_ = train(
            Model(network, network.unit_moments()),
            examples,
            held_back=int(self.holdout * len(table)),
            plan=Plan._make(getattr(self, name) for name in Plan._fields),
            rng=rng,
            cost=self.loss_.cost,
            optimizer=self.optimizer,
            batch=int(self.batch),
        )

    def _odds_columns(self, columns: int) -> IntArray:
        roles = self.roles or ("",) * columns
        odds = np.flatnonzero([role == "odds" for role in roles])
        if len(roles) != columns or len(odds) not in (0, self.leads_):
            raise InputError("roles needs a label per column of X, and one odds per column of y.")
        return odds

    def _run(self, table: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the network's outputs, as (rows, parameters, leads), and its trunk's features."""
        outputs, features = apply(self.model_, self.columns_.arrange(table))
        start = self._start(table)
        return start + outputs.reshape(*start.shape[:2], -1)[..., : self.leads_], features

    def _start(self, table: FloatArray) -> FloatArray:
        start = np.tile(self.loss_.start, (len(table), 1, 1))
        if self.gives_distribution and self.odds_.size:
            start[:, 0] = table[:, self.odds_]
        return start

    def _outputs(self, table: FloatArray) -> FloatArray:
        return self._run(table)[0]

    @abstractmethod
    def _window(self, columns: int) -> tuple[int, int]:
        """Return the steps and variables of the window in a table this wide."""

    @abstractmethod
    def _trunk(self, rng: np.random.Generator, layout: Layout) -> Trunk:
        """Return the untrained trunk."""

    @abstractmethod
    def _values_per_row(self, layout: Layout) -> int:
        """Return roughly how many numbers the trunk holds for each row while it trains."""


def _with_spare_leads(values: FloatArray, fill: float) -> FloatArray:
    """Pad the last axis, so that fits for a few leads more or fewer share a program."""
    *others, leads = values.shape
    spare = np.full((*others, rounded_up(leads, 4) - leads), fill)
    return np.concatenate([values, spare], axis=-1)
