"""The moments of all candidate neurons at once, from a few matrix products."""

import itertools
import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.models.gmdh.criteria import Moments, MomentTrial
from hyeto.models.gmdh.fitters import row_products
from hyeto.models.gmdh.terms import Basis, functions, terms_up_to
from hyeto.models.memory import blocks

# A factor is a product of some functions of one node, by their numbers, and perhaps of the target.
_Factor = tuple[int, ...]
_TARGET = -1


def pair_moments(
    z: Sequence[FloatArray], y: FloatArray, fresh: int, basis: Basis, degree: int
) -> Moments:
    """Return the moments of the `pairs` of the nodes z.

    Each entry of X'X is a sum over rows of (a factor of u) (a factor of v), so one product of two
    (node, row) tables gives that entry for all pairs, and many entries share the same product.
    """
    products, places = _products(basis, degree)
    # Where both sides hold the same nodes, swapping a product's factors only transposes it.
    mirrored = _mirrored(basis, degree) if fresh == len(z) else {}
    wanted = {n: product for n, product in enumerate(products) if n not in mirrored}
    # Powers multiply up to twice the degree, and each harmonic has a sine and a cosine.
    last = degree if basis == "chebyshev" else 2 * degree
    sums = np.zeros((len(products), fresh, len(z)))
    for rows in blocks(len(y), 4 * len(z)):
        block = np.array([node[rows] for node in z])
        known: dict[_Factor, FloatArray] = {
            (k,): f for k, f in functions(basis, block, last).items()
        }
        known[()], known[(_TARGET,)] = np.ones((1, len(y[rows]))), y[None, rows]
        for n, (left, right) in wanted.items():
            for factor in (left, right):
                if factor not in known:
                    # The target is only ever on the left, where only the fresh nodes count.
                    needed = fresh if factor[0] == _TARGET else len(z)
                    known[factor] = known[factor[:1]] * known[factor[1:]][:needed]
            sums[n] += row_products(known[left][:fresh], known[right])
    for n, original in mirrored.items():
        sums[n] = sums[original].T
    first, second = pairs(fresh, len(z)).T
    table, size = sums[:, first, second].T.take(places, axis=1), math.isqrt(len(places))
    return Moments(table[:, :-size].reshape(-1, size, size), table[:, -size:], float(y @ y), len(y))


@lru_cache(16)
def pairs(fresh: int, nodes: int) -> IntArray:
    """Return a row for each pair of nodes that has at least one of the first `fresh`."""
    return np.column_stack(np.triu_indices(fresh, 1, nodes))


@cache
def _products(basis: Basis, degree: int) -> tuple[list[tuple[_Factor, _Factor]], list[int]]:
    """Return the distinct products, and which one gives each entry of X'X and then of X'y."""

    def factor(*numbers: int) -> _Factor:
        kept = (sum(numbers),) if basis == "polynomial" else sorted(numbers)
        return tuple(filter(None, kept))

    terms = terms_up_to(basis, 2, degree)
    entries = [(factor(a, c), factor(b, d)) for (a, b), (c, d) in itertools.product(terms, terms)]
    entries += [((_TARGET, *factor(a)), factor(b)) for a, b in terms]
    place = {entry: n for n, entry in enumerate(dict.fromkeys(entries))}
    return list(place), [place[entry] for entry in entries]


@cache
def _mirrored(basis: Basis, degree: int) -> dict[int, int]:
    """Return the products that are an earlier one with its factors swapped, and that one."""
    products = _products(basis, degree)[0]
    return {
        n: products.index((right, left))
        for n, (left, right) in enumerate(products)
        if (right, left) in products[:n]
    }


def table_moments(terms: FloatArray, y: FloatArray, cut: int) -> list[Moments]:
    """Return the moments, before row `cut` and from it, of one candidate with all these terms."""
    parts = zip(np.split(terms, [cut], axis=1), np.split(y, [cut]), strict=True)
    return [Moments((x @ x.T)[None], (x @ y)[None], float(y @ y), len(y)) for x, y in parts]


def subset_trial(table: list[Moments], subsets: IntArray, ridge: float) -> MomentTrial:
    """Return the trial of candidates that each take a row of `subsets` from a table's terms."""
    cells = subsets[:, :, None] * table[0].pull.size + subsets[:, None, :]
    a, b = (
        part._replace(gram=part.gram.take(cells), pull=part.pull.take(subsets)) for part in table
    )
    return MomentTrial(a, b, ridge)
