"""The one training loop, compiled whole: epochs, shuffling, batches and early stopping.

Only shapes, the loss and the optimizer are compiled in. The number of rows and every number in a
`Plan` are data, so the folds of a backtest and most candidates of a search share one program.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array, lax
from jax.flatten_util import ravel_pytree

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import FitError
from hyeto.models.neural.compiling import compiled
from hyeto.models.neural.layers import Forecasting, Training
from hyeto.models.neural.network import Network

Cost = Callable[[Array, Array], Array]

OPTIMIZERS = {
    "adam": optax.scale_by_adam(),
    "rmsprop": optax.scale_by_rms(),
    "sgd": optax.trace(decay=0.9),
}
_MAX_GRADIENT = 5.0
_MOMENTS_RECENCY = 0.1
# Rows are padded to the first of these, which holds 170 years of months, or the second times 4^k.
_FEW_ROWS, _MANY_ROWS = 2**11, 2**14
CHUNK = 256


class Plan(NamedTuple):
    """How to train. The fields mean what the estimators' settings of the same names do."""

    rate: Any
    dropout: Any
    penalty: Any
    averaging: Any
    epochs: Any
    patience: Any


class Model(NamedTuple):
    """A network and the moments that its layers normalise by."""

    network: Network
    moments: list[Any]

    def run(self, inputs: Array) -> tuple[Array, Array]:
        """Return the outputs and the trunk's features."""
        return self.network(inputs, Forecasting(self.moments))


class Examples(NamedTuple):
    """Rows to learn from. A row's outputs are added to its `start`, of (parameters, leads)."""

    inputs: Any
    start: Any
    target: Any

    def at(self, picked: Array) -> "Examples":
        return Examples(*(part[picked] for part in self))

    def total(self, cost: Cost, outputs: Array) -> Array:
        """Return the cost of the outputs, summed over the targets that are known."""
        known = ~jnp.isnan(self.target)
        outputs = self.start + outputs.reshape(self.start.shape)
        return jnp.where(known, cost(outputs, jnp.where(known, self.target, 0)), 0).sum()


class Progress(NamedTuple):
    """The last epoch run and the best one, with their costs. Epoch 0 is the untrained network."""

    epoch: Any
    cost: Any
    best_epoch: Any
    best_cost: Any


class _Rows(NamedTuple):
    """Padded rows. Those before `taught` train, and those from `held` up to `end` judge."""

    examples: Examples
    order: Any
    taught: Any
    held: Any
    end: Any


class _Kept(NamedTuple):
    """What is judged and may be kept: running means of the weights and of the layers' moments."""

    weights: Array
    moments: list[Array]


class _Learning(NamedTuple):
    """What each batch updates. `memory` is the optimizer's."""

    weights: Array
    memory: Any
    kept: _Kept


class _Epochs(NamedTuple):
    """What one epoch hands to the next."""

    learning: _Learning
    best: _Kept
    progress: Progress


def train(
    model: Model,
    examples: Examples,
    held_back: int,
    plan: Plan,
    rng: np.random.Generator,
    **fixed: Any,
) -> tuple[Model, Progress]:
    """Return the model of the epoch that did best on the last `held_back` rows, or on all if 0.

    `fixed` names the `cost`, the `optimizer` and the `batch` size.
    """
    end = len(examples.inputs)
    taught, capacity = end - held_back, _capacity(end)
    rows = _Rows(
        Examples._make(_padded(part, capacity, np.float32) for part in examples),
        order=_padded(rng.permutation(taught), capacity, np.int32),
        taught=np.int32(taught),
        held=np.int32(taught if held_back else 0),
        end=np.int32(end),
    )
    plan = Plan._make(np.array(plan, np.float32))
    seed = rng.integers(2**32, dtype=np.uint32)
    model, progress = compiled(_loop, model, rows, plan, seed, brief=end <= _FEW_ROWS, **fixed)
    if not progress.best_epoch and not np.isfinite(progress.cost):
        raise FitError(f"The network diverged. Choose a rate below {plan.rate:g}.")
    return model, Progress(*(value.item() for value in progress))


