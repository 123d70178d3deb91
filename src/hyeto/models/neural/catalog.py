"""Networks trained in JAX, by name."""

from hyeto.core.registry import Entry

NETWORKS: dict[str, Entry] = {}
