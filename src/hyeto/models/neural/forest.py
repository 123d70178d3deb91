"""Breiman's regression forest, made for the hybrids: a few hundred rows, and thousands of fits.

The splits are scikit-learn's, but there each tree costs about a millisecond before it has a node.
Here the columns are sorted once for the whole forest, and every split keeps them in order.
"""

from typing import NamedTuple

import numba
import numpy as np

from hyeto.core.arrays import FloatArray, IntArray

compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


class Nodes(NamedTuple):
    """Trees by nodes. A row goes on to `child`, or to the node after if its `column` exceeds `cut`.

    Node 0 is the root, and a leaf's child is 0.
    """

    column: IntArray
    cut: FloatArray
    child: IntArray


class Forest:
    """Trees that predict y, each grown on its own row of `drawn`, which numbers rows of X.

    A split chooses among `feature_share` of the columns and leaves at least `leaf` distinct rows a
    side. A leaf holds the mean `statistics` of all the rows of X that fall in it, drawn or not.
    """

    def __init__(
        self,
        X: FloatArray,
        y: FloatArray,
        statistics: FloatArray,
        drawn: IntArray,
        *,
        leaf: int,
        feature_share: float,
        rng: np.random.Generator,
    ) -> None:
        columns, y = _by_column(X), y - y.mean()
        shape = len(drawn), 2 * (drawn.shape[1] // leaf) + 1
        self.nodes = Nodes(np.zeros(shape, np.int32), np.zeros(shape), np.zeros(shape, np.int32))
        order = columns.argsort(kind="stable").astype(np.uint32)
        tried = max(int(feature_share * len(columns)), 1)
        _grow(self.nodes, columns, order, y / (y.std() or 1), drawn, int(leaf), tried, rng)
        sums = np.zeros((*shape, 1 + len(statistics)))
        counted = np.column_stack([np.ones(len(X)), *statistics])
        _pool(self.nodes, columns, counted, sums)
        self.means = sums[..., 1:] / sums[..., :1].clip(1)

    def predict(self, X: FloatArray) -> FloatArray:
        """Return the trees' mean of each statistic, as statistics by rows."""
        totals = np.zeros((len(X), self.means.shape[2]))
        _read(self.nodes, _by_column(X), self.means, totals)
        return totals.T / len(self.means)


def _by_column(X: FloatArray) -> FloatArray:
    return np.array(X.T, dtype=float, order="C")


@compiled
def _grow(
    nodes: Nodes,
    columns: FloatArray,
    order: IntArray,
    y: FloatArray,
    drawn: IntArray,
    leaf: int,
    tried: int,
    rng: np.random.Generator,
) -> None:
    """Fill in the nodes. A node's rows are one span of `rows`, sorted by each column in turn."""
    (column, cut, child), (width, count) = nodes, columns.shape
    rows = np.empty((width + 1, count + 1), np.uint32)
    spans = np.empty((child.shape[1], 2), np.uint32)
    weight, goes_left = np.empty(count), np.empty(count, np.uint32)
    choices = np.empty(width, np.uint32)
    for at in range(width):
        choices[at] = at
    for tree in range(len(drawn)):
        for row in range(count):
            weight[row] = 0
        for draw in range(drawn.shape[1]):
            weight[drawn[tree, draw]] += 1
        for at in range(width):
            distinct = 0
            for place in range(count):
                rows[at, distinct] = order[at, place]
                distinct += weight[order[at, place]] > 0
        spans[0, 0], spans[0, 1] = 0, distinct
        node, made = 0, 1
        while node < made:
            start, stop = spans[node, 0], spans[node, 1]
            if stop - start >= 2 * leaf:
                at, middle = _best_split(
                    columns, rows, start, stop, y, weight, leaf, choices, tried, rng
                )
                if middle:
                    low, high = columns[at, rows[at, middle - 1]], columns[at, rows[at, middle]]
                    halfway = (low + high) / 2
                    cut[tree, node] = halfway if halfway < high else low
                    column[tree, node], child[tree, node] = at, made
                    spans[made, 0], spans[made, 1] = start, middle
                    spans[made + 1, 0], spans[made + 1, 1] = middle, stop
                    made += 2
                    if middle - start >= 2 * leaf or stop - middle >= 2 * leaf:
                        for place in range(start, stop):
                            goes_left[rows[at, place]] = place < middle
                        _divide(rows, start, stop, goes_left)
            node += 1


@compiled
def _best_split(
    columns: FloatArray,
    rows: IntArray,
    start: int,
    stop: int,
    y: FloatArray,
    weight: FloatArray,
    leaf: int,
    choices: IntArray,
    tried: int,
    rng: np.random.Generator,
) -> tuple[int, int]:
    """Return the column that most lowers the sum of squares, and where its right side starts.

    That is 0 if nothing is gained. More columns are tried for as long as all have been constant.
    """
    size = total = 0.0
    for place in range(start, stop):
        size += weight[rows[0, place]]
        total += weight[rows[0, place]] * y[rows[0, place]]
    mean, best, best_column, middle, varied = total / size, 1e-20, 0, 0, False
    for pick in range(len(choices)):
        if pick >= tried and varied:
            break
        other = pick + int(rng.random() * (len(choices) - pick))
        at = choices[other]
        choices[other], choices[pick] = choices[pick], at
        varied |= columns[at, rows[at, start]] < columns[at, rows[at, stop - 1]]
        left = excess = 0.0
        for place in range(start, stop - leaf):
            row = rows[at, np.uint64(place)]
            left += weight[row]
            excess += weight[row] * (y[row] - mean)
            # The gain is size * excess ** 2 / (left * right), compared without dividing.
            if (
                excess * excess > best * (left * (size - left))
                and place + 1 - start >= leaf
                and columns[at, row] < columns[at, rows[at, place + 1]]
            ):
                best, best_column, middle = excess * excess / (left * (size - left)), at, place + 1
    return best_column, middle


@compiled
def _divide(rows: IntArray, start: int, stop: int, goes_left: IntArray) -> None:
    """Put a span's left rows before its right ones, each in order. The last of `rows` is spare."""
    spare = len(rows) - 1
    for at in range(spare):
        # Unsigned indices need no check for a negative one, and writing both sides no branch.
        left, right = np.uint64(start), np.uint64(0)
        for place in range(start, stop):
            row = rows[at, place]
            rows[at, left] = rows[spare, right] = row
            left += goes_left[row]
            right += np.uint64(1) - goes_left[row]
        for moved in range(right):
            rows[at, left + moved] = rows[spare, moved]


@compiled
def _pool(nodes: Nodes, columns: FloatArray, values: FloatArray, sums: FloatArray) -> None:
    """Add each row's values to the sums of its leaf in every tree."""
    for tree in range(len(sums)):
        for row, leaf in enumerate(_leaves(nodes, tree, columns)):
            for at in range(values.shape[1]):
                sums[tree, leaf, at] += values[row, at]


@compiled
def _read(nodes: Nodes, columns: FloatArray, means: FloatArray, totals: FloatArray) -> None:
    """Add to each row's totals the means of its leaf in every tree."""
    for tree in range(len(means)):
        for row, leaf in enumerate(_leaves(nodes, tree, columns)):
            for at in range(totals.shape[1]):
                totals[row, at] += means[tree, leaf, at]


@compiled
def _leaves(nodes: Nodes, tree: int, columns: FloatArray) -> IntArray:
    column, cut, child = nodes
    leaves = np.empty(columns.shape[1], np.uint32)
    for row in range(len(leaves)):
        node = 0
        while child[tree, node]:
            node = child[tree, node] + (columns[column[tree, node], row] > cut[tree, node])
        leaves[row] = node
    return leaves