def apply(model: Model, inputs: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return `model.run(inputs)`, in chunks of one size so that any number of rows will do."""
    parts = (inputs[first : first + CHUNK] for first in range(0, len(inputs), CHUNK))
    chunks = [
        compiled(Model.run, model, _padded(part, CHUNK, np.float32), brief=True) for part in parts
    ]
    outputs, features = (np.concatenate(part, dtype=float) for part in zip(*chunks, strict=True))
    return outputs[: len(inputs)], features[: len(inputs)]


def _capacity(rows: int) -> int:
    capacity = _FEW_ROWS if rows <= _FEW_ROWS else _MANY_ROWS
    while capacity < rows:
        capacity *= 4
    return capacity


def _padded(values: Any, length: int, dtype: type) -> Any:
    padded: Any = np.zeros((length, *values.shape[1:]), dtype)
    padded[: len(values)] = values
    return padded


def _loop(
    model: Model, rows: _Rows, plan: Plan, seed: Array, *, cost: Cost, optimizer: str, batch: int
) -> tuple[Model, Progress]:
    # As one vector, all the weights are updated by one kernel.
    initial, rebuild = ravel_pytree(model.network)
    descent = optax.chain(
        optax.clip_by_global_norm(_MAX_GRADIENT),
        optax.add_decayed_weights(plan.penalty / rows.taught),
        OPTIMIZERS[optimizer],
    )
    batches = -(-rows.taught // batch)
    recency = 1 / (1 + plan.averaging * batches)

    def learn(epoch: Array, number: Array, state: _Learning) -> _Learning:
        # Going through one shuffle twice, with a shift between, gives each epoch its own order.
        places = (number * batch + jnp.arange(batch, dtype=jnp.int32)) % rows.taught
        some = rows.examples.at(rows.order[(rows.order[places] + epoch) % rows.taught])

        def batch_cost(network: Network) -> tuple[Array, list[Array]]:
            mode = Training(plan.dropout, seed + (epoch * batches + number).astype(jnp.uint32))
            return some.total(cost, network(some.inputs, mode)[0]) / batch, mode.moments

        gradient, moments = jax.grad(batch_cost, has_aux=True)(rebuild(state.weights))
        step, memory = descent.update(ravel_pytree(gradient)[0], state.memory, state.weights)
        weights = state.weights - plan.rate * step
        kept = _Kept(
            optax.incremental_update(weights, state.kept.weights, recency),
            optax.incremental_update(moments, state.kept.moments, _MOMENTS_RECENCY),
        )
        return _Learning(weights, memory, kept)

    def run_epoch(past: _Epochs) -> _Epochs:
        # Epoch 0 has no batches: it judges the untrained network, with the same compiled code.
        epoch = past.progress.epoch + 1
        state = lax.fori_loop(0, batches * (epoch > 0), partial(learn, epoch), past.learning)
        now = _held_cost(Model(rebuild(state.kept.weights), state.kept.moments), rows, cost)
        best, best_epoch, best_cost = optax.tree.where(
            now < past.progress.best_cost,
            (state.kept, epoch, now),
            (past.best, past.progress.best_epoch, past.progress.best_cost),
        )
        return _Epochs(state, best, Progress(epoch, now, best_epoch, best_cost))

    def goes_on(past: _Epochs) -> Array:
        progress = past.progress
        patient = progress.epoch - progress.best_epoch < plan.patience
        return (progress.epoch < plan.epochs) & patient & jnp.isfinite(progress.cost)

    untrained = _Kept(initial, model.moments)
    before = Progress(jnp.int32(-1), jnp.float32(0), jnp.int32(0), jnp.float32(jnp.inf))
    start = _Epochs(_Learning(initial, descent.init(initial), untrained), untrained, before)
    end = lax.while_loop(goes_on, run_epoch, start)
    return Model(rebuild(end.best.weights), end.best.moments), end.progress


def _held_cost(model: Model, rows: _Rows, cost: Cost) -> Array:
    """Return the mean cost of the rows that judge."""

    def add(number: Array, total: Array) -> Array:
        picked = rows.held + number * CHUNK + jnp.arange(CHUNK, dtype=jnp.int32)
        some = rows.examples.at(picked)
        some = some._replace(target=jnp.where(picked[:, None] < rows.end, some.target, jnp.nan))
        return total + some.total(cost, model.run(some.inputs)[0])

    count = rows.end - rows.held
    return lax.fori_loop(0, -(-count // CHUNK), add, jnp.float32(0)) / count
