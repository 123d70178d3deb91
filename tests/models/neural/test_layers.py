"""Each layer against a plain NumPy version of its definition."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import special

from hyeto.models.neural.layers import CausalConvolution, Forecasting, Shrinkage, Training
from hyeto.models.neural.network import (
    Convolutional,
    Layout,
    Perceptron,
    Recurrent,
    Stack,
    receptive_field,
)

CLOSE = {"atol": 2e-5, "rtol": 1e-4}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def shaken(layer, rng):
    """Move every weight, so that no bias is zero and no gain is neutral."""
    return jax.tree.map(lambda w: w + rng.normal(0, 0.3, w.shape).astype(np.float32), layer)


def run(layer, *inputs, moments=()):
    return np.asarray(jax.jit(lambda *values: layer(*values, Forecasting(moments)))(*inputs))


def convolved(layer, sequence, dilation):
    weights = layer.gain * layer.direction / np.linalg.norm(layer.direction, axis=0)
    weights = weights.reshape(-1, sequence.shape[2], len(layer.bias))
    result = np.zeros((*sequence.shape[:2], len(layer.bias))) + layer.bias
    for step in range(len(sequence)):
        for k, weight in enumerate(weights):
            if step >= k * dilation:
                result[step] += sequence[step - k * dilation] @ weight
    return result


def shrunk(layer, sequence, moments):
    size = np.abs(sequence).mean(axis=0)
    hidden = (size @ layer.squeeze - moments[0]) / np.sqrt(moments[1] + 1e-5)
    hidden = np.maximum(layer.gain * hidden + layer.shift, 0)
    threshold = size * special.expit(hidden @ layer.excite.weight + layer.excite.bias)
    return np.sign(sequence) * np.maximum(np.abs(sequence) - threshold, 0)


@pytest.mark.parametrize(("kernel", "dilation"), [(2, 1), (3, 2), (5, 4), (3, 16)])
def test_a_convolution_is_the_sum_over_dilated_past_steps(rng, kernel, dilation):
    layer = shaken(CausalConvolution(rng, 3, 4, kernel, dilation), rng)
    sequence = rng.normal(size=(10, 2, 3))
    result = jax.jit(lambda values: layer(values))(sequence)
    np.testing.assert_allclose(result, convolved(layer, sequence, dilation), **CLOSE)


@pytest.mark.parametrize("shrinks", [False, True])
def test_a_stack_is_residual_blocks_of_doubling_dilation(rng, shrinks):
    stack = shaken(Stack(rng, Layout(9, 2, 3), 5, 3, 3, shrinks), rng)
    window, statics = rng.normal(size=(9, 4, 2)), rng.normal(size=(4, 3))
    moments = rng.uniform(0.5, 1, (3, 2, 5))
    expected, offset = window, statics @ stack.from_statics
    for block, dilation, kept in zip(stack.blocks, [1, 2, 4], moments, strict=True):
        hidden = np.maximum(convolved(block.first, expected, dilation) + offset, 0)
        branch = convolved(block.second, hidden, dilation)
        branch = shrunk(block.shrinkage, branch, kept) if shrinks else np.maximum(branch, 0)
        residual = expected @ block.resize if dilation == 1 else expected
        expected, offset = np.maximum(branch + residual, 0), 0
    np.testing.assert_allclose(run(stack, window, statics, moments=moments), expected[-1], **CLOSE)


@pytest.mark.parametrize(("kernel", "blocks", "steps"), [(2, 1, 3), (3, 2, 13), (2, 3, 15)])
def test_the_last_output_sees_exactly_its_receptive_field(rng, kernel, blocks, steps):
    stack = Stack(rng, Layout(20, 1, 1), 16, kernel, blocks, shrinks=False)
    # Row 0 is untouched; row 1 + i differs from it at step i alone.
    windows = rng.normal(size=(20, 1, 1)) + 50 * np.eye(20, 21, 1)[..., None]
    features = run(stack, windows, np.zeros((21, 1)))
    seen = np.abs(features[1:] - features[0]).max(axis=1) > 1e-5
    assert np.flatnonzero(seen).tolist() == list(range(20 - steps, 20))
    assert receptive_field(kernel, blocks) == steps


def test_a_later_step_never_changes_a_block_s_earlier_output(rng):
    block = shaken(Stack(rng, Layout(12, 4, 1), 4, 3, 2, shrinks=False).blocks[1], rng)
    sequence = rng.normal(size=(12, 1, 4)).repeat(2, axis=1)
    sequence[7:, 1] += 5
    outputs = run(block, sequence, 0.0)
    np.testing.assert_array_equal(outputs[:7, 0], outputs[:7, 1])
    assert not np.allclose(outputs[7, 0], outputs[7, 1])


def test_the_second_stack_reads_from_newest_to_oldest(rng):
    layout = Layout(8, 2, 1)
    stack = Stack(rng, layout, 4, 2, 2, shrinks=False)
    window = rng.normal(size=(8, 2))
    rows = np.array([[*window.ravel(), 1], [*window[::-1].ravel(), 1]])
    features = run(Convolutional([stack, stack], layout), rows)
    np.testing.assert_allclose(features[0], np.roll(features[1], 4), **CLOSE)
    assert not np.allclose(features[0], features[1])


def test_shrinkage_takes_one_threshold_a_channel_off_both_signs(rng):
    layer, sequence = shaken(Shrinkage(rng, 6), rng), rng.normal(size=(40, 3, 6))
    result = run(layer, sequence, moments=[np.array([[0.0], [1.0]])])
    taken = np.abs(sequence) - np.abs(result)
    threshold = taken.max(axis=0)
    assert ((threshold > 0) & (threshold < np.abs(sequence).mean(axis=0))).all()
    np.testing.assert_allclose(taken, np.minimum(np.abs(sequence), threshold), **CLOSE)
    assert set(np.sign(result).ravel()) == {-1, 0, 1}
    assert (result * sequence >= 0).all()


def test_in_training_shrinkage_normalises_by_the_batch(rng):
    layer, sequence = shaken(Shrinkage(rng, 6), rng), rng.normal(size=(8, 30, 6))
    result = jax.jit(lambda values: layer(values, Training(0.0, 0)))(sequence)
    hidden = np.abs(sequence).mean(axis=0) @ layer.squeeze
    expected = shrunk(layer, sequence, [hidden.mean(axis=0), hidden.var(axis=0)])
    np.testing.assert_allclose(result, expected, **CLOSE)


@pytest.mark.parametrize(("name", "squash"), [("tanh", np.tanh), ("sigmoid", special.expit)])
def test_the_lstm_follows_its_gate_equations(rng, name, squash):
    lstm, rows = shaken(Recurrent(rng, Layout(6, 2, 3), 5, name), rng), rng.normal(size=(4, 15))
    hidden = cell = np.zeros((4, 5))
    for step in range(6):
        gates = rows[:, 2 * step : 2 * step + 2] @ lstm.from_window + hidden @ lstm.from_state
        gates += rows[:, 12:] @ lstm.from_statics.weight + lstm.from_statics.bias
        i, f, g, o = np.split(gates, 4, axis=1)
        cell = special.expit(f) * cell + special.expit(i) * squash(g)
        hidden = special.expit(o) * squash(cell)
    np.testing.assert_allclose(run(lstm, rows), hidden, **CLOSE)


def test_the_perceptron_is_dense_layers(rng):
    trunk = shaken(Perceptron(rng, Layout(0, 0, 3), 5, 2, "tanh"), rng)
    rows, (first, second) = rng.normal(size=(4, 3)), trunk.layers
    expected = np.tanh(np.tanh(rows @ first.weight + first.bias) @ second.weight + second.bias)
    np.testing.assert_allclose(run(trunk, rows), expected, **CLOSE)


def test_dropout_is_unbiased_and_independent_between_layers_and_steps():
    @jax.jit
    def two_layers(seed):
        mode = Training(jnp.float32(0.3), seed)
        return [mode.drop(jnp.ones(20_000)) for _ in range(2)]

    masks = np.array([*two_layers(np.uint32(7)), *two_layers(np.uint32(8))])
    np.testing.assert_allclose((masks == 0).mean(axis=1), 0.3, atol=0.015)
    np.testing.assert_allclose(masks.mean(axis=1), 1, atol=0.02)
    np.testing.assert_allclose(np.corrcoef([*masks, np.roll(masks[0], 1)]), np.eye(5), atol=0.03)
