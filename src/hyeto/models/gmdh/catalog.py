"""The GMDH family, by name."""

from hyeto.core.registry import Entry

GMDH: dict[str, Entry] = {}
