"""Trees, kernels, rules and small networks, by name."""

from hyeto.core.registry import Entry

SHALLOW: dict[str, Entry] = {}
