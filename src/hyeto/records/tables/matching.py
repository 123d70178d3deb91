"""Finding a station or a column by a name that someone typed in another way."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hyeto.core.arrays import IntArray
from hyeto.records.tables.names import fold


def by_name(wanted: Sequence[str], names: Sequence[str]) -> IntArray:
    """Return the place of each wanted name among some names, or -1.

    Case, accents, punctuation and leading zeros may differ, where that leaves no doubt.
    """
    exact = _places(names)
    if all(name in exact for name in wanted):
        return np.array([exact[name] for name in wanted], dtype=int)
    keys, alike = [_key(name) for name in wanted], _places([_key(name) for name in names])
    certain = alike.keys() & _places(keys).keys()
    found = (
        exact.get(name, alike[key] if key in certain else -1)
        for name, key in zip(wanted, keys, strict=True)
    )
    return np.fromiter(found, dtype=int)


def closest(wanted: str | None, names: Sequence[str]) -> str | None:
    """Return the name that stands for the wanted one, if any does."""
    at = by_name([wanted], names)[0] if wanted else -1
    return names[at] if at >= 0 else None


def _places(names: Sequence[str]) -> dict[str, int]:
    """Return the place of each name that comes only once."""
    counts = Counter(names)
    return {name: at for at, name in enumerate(names) if counts[name] == 1}


def _key(name: str) -> str:
    # Folding keeps only Latin letters, which would make names in other scripts all alike.
    latin = name.isascii() or all(fold(letter) for letter in name if letter.isalpha())
    return (latin and fold(name).replace(" ", "").lstrip("0")) or name.casefold()
