"""The moments of all candidate neurons at once, from a few matrix products."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.models.gmdh.criteria import Moments, MomentTrial
from hyeto.models.gmdh.terms import Basis, Term, functions
from hyeto.models.shallow.memory import blocks

# A factor is a product of some functions of one node, by their numbers, and perhaps of the target.
_Factor = tuple[int, ...]
_TARGET = -1


def pair_moments(
    z: FloatArray, y: FloatArray, fresh: int, basis: Basis, terms: Sequence[Term]
) -> Moments:
    """Return the moments of the pairs `numpy.triu_indices(fresh, 1, len(z))` of z's rows.

    Each entry of X'X is a sum over rows of (a factor of u) (a factor of v), so one product of two
    (node, row) tables gives that entry for all pairs, and many entries share the same product.
    """

    def factor(*numbers: int) -> _Factor:
        kept = (sum(numbers),) if basis == "polynomial" else sorted(numbers)
        return tuple(filter(None, kept))

    entries = [(factor(a, c), factor(b, d)) for (a, b), (c, d) in itertools.product(terms, terms)]
    entries += [((_TARGET, *factor(a)), factor(b)) for a, b in terms]
    distinct = {entry: place for place, entry in enumerate(dict.fromkeys(entries))}
    sums = np.zeros((len(distinct), fresh, len(z)))
    for rows in blocks(len(y), 4 * len(z)):
        for total, block in zip(
            sums, _sums(z[:, rows], y[rows], fresh, basis, [*distinct]), strict=True
        ):
            total += block
    first, second = np.triu_indices(fresh, 1, len(z))
    table = sums[:, first, second].T.take([distinct[entry] for entry in entries], axis=1)
    size = len(terms)
    return Moments(table[:, :-size].reshape(-1, size, size), table[:, -size:], float(y @ y), len(y))


def _sums(
    z: FloatArray, y: FloatArray, fresh: int, basis: Basis, entries: list[tuple[_Factor, _Factor]]
) -> list[FloatArray]:
    """Return each entry's sum over these rows, in a shape that broadcasts to (fresh, node)."""
    last = max(max(right, default=0) for _, right in entries)
    known: dict[Any, FloatArray] = {(k,): f for k, f in functions(basis, z, last).items()}
    known[()] = np.ones((1, len(y)))

    def values(factor: _Factor) -> FloatArray:
        if factor not in known:
            rest = values(factor[1:])
            known[factor] = y * rest[:fresh] if factor[0] == _TARGET else known[factor[:1]] * rest
        return known[factor]

    sums: dict[tuple[_Factor, _Factor], FloatArray] = {}
    for left, right in entries:
        if fresh == len(z) and (right, left) in sums:
            sums[left, right] = sums[right, left].T
        else:
            sums[left, right] = values(left)[:fresh] @ values(right).T
    return list(sums.values())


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
